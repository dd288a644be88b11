"""Exact answers worked out from the definitions, with no code of exactref's."""

import json
from fractions import Fraction
from pathlib import Path

from gmpy2 import mpq

DATA = Path(__file__).parents[1] / "data"
ORDINARY = {
    "M": [[3, 1.2], [1.2, 0.8]],
    "start": [-4.2, 1.6],
    "lr": 0.037,
    "beta": 0.85,
    "tol": 1e-6,
}
DECIMAL_TIE = {"M": [[1, 0], [0, 1]], "start": [3, -1], "lr": 0.45, "beta": 0.8, "tol": 0.001}


def hard_cases(name):
    return json.loads((DATA / f"{name}.json").read_text())["cases"]


def written(value):
    return mpq(Fraction(str(value)))


def race_losses(M, start, lr, beta, steps, read=written):
    """Use the two-step recurrence, which the product's reference does not."""
    p, q, r, x, y, lr, beta = map(read, (*M[0], M[1][1], *start, lr, beta))
    x0, y0, losses = x, y, []
    for _ in range(steps + 1):
        gx, gy = p * x + q * y, q * x + r * y
        losses.append(x * gx + y * gy)
        x, y, x0, y0 = x + beta * (x - x0) - 2 * lr * gx, y + beta * (y - y0) - 2 * lr * gy, x, y
    return losses


def descent_weight(c, w, lr, beta, steps):
    c, w, lr, beta = map(written, (c, w, lr, beta))
    before = w
    for _ in range(steps):
        w, before = (1 + beta - lr * c) * w - beta * before, w
    return Fraction(int(w.numerator), int(w.denominator))


def float_race(M, start, lr, beta, tol):
    (p, q), (_, r) = M
    counts = []
    for b in (0.0, beta):
        (x, y), vx, vy, count = start, 0.0, 0.0, 0
        for t in range(1001):
            if not p * x * x + 2 * q * x * y + r * y * y < tol:
                count = t + 1
            vx, vy = b * vx + 2 * (p * x + q * y), b * vy + 2 * (q * x + r * y)
            x, y = x - lr * vx, y - lr * vy
        counts.append(None if count > 1000 else count)
    return counts
