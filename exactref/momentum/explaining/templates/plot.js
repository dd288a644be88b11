const MARGIN = { left: 72, right: 18, top: 12, bottom: 40 };

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// Round values between two ends: at most one in 55 pixels, and at least `finest` apart.
function ticks([low, high], pixels, finest = 0) {
  const rough = (high - low) / clamp(pixels / 55, 3, 8);
  const power = 10 ** Math.floor(Math.log10(rough));
  const gap = Math.max(finest, power * [1, 2, 5, 10].find((factor) => factor * power >= rough));
  const first = Math.ceil(low / gap);
  const length = Math.floor(high / gap) - first + 1;
  return Array.from({ length }, (_, i) => Number(((first + i) * gap).toPrecision(12)));
}

// A picture is drawn at the size that it is shown at, so that its text stays readable.
function innerSize(svg) {
  const width = Math.max(svg.clientWidth, 200);
  const height = clamp(Math.round(0.7 * width), 320, 380);
  return [width - MARGIN.left - MARGIN.right, height - MARGIN.top - MARGIN.bottom];
}

// Draw axes, each {range, finest, text, title}, and give the means to draw between them.
function plot(svg, across, up) {
  const [w, h] = innerSize(svg);
  const fraction = (value, { range: [low, high] }) => (value - low) / (high - low);
  const place = ([x, y]) => [w * fraction(x, across), h * (1 - fraction(y, up))];
  const { left, right, top, bottom } = MARGIN;
  svg.setAttribute("viewBox", `${-left} ${-top} ${left + w + right} ${top + h + bottom}`);
  svg.replaceChildren();
  for (const tick of ticks(across.range, w, across.finest)) {
    const [x] = place([tick, 0]);
    add(svg, "path", { class: "rule", d: `M${x},${h}v4` });
    add(svg, "text", { x, y: h + 16 }, across.text(tick));
  }
  for (const tick of up.text ? ticks(up.range, h, up.finest) : []) {
    const [, y] = place([0, tick]);
    add(svg, "path", { class: "rule", d: `M-4,${y}h${up.ruled ? w + 4 : 4}` });
    add(svg, "text", { class: "left", x: -7, y }, up.text(tick));
  }
  add(svg, "text", { x: w / 2, y: h + 33 }, across.title);
  add(svg, "text", { x: -h / 2, y: 12 - left, transform: "rotate(-90)" }, up.title);
  add(svg, "rect", { class: "rule", width: w, height: h });
  const spell = (point) => place(point).map((value) => value.toFixed(1));
  return {
    area: add(svg, "svg", { width: w, height: h }), // An inner svg clips what it holds.
    place,
    valueAt: (x, y) => [
      across.range[0] + (x / w) * (across.range[1] - across.range[0]),
      up.range[1] - (y / h) * (up.range[1] - up.range[0]),
    ],
    line(parent, name, points) {
      const d = points.length ? `M${points.map(spell).join("L")}h0` : "";
      return add(parent, "path", { class: name, d });
    },
    dot(parent, name, point, r) {
      const [cx, cy] = spell(point);
      return add(parent, "circle", { class: name, cx, cy, r });
    },
  };
}
