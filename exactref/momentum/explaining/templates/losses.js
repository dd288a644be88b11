// Values arrive as log10 of their size: -Infinity is zero, Infinity an overflow, NaN unknown.

const stepText = (step) => step.toLocaleString("en", step < 1e6 ? {} : { notation: "compact" });

function powerText(power) {
  return Math.abs(power) < 1e6 ? `1e${power}` : `10^${power.toExponential().replace("+", "")}`;
}

function finiteRange(values) {
  const finite = values.filter(Number.isFinite);
  return finite.length ? [Math.min(...finite), Math.max(...finite)] : [0, 0];
}

// A log scale against the steps, on which `points(curve, values)` places one series.
function logPlot(id, title, lastStep, [least, most]) {
  const pad = Math.max((most - least) * 0.06, (2.2 - (most - least)) / 2);
  const [bottom, top] = [least - pad, most + pad];
  const span = top - bottom;
  const steps = [0, Math.max(lastStep, 1)];
  const chart = plot(
    document.getElementById(id),
    { range: steps, finest: 1, text: stepText, title: "step" },
    { range: [bottom, top], finest: 1, text: powerText, title, ruled: true },
  );
  const height = (value) =>
    Number.isFinite(value)
      ? clamp(value, bottom - 100 * span, top + 100 * span)
      : clamp(value, bottom + span / 150, top - span / 150);
  const points = (curve, values) =>
    curve.steps
      .map((step, i) => [step, height(values[i])])
      .filter(([step, value]) => step <= lastStep && !Number.isNaN(value));
  return { ...chart, points, bottom, span };
}

function drawLosses(id, lastStep, range) {
  const title = figure.signed ? "size of the loss, which can be negative" : "loss";
  const chart = logPlot(id, title, lastStep, range);
  for (const curve of figure.curves) {
    const group = add(chart.area, "g", { class: curve.name });
    const [exact, float, low, high] = ["exact", "float", "low", "high"].map((series) =>
      chart.points(curve, curve[series]),
    );
    chart.line(group, "band", [...high, ...low.reverse()]);
    const strays = float.findIndex(([, value], i) => Math.abs(value - exact[i][1]) > chart.span / 300);
    if (strays >= 0) chart.line(group, "float", float.slice(Math.max(strays - 1, 0)));
    chart.line(group, "exact", exact);
    for (const point of lastStep <= 60 ? exact : []) chart.dot(group, "dot", point, 2.5);
    if (curve.count !== null) {
      chart.line(group, "settles", [[curve.count, chart.bottom], [curve.count, figure.tol]]);
      chart.dot(group, "dot", [curve.count, figure.tol], 4);
    }
    if (curve.crossing !== null) chart.dot(group, "crossing", [curve.crossing, figure.tol], 7);
  }
  if (figure.tol !== null) chart.line(chart.area, "tol", [[0, figure.tol], [lastStep, figure.tol]]);
}

function drawNearTol() {
  const [least, most] = finiteRange([figure.tol, figure.curves[0].exact[0]]);
  const room = Math.max(2, (most - least) / 2);
  const range = [least - room, most + room / 2];
  const ends = figure.curves.flatMap((curve) => [
    curve.count ?? curve.exact.findLastIndex((loss) => loss < range[1]),
    curve.crossing ?? 0,
  ]);
  drawLosses("near-tol", Math.min(Math.ceil(1.3 * Math.max(...ends)) + 20, figure.steps), range);
}

function drawErrors() {
  const [least, most] = finiteRange(figure.curves.flatMap((curve) => curve.bound));
  const range = [Math.min(least, 0) - 3, clamp(most, -3, 3)];
  const chart = logPlot("errors", "error over the exact loss", figure.steps, range);
  for (const curve of figure.curves) {
    const group = add(chart.area, "g", { class: curve.name });
    const bound = chart.points(curve, curve.bound);
    const floor = bound.map(([step]) => [step, chart.bottom]).reverse();
    chart.line(group, "band", [...bound, ...floor]);
    chart.line(group, "edge", bound);
    const errors = chart.points(curve, curve.error);
    for (const point of errors) chart.dot(group, "dot", point, errors.length > 100 ? 1 : 2);
  }
}

function drawCurves() {
  const everyLoss = figure.curves.flatMap((curve) => [...curve.exact, ...curve.float]);
  drawLosses("whole-run", figure.steps, finiteRange([...everyLoss, figure.tol]));
  if (figure.tol !== null) drawNearTol();
  drawErrors();
}
