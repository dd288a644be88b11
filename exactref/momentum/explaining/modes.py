"""How each mode of a quadratic loss moves, and which `lr` and `beta` would suit the loss.

Along an eigenvector of the Hessian with eigenvalue h, a weight obeys
w' = (1 + beta - lr*h)*w - beta*w_before. Its rate is the size of the larger root of
z**2 - (1 + beta - lr*h)*z + beta; the loss goes by the square of that.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Literal, NamedTuple

from flint import fmpq

from exactref.momentum.explaining.algebra import Expr, Quantity, quantity, rational, root, sign
from exactref.momentum.trajectory import Block

MOST_MODES = 8  # Of a long vector, the flattest and the steepest: they decide the rest.

Regime = Literal[
    "overdamped", "critically damped", "underdamped", "zigzag", "flat", "marginal", "unstable"
]


class Motion(NamedTuple):
    rate: Quantity
    regime: Regime


class Mode(NamedTuple):
    eigenvalue: Quantity  # Of the exercise's own matrix.
    share: Quantity  # Of the start's squared length.
    motion: Mapping[str, Motion]  # By run.


class Best(NamedTuple):
    """The values that make the slowest mode fastest."""

    lr: Quantity
    beta: Quantity
    rate: Quantity


class Tuning(NamedTuple):
    beta: Quantity
    unstable_lr: Quantity | None  # Above it some mode grows. None if the loss is flat.
    best: Best | None  # None unless the loss is a bowl.


class Analysis(NamedTuple):
    hessian_factor: int  # The Hessian is this times the exercise's own matrix.
    distinct_modes: int
    modes: Sequence[Mode]  # Flattest first.
    tuning: Mapping[str, Tuning]  # By run.


def analyse(blocks: Sequence[Block], hessian_factor: int) -> Analysis:
    """Analyse a momentum run of one weight or more, and plain descent beside it."""
    lr = rational(blocks[0].lr)
    betas = {"plain": rational(fmpq(0)), "momentum": rational(blocks[0].beta)}
    count, spectrum = _coupled(blocks[0]) if len(blocks[0].start) == 2 else _diagonal(blocks)
    modes = [
        Mode(
            quantity(h / hessian_factor),
            quantity(share),
            {name: _motion(lr * h, beta) for name, beta in betas.items()},
        )
        for h, share in spectrum
    ]
    curved = [h for h, _ in spectrum if h != 0]  # No choice moves a flat mode.
    tuning = {name: _tuning(curved, beta, name == "momentum") for name, beta in betas.items()}
    return Analysis(hessian_factor, count, modes, tuning)


def _diagonal(blocks: Sequence[Block]) -> tuple[int, list[tuple[Expr, Expr]]]:
    pairs = [(block.hessian[0][0], block.start[0] ** 2) for block in blocks]
    pairs.sort(key=itemgetter(0))
    curvatures, squares = [h for h, _ in pairs], [square for _, square in pairs]
    total = sum(squares) or 1
    shown = [h for h, _ in groupby(curvatures)]
    count = len(shown)
    del shown[MOST_MODES // 2 : -MOST_MODES // 2]
    parts = (squares[bisect_left(curvatures, h) : bisect_right(curvatures, h)] for h in shown)
    shares = (sum(part) / total for part in parts)
    return count, [(rational(h), rational(share)) for h, share in zip(shown, shares, strict=True)]


def _coupled(block: Block) -> tuple[int, list[tuple[Expr, Expr]]]:
    (p, q), (_, r) = block.hessian
    x, y = block.start
    mean, gap_squared = (p + r) / 2, (p - r) ** 2 / 4 + q * q
    half_gap = root(rational(gap_squared))
    spectrum = [rational(mean) - half_gap, rational(mean) + half_gap]
    if not (x or y):
        return 2, [(h, rational(x)) for h in spectrum]
    # The start's Rayleigh quotient is the mean of the eigenvalues, weighted by their shares.
    quotient = (p * x * x + 2 * q * x * y + r * y * y) / (x * x + y * y)
    tilt = rational((quotient - mean) / gap_squared) * half_gap
    return 2, [(spectrum[0], (1 - tilt) / 2), (spectrum[1], (1 + tilt) / 2)]


def _motion(pull: Expr, beta: Expr) -> Motion:
    """Classify a mode by `pull`, which is lr*h."""
    mean = (1 + beta - pull) / 2
    discriminant = (mean**2 - beta).expand()
    if (real := sign(discriminant)) <= 0:
        return Motion(quantity(root(beta)), "underdamped" if real else "critically damped")
    size = sign(mean) * mean
    rate = quantity(size + (root(discriminant) if beta else size))
    downhill, overshoot = sign(pull), sign(pull - 2 * (1 + beta))
    if downhill < 0 or overshoot > 0:
        return Motion(rate, "unstable")
    if downhill == 0 or overshoot == 0:
        return Motion(rate, "marginal" if downhill else "flat")
    return Motion(rate, "overdamped" if sign(mean) > 0 else "zigzag")


def _tuning(curved: Sequence[Expr], beta: Expr, has_momentum: bool) -> Tuning:
    if not curved:
        return Tuning(quantity(beta), None, None)
    flattest, steepest = curved[0], curved[-1]
    if sign(flattest) < 0:
        return Tuning(quantity(beta), quantity(0 * beta), None)
    total = flattest + steepest
    if has_momentum:
        # Polyak's choice puts both end modes at a double root.
        cross = 2 * root((flattest * steepest).expand())
        best = [4 / (total + cross), (total - cross) / (total + cross)]
        best.append((steepest - flattest) / (total + cross))
    else:
        best = [2 / total, beta, (steepest - flattest) / total]
    return Tuning(quantity(beta), quantity(2 * (1 + beta) / steepest), Best(*map(quantity, best)))
