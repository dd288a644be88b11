// The preview runs in doubles. Whatever has not been moved keeps its exact spelling in the command.

const UPDATES = Math.min(figure.steps, 100000);
const preview = document.getElementById("preview");
const slider = document.getElementById("beta");
const chart = drawBowl(preview);
const layer = add(chart.area, "g");
const handle = chart.dot(chart.area, "start", onPlane(plane.start), 8);
handle.setAttribute("tabindex", 0);
handle.setAttribute("aria-label", "the start");
let moved = {};

function floatRun([x, y = 0], beta) {
  const [p, q, r] = plane.hessian;
  const run = { path: [], count: 0 };
  let [vx, vy] = [0, 0];
  for (let step = 0; ; step++) {
    const loss = (p * x * x + 2 * q * x * y + r * y * y) / 2;
    if (step <= 1000) run.path.push([x, y]);
    if (!(loss < plane.tol)) run.count = step + 1;
    if (step === UPDATES) return { ...run, loss, weights: single ? [x] : [x, y] };
    vx = beta * vx - plane.lr * (p * x + q * y);
    vy = beta * vy - plane.lr * (q * x + r * y);
    x += vx;
    y += vy;
  }
}

function scaledText(value, power) {
  if (!Number.isFinite(value)) return "overflow";
  if (value === 0) return "0";
  const [digits, own] = value.toExponential(2).split("e");
  const exponent = Number(own) + power;
  return Math.abs(exponent) < 4 ? String(Number(`${digits}e${exponent}`)) : `${digits}e${exponent}`;
}

function outcome({ count, weights, loss }) {
  if (plane.tol !== null) return count > UPDATES ? "never settles" : `settles at step ${count}`;
  const point = weights.map((weight) => scaledText(weight, plane.weightPower)).join(", ");
  return `(${point}), loss ${scaledText(loss, plane.lossPower)}`;
}

function commandText() {
  const { head, names, words: [...words] } = figure.command;
  const unit = plane.weightPower ? `e${plane.weightPower}` : "";
  if (moved.start) words[1] = `'${names[1]}=[${moved.start.map((value) => value + unit)}]'`;
  if ("beta" in moved) words[3] = `${names[3]}=${moved.beta}`;
  return [head, ...words].join(" ");
}

function update(changes) {
  moved = { ...moved, ...changes };
  const { start, beta } = { ...plane, ...moved };
  const [plain, momentum] = [floatRun(start, 0), floatRun(start, beta)];
  layer.replaceChildren();
  drawPaths(chart, layer, { plain: plain.path, momentum: momentum.path });
  const [cx, cy] = chart.place(onPlane(start));
  handle.setAttribute("cx", cx);
  handle.setAttribute("cy", cy);
  slider.value = beta;
  document.getElementById("beta-value").value = beta;
  const cut = UPDATES < figure.steps ? `After ${UPDATES.toLocaleString("en")} updates only:\n` : "";
  document.getElementById("readout").textContent =
    `${cut}plain     ${outcome(plain)}\nmomentum  ${outcome(momentum)}`;
  document.getElementById("command").textContent = commandText();
}

// Keep the start in view, in decimals about as fine as a pixel.
function moveStart(point) {
  const decimals = clamp(2 - Math.floor(Math.log10(halfWidth)), 0, 6);
  const start = [halfWidth, halfHeight]
    .slice(0, plane.start.length)
    .map((half, i) => Number(clamp(point[i], -0.97 * half, 0.97 * half).toFixed(decimals)));
  update({ start });
}

function follow(event) {
  const at = new DOMPoint(event.clientX, event.clientY);
  const { x, y } = at.matrixTransform(preview.getScreenCTM().inverse());
  moveStart(chart.valueAt(x, y));
}

preview.addEventListener("pointerdown", (event) => {
  preview.setPointerCapture(event.pointerId);
  if (event.target !== handle) follow(event);
});
preview.addEventListener("pointermove", (event) => {
  if (preview.hasPointerCapture(event.pointerId)) follow(event);
});
handle.addEventListener("keydown", (event) => {
  const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
  const direction = arrows[event.key];
  if (!direction) return;
  event.preventDefault();
  moveStart((moved.start ?? plane.start).map((value, i) => value + (direction[i] * halfWidth) / 40));
});
slider.addEventListener("input", () => update({ beta: Number(slider.value) }));
document.getElementById("reset").addEventListener("click", () => {
  moved = {};
  update();
});
update();
