"""Exact answers by the two-step recurrence in GMP integers, or None where that costs too much."""

import math
from collections.abc import Iterator, Sequence

import gmpy2
from gmpy2 import mpfr, mpq, mpz

from benchmarks.stress.families import Point

MOST_BITS = 250_000  # In a last weight.
GAP_BITS = 400


def exact(value: float, reading: str) -> mpq:
    return mpq(repr(value)) if reading == "written" else mpq(value)


def _whole(*values: mpq) -> list[mpz]:
    """Give the numerators over a common denominator, and then that denominator."""
    common = gmpy2.lcm(*(value.denominator for value in values))
    return [*(mpz(value * common) for value in values), common]


def race_gaps(point: Point, tol: float, reading: str) -> list[list[mpfr]] | None:
    """Give (L - tol)/tol at each step of each run: its sign exactly, its size to many digits."""
    p, q, r, x, y, lr, beta = (exact(value, reading) for value in point)
    runs = [_whole(1 + b - 2 * lr * p, -2 * lr * q, 1 + b - 2 * lr * r, b) for b in (mpq(0), beta)]
    if max(value.bit_length() for run in runs for value in run) * 1000 > MOST_BITS:
        return None
    loss = _whole(p, 2 * q, r, exact(tol, reading))[:4]
    with gmpy2.context(precision=GAP_BITS):
        return [[_gap(loss, *state) for state in _states(run, *_whole(x, y))] for run in runs]


def _states(run: Sequence[mpz], x: mpz, y: mpz, scale: mpz) -> Iterator[tuple[mpz, mpz, mpz]]:
    a, b, d, beta, base = run
    old_x, old_y = x, y
    for _ in range(1001):
        yield x, y, scale
        new = a * x + b * y - beta * old_x, b * x + d * y - beta * old_y
        old_x, old_y, scale = base * x, base * y, base * scale
        x, y = new


def _gap(loss: Sequence[mpz], x: mpz, y: mpz, scale: mpz) -> mpfr:
    p, twice_q, r, tol = loss
    u, v = mpfr(x) / mpfr(scale), mpfr(y) / mpfr(scale)
    squares = (p * u * u + r * v * v) / tol
    gap = squares + twice_q * u * v / tol - 1
    if abs(gap) > (squares + 1) * 2.0 ** (100 - GAP_BITS):
        return gap
    level = tol * scale * scale
    return mpfr(p * x * x + twice_q * x * y + r * y * y - level) / mpfr(level)


def count(gaps: Sequence[mpfr]) -> int | None:
    settled = max((step + 1 for step, gap in enumerate(gaps) if gap >= 0), default=0)
    return None if settled == len(gaps) else settled


def has_three_digits_of(claimed: object, gap: mpfr) -> bool:
    shown = mpfr(str(claimed))
    if not gap:
        return not shown
    return bool(abs(shown - abs(gap)) <= 0.500001 * 10 ** (gmpy2.floor(gmpy2.log10(abs(gap))) - 2))


def descent_weight(
    curvature: float, w0: float, lr: float, beta: float, steps: int, reading: str
) -> float | None:
    """Give the exact last weight, rounded once."""
    c, w, rate, momentum = (exact(value, reading) for value in (curvature, w0, lr, beta))
    a, b, base = _whole(1 + momentum - rate * c, momentum)
    if max(a.bit_length(), base.bit_length()) * steps**2 > 20 * MOST_BITS:
        return None
    top = old = w.numerator
    for _ in range(steps):
        top, old = a * top - b * old, base * top
    try:
        return int(top) / int(w.denominator * base**steps)
    except OverflowError:
        return math.inf if top > 0 else -math.inf
