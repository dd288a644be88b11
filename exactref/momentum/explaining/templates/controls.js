// Moving the start and beta. Whatever has not been moved keeps its exact spelling in the command.

const preview = document.getElementById("preview");
const slider = document.getElementById("beta");
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowDown: [1, -1], ArrowUp: [1, 1] };
const hundredths = Array.from({ length: 100 }, (_, i) => i / 100);
const BETAS = [...new Set([...hundredths, 0.995, 0.998, 0.999, 0.9995, 0.9999, doubles.beta])];
BETAS.sort((a, b) => a - b);
slider.max = BETAS.at(-1);

let moved = [null, null]; // Each drawn weight, in the picture's units.
let beta = doubles.beta;
let view;

const drawnStart = () => plane.start.map((weight, axis) => moved[axis] ?? weight);

// Copy the start's entries, with each moved one read from its new spelling.
function withMoved(entries, read) {
  const copy = [...entries];
  const unit = plane.weightPower ? `e${plane.weightPower}` : "";
  plane.drawn.forEach((index, axis) => {
    if (moved[axis] !== null) copy[index] = read(moved[axis] + unit);
  });
  return copy;
}

function spelledArguments() {
  const { args, startName } = figure.command;
  const spelled = new Map(args);
  const start = withMoved(spelled.get(startName).slice(1, -1).split(","), String);
  spelled.set(startName, `[${start}]`);
  if (beta !== doubles.beta) spelled.set("beta", String(beta));
  return [...spelled];
}

function commandText() {
  const { head, exercise, options, file } = figure.command;
  const word = ([name, text]) => (/^[\w.+-]+$/.test(text) ? `${name}=${text}` : `'${name}=${text}'`);
  const subject = file ? [file] : [exercise, ...spelledArguments().map(word)];
  return [head, ...subject, ...options].join(" ");
}

function update() {
  const start = withMoved(doubles.start, Number);
  const [plain, momentum] = [previewRun(start, 0), previewRun(start, beta)];
  view.layer.replaceChildren();
  drawPaths(view, view.layer, { plain: plain.path, momentum: momentum.path });
  const [cx, cy] = view.place(view.onPlane(drawnStart()));
  for (const circle of view.grip.children) {
    circle.setAttribute("cx", cx);
    circle.setAttribute("cy", cy);
  }
  slider.value = document.getElementById("beta-value").value = beta;
  document.getElementById("readout").textContent =
    `plain     ${plain.text}\nmomentum  ${momentum.text}`;
  document.getElementById("command").textContent = commandText();
}

function drawPreview() {
  const chart = drawBowl(preview);
  const [layer, grip] = [add(chart.area, "g"), add(chart.area, "g", { class: "grip" })];
  add(grip, "circle", { class: "reach", r: 22 }); // As wide as a fingertip.
  const handle = add(grip, "circle", { class: "start", r: 8, tabindex: 0 });
  handle.setAttribute("aria-label", "the start");
  // A finger on the start drags it. Anywhere else it scrolls the page.
  grip.addEventListener("touchstart", (event) => event.preventDefault());
  view = { ...chart, layer, grip, handle };
  update();
}

// Keep a weight in view, in decimals about as fine as a pixel.
function moveWeight(axis, value) {
  const decimals = clamp(2 - Math.floor(Math.log10(view.half[0])), 0, 6);
  const most = 0.97 * view.half[axis];
  moved[axis] = Number(clamp(value, -most, most).toFixed(decimals));
}

function follow(event) {
  const at = new DOMPoint(event.clientX, event.clientY);
  const { x, y } = at.matrixTransform(preview.getScreenCTM().inverse());
  view.valueAt(x, y).forEach((value, axis) => moveWeight(axis, value));
  update();
}

preview.addEventListener("pointerdown", (event) => {
  const onGrip = view.grip.contains(event.target);
  if (event.button !== 0 || (event.pointerType === "touch" && !onGrip)) return;
  event.preventDefault(); // Or the click would take the focus away again.
  view.handle.focus({ preventScroll: true });
  preview.setPointerCapture(event.pointerId);
  if (!onGrip) follow(event);
});
preview.addEventListener("pointermove", (event) => {
  if (preview.hasPointerCapture(event.pointerId)) follow(event);
});
preview.addEventListener("keydown", (event) => {
  if (!(event.key in ARROWS)) return;
  event.preventDefault();
  const [axis, direction] = ARROWS[event.key];
  if (axis >= plane.start.length) return;
  moveWeight(axis, drawnStart()[axis] + (direction * view.half[0]) / 40);
  update();
});

slider.addEventListener("pointerdown", () => slider.focus());
slider.addEventListener("input", () => {
  const gap = (value) => Math.abs(value - slider.valueAsNumber);
  beta = BETAS.reduce((nearest, value) => (gap(value) < gap(nearest) ? value : nearest));
  update();
});
slider.addEventListener("keydown", (event) => {
  if (!(event.key in ARROWS)) return;
  event.preventDefault();
  beta = BETAS[BETAS.indexOf(beta) + ARROWS[event.key][1]] ?? beta;
  update();
});
document.getElementById("reset").addEventListener("click", () => {
  [moved, beta] = [[null, null], doubles.beta];
  update();
});
document.getElementById("save")?.addEventListener("click", ({ target }) => {
  const args = spelledArguments().map(([name, text]) => `"${name}": ${text}`);
  const file = `{"exercise": "${figure.command.exercise}", "cases": [{"args": {${args}}}]}\n`;
  target.href = URL.createObjectURL(new Blob([file], { type: "application/json" }));
});
