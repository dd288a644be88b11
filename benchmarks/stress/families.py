"""Families of hard inputs. A family gives a Point; the trials then aim a tolerance at it."""

import math
from collections.abc import Callable
from fractions import Fraction
from random import Random
from typing import Any, NamedTuple

from ml_dtypes import finfo


class Point(NamedTuple):
    """A race without its tol. The descent takes the curvature 2*p and the weight x."""

    p: float
    q: float
    r: float
    x: float
    y: float
    lr: float
    beta: float


class Dice(Random):
    """Draws numbers of `digits` digits, for one exercise and one float format."""

    def __init__(self, seed: str, kind: Any, coupled: bool) -> None:
        super().__init__(seed)
        self.format, self.coupled, self.digits = finfo(kind), coupled, 3

    def short(self, value: float) -> float:
        return float(f"{value:.{self.digits}g}")

    def spread(self, least: float, most: float) -> float:
        return math.exp(self.uniform(math.log(least), math.log(most)))

    def sign(self) -> int:
        return self.choice((1, -1))

    def nudge(self) -> float:
        """Give 1, or a factor that is anything from an ulp to a percent away."""
        return 1 + self.choice((0, 1, 1, -1, -1)) * self.spread(float(self.format.eps), 0.01)


def eigenvalues(point: Point) -> tuple[float, float]:
    if not point.q:
        return point.p, point.r
    mean, radius = (point.p + point.r) / 2, math.hypot((point.p - point.r) / 2, point.q)
    return mean + radius, mean - radius


def ordinary(dice: Dice, condition: float = 0) -> Point:
    top = dice.spread(0.1, 100)
    bottom = top / (condition or dice.spread(1, 300))
    angle = dice.uniform(0, math.pi) if dice.coupled and dice.random() < 0.85 else 0
    c, s = math.cos(angle), math.sin(angle)
    beta = dice.choice((0, dice.uniform(0, 0.99), 1 - dice.spread(0.01, 0.5)))
    lr = dice.choice((dice.uniform(0.01, 1.2), dice.spread(0.001, 1))) * (1 + beta) / top
    matrix = top * c * c + bottom * s * s, (top - bottom) * c * s, top * s * s + bottom * c * c
    start = dice.uniform(-5, 5), dice.uniform(-5, 5)
    return Point(*map(dice.short, (*matrix, *start, lr, beta)))


def binary_tie(dice: Dice) -> Point:
    """Short dyadic numbers, whose first steps round nowhere, or only just do."""

    def dyadic(least: int, most: int, shifts: int) -> float:
        return dice.randint(least, most) / 2 ** dice.randint(0, shifts)

    q = dyadic(-2, 2, 1) if dice.coupled and dice.random() < 0.5 else 0.0
    p, r = abs(q) + dyadic(1, 3, 2), abs(q) + dyadic(1, 3, 2)
    lr = dyadic(1, 3, 4) / 2 ** math.ceil(math.log2(max(p, r) + abs(q)))
    beta = dice.choice((0.0, 0.0, 0.5, 0.25, 0.75))
    return Point(p, q, r, dyadic(1, 9, 2), dyadic(-4, 4, 2), lr, beta)


def eigenvector_start(dice: Dice) -> Point:
    """Start on the slow eigenvector, or a hair off it, with the other mode often unstable."""
    a, b = dice.randint(1, 5), dice.randint(1, 5) * dice.sign()
    slow, gain = Fraction(dice.randint(1, 30), 10), Fraction(dice.randint(1, 30), 10)
    matrix = slow + gain * a * a, gain * a * b, slow + gain * b * b
    beta = dice.choice((0, dice.short(dice.uniform(0, 0.95))))
    lr = (1 + beta) / float(slow + gain * (a * a + b * b)) * (1 + dice.spread(1e-3, 2) - 0.01)
    return Point(*map(float, matrix), -b * dice.nudge(), float(a), dice.short(lr), beta)


def edge_of_stability(dice: Dice) -> Point:
    point = ordinary(dice)
    return point._replace(lr=(1 + point.beta) / eigenvalues(point)[0] * dice.nudge())


def repeated_roots(dice: Dice) -> Point:
    point = ordinary(dice)
    eigenvalue = abs(eigenvalues(point)[dice.coupled and dice.random() < 0.5]) or point.p
    root = dice.sign() * math.sqrt(point.beta)
    return point._replace(lr=(1 - root) ** 2 / (2 * eigenvalue) * dice.nudge())


