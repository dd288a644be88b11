// The preview runs on the case's own doubles, unscaled, so a safe case gets its exact answer.

const doubles = figure.doubles;

// The drawn weights for up to 1,000 updates, and the step from which the loss stays below tol.
function floatRun([x, y = 0], beta) {
  const [p, q, r] = doubles.bowl;
  const run = { path: [], count: 0 };
  let [vx, vy] = [0, 0];
  for (let step = 0; step <= Math.min(figure.steps, 1000); step++) {
    run.path.push([x, y]);
    if (!(p * x * x + 2 * q * x * y + r * y * y < doubles.tol)) run.count = step + 1;
    vx = beta * vx - doubles.lr * (2 * p * x + 2 * q * y);
    vy = beta * vy - doubles.lr * (2 * q * x + 2 * r * y);
    x += vx;
    y += vy;
  }
  return run;
}

// One weight of a descent, after every update. Too many are halved by squaring the step matrix.
function lastWeight(w, curvature, beta) {
  const affordable = Math.max(16, 200000 / doubles.start.length);
  const push = -doubles.lr * curvature;
  let [a, b, c, d, v] = [1 + push, beta, push, beta, 0];
  for (let left = w ? figure.steps : 0; left > 0; ) {
    if (left > affordable && left % 2 === 0) {
      [a, b, c, d] = [a * a + b * c, b * (a + d), c * (a + d), d * d + b * c];
      left /= 2;
    } else {
      [w, v] = [a * w + b * v, c * w + d * v];
      left--;
    }
  }
  return w;
}

function shortText(value) {
  if (!Number.isFinite(value)) return "overflow";
  const ordinary = value === 0 || (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e4);
  return ordinary ? String(Number(value.toPrecision(3))) : value.toExponential(2);
}

function descentText(start, beta) {
  const weights = start.map((w, i) => lastWeight(w, doubles.curvature[i], beta));
  const loss = weights.reduce((sum, w, i) => sum + doubles.curvature[i] * w * w, 0) / 2;
  return `(${plane.drawn.map((i) => shortText(weights[i])).join(", ")}), loss ${shortText(loss)}`;
}

// Give the path to draw and the outcome in words, from all the weights of the start.
function previewRun(start, beta) {
  const { path, count } = floatRun(plane.drawn.map((i) => start[i]), beta);
  const unit = Number(`1e${plane.weightPower}`);
  const settles = count > figure.steps ? "never settles" : `settles at step ${count}`;
  return {
    path: path.map((point) => point.map((weight) => weight / unit)),
    text: doubles.curvature ? descentText(start, beta) : settles,
  };
}
