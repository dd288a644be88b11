const plane = figure.plane;
const single = plane.start.length === 1; // Then the steps run down the page.

// Half the width and height of a view that holds the paths, unless they run away.
function halfView([w, h]) {
  const reach = ([x, y = 0]) => Math.max(Math.abs(x) / w, Math.abs(y) / h);
  const first = reach(plane.start) || 1 / w;
  const tame = Object.values(plane.paths)
    .map((path) => Math.max(...path.map(reach)))
    .map((furthest) => (furthest < 4 * first ? furthest : 1.5 * first));
  const scale = 1.2 * Math.max(first, ...tame);
  return [scale * w, scale * h];
}

// Points [u, v] with a*u*u + b*v*v = level, in the quarter where both lie from 0 to `most`.
function contourArc(a, b, level, most) {
  const crossing = Math.sqrt(level / a);
  const outside = level / b < 0;
  if (outside && !(crossing < most)) return [];
  const [from, to] = outside ? [crossing, most] : [0, crossing < most ? crossing : most];
  return Array.from({ length: 41 }, (_, i) => {
    const u = from + ((to - from) * (1 - Math.cos((Math.PI * i) / 40))) / 2;
    return [u, Math.sqrt(Math.max((level - a * u * u) / b, 0))];
  });
}

function drawContours(chart, most) {
  const [p, q, r] = plane.hessian;
  // The loss is a*u*u + b*v*v, where v runs along the eigenvector of the larger |eigenvalue|.
  const side = p + r < 0 ? -1 : 1;
  const angle = Math.atan2(2 * q * side, (p - r) * side) / 2;
  const b = (p + r + side * Math.hypot(p - r, 2 * q)) / 4;
  if (b === 0) return;
  const a = (p * r - q * q) / (4 * b);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const turn = (u, v) => [v * cos - u * sin, v * sin + u * cos];
  const contour = (name, level) => {
    const arc = contourArc(a, b, level, most);
    for (const [su, sv] of [[1, 1], [1, -1], [-1, 1], [-1, -1]]) {
      chart.line(chart.area, name, arc.map(([u, v]) => turn(su * u, sv * v)));
    }
  };
  for (let ring = 1; ring <= 14; ring++) {
    const distance = most * (ring / 14) ** 1.8;
    contour("contour", b * distance ** 2);
    if (a * b < 0) contour("contour", a * distance ** 2);
  }
  if (plane.tol && plane.tol < b * most ** 2) contour("tol", plane.tol);
  for (const [u, v] of q ? [[most, 0], [0, most]] : []) {
    chart.line(chart.area, "axis", [turn(-u, -v), turn(u, v)]);
  }
}

function drawBowl(svg) {
  const unit = plane.weightPower ? `, in units of 1e${plane.weightPower}` : "";
  const half = halfView(innerSize(svg));
  const [across, up] = half.map((reach, i) => ({
    range: [-reach, reach],
    text: String,
    title: figure.axes[i] + unit,
  }));
  const chart = plot(svg, across, single ? { range: up.range, title: "steps, from the top down" } : up);
  drawContours(chart, Math.hypot(...half));
  const last = clamp(figure.steps, 1, 1000);
  const onPlane = ([x, y], step = 0) => [x, single ? 0.85 * half[1] * (1 - (2 * step) / last) : y];
  return { ...chart, half, onPlane };
}

function drawPaths(chart, parent, paths) {
  for (const name of ["plain", "momentum"]) {
    const group = add(parent, "g", { class: name });
    const points = [];
    for (const point of paths[name].map(chart.onPlane)) {
      const excess = Math.hypot(...point) / (20 * chart.half[0]);
      if (!Number.isFinite(excess)) break;
      points.push(point.map((value) => value / Math.max(excess, 1)));
      if (excess > 1) break;
    }
    chart.line(group, "exact", points);
    for (const point of points.slice(1, 61)) chart.dot(group, "dot", point, 2);
  }
}

function drawExactPaths() {
  const chart = drawBowl(document.getElementById("exact-paths"));
  drawPaths(chart, chart.area, plane.paths);
  chart.dot(chart.area, "start", chart.onPlane(plane.start), 5);
}