def barely_moving(dice: Dice) -> Point:
    """A tiny lr, or a beta next to 1, where the two-step form errs most."""
    point, eps = ordinary(dice), float(dice.format.eps)
    beta = dice.choice((point.beta, 1 - dice.spread(eps, 0.01)))
    return point._replace(lr=dice.short(point.lr * dice.spread(eps, 0.1)), beta=beta)


def ill_conditioned(dice: Dice) -> Point:
    dice.digits = 17
    return ordinary(dice, dice.spread(1e3, 10 / float(dice.format.eps)))


def negative_curvature(dice: Dice) -> Point:
    point = ordinary(dice)
    return point._replace(p=dice.short(-point.p * dice.choice((0, 1, 0.1, 0.001))))


def scaled(dice: Dice) -> Point:
    """Any scale at which the first loss is in range, with small parts beside large ones."""
    reach = min(float(dice.format.max) ** 0.3, 1e62)
    point = _rescale(dice, ordinary(dice), *(dice.spread(1 / reach, reach) for _ in range(2)))
    name = dice.choice(("q", "y", "beta"))
    small = getattr(point, name) * dice.choice((0, dice.spread(1 / reach, 1)))
    return point._replace(**{name: dice.short(small)})


def underflow(dice: Dice) -> Point:
    return _at_range_end(dice, float(dice.format.smallest_subnormal) * dice.spread(1, 1e25))


def overflow(dice: Dice) -> Point:
    return _at_range_end(dice, float(dice.format.max) / dice.spread(1, 1e12))


def negative_infinity(dice: Dice) -> Point:
    """Both modes grow alike until x*y overflows, so a last loss can be -inf, which is below."""
    point, scale = ordinary(dice), dice.spread(1e-12, 1e-2)
    root = (float(dice.format.max) * dice.spread(0.01, 1 / scale)) ** (1 / 2000)
    lr = (1 + root) * (1 + point.beta / root) / (2 * scale)
    return point._replace(p=scale, q=scale * dice.sign() * dice.spread(1e-6, 1e-3), r=scale, lr=lr)


def _at_range_end(dice: Dice, end: float) -> Point:
    """Put the loss, the weights, the matrix, the gradient or lr near an end of the range."""
    root = math.sqrt(end)
    scales = dice.choice(((1, root), (1, end), (end, 1), (root, root), (1 / root / root, 1)))
    return _rescale(dice, ordinary(dice), *scales)


def _rescale(dice: Dice, point: Point, matrix: float, start: float) -> Point:
    scales = matrix, matrix, matrix, start, start, 1 / matrix, 1
    return Point(*(dice.short(value * scale) for value, scale in zip(point, scales, strict=True)))


class Family(NamedTuple):
    draw: Callable[[Dice], Point]
    in_race: int  # Its weight among races.
    in_descent: int
    # The share of its races that get the slow checks. It is higher where the filter is mute.
    sampled: float = 0.0025


FAMILIES = {
    "ordinary": Family(ordinary, 200, 200),
    "binary tie": Family(binary_tie, 10, 30, 0.12),
    "eigenvector start": Family(eigenvector_start, 150, 0),
    "edge of stability": Family(edge_of_stability, 150, 150),
    "repeated roots": Family(repeated_roots, 150, 150),
    "barely moving": Family(barely_moving, 100, 150),
    "ill-conditioned": Family(ill_conditioned, 100, 0),
    "negative curvature": Family(negative_curvature, 0, 80),
    "scaled": Family(scaled, 120, 100),
    "underflow": Family(underflow, 10, 100, 0.04),
    "overflow": Family(overflow, 10, 40, 0.04),
    "negative infinity": Family(negative_infinity, 20, 0, 0.01),
}


def draw_points(dice: Dice, count: int) -> tuple[list[str], list[Point]]:
    weights = [each.in_race if dice.coupled else each.in_descent for each in FAMILIES.values()]
    names = dice.choices(list(FAMILIES), weights, k=count)
    return names, [_valid_point(dice, FAMILIES[name]) for name in names]


def _valid_point(dice: Dice, family: Family) -> Point:
    while True:
        dice.digits = dice.choice((2, 3, 3, 17))
        point = family.draw(dice)
        if all(map(math.isfinite, (2 * point.p, *point))) and point.lr > 0 and point.beta < 1:
            p, q, r = (Fraction(repr(value)) for value in point[:3])
            if not dice.coupled or (p > 0 and p * r > q * q):
                return point
