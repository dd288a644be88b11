"""Bounds on loss/tol from the filter's model: over whole stretches of steps, or step by step.

They hold for every faithful implementation, and so also for the exact run under either reading.
"""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from exactref.momentum.intervals import Floats
from exactref.momentum.race.model import CAP, LEAST_AMPLITUDE, Errors, Flags, Model

Indices = NDArray[np.intp]
Number = TypeVar("Number", np.float64, np.complex128)

SIDE = 32  # Step SIDE*j + k is the k-th of stretch j. The last stretch runs past step 1000.
STRETCH_ENDS = np.arange(SIDE, SIDE * SIDE + 1, SIDE)[:, None]


def enclose_stretches(model: Model) -> tuple[Floats, Floats, Flags]:
    """Enclose each stretch by the sizes of its terms alone, by [stretch, lane].

    A mode lies between |a1*r1**t| - |a2*r2**t| and their sum.
    Also tell, by lane, whether no monomial of the loss is negative in the last stretch.
    """
    fade, growth = _power_of_side(np.abs(model.roots)), _power_of_side(model.R)
    sizes = _powers(fade, np.abs(model.parts))  # Of the terms at a stretch's start, over R**t.
    rest = _reach(model.errors, STRETCH_ENDS[..., None].astype(float))
    rest += sizes[:, 1]
    lower, upper = sizes[:, 0] * fade[0], sizes[:, 0] + rest
    lower -= rest
    outweighs = (lower[-1] * model.lean > upper[-1, ::-1]) & (model.R >= 1)
    aligned = outweighs[0] | outweighs[1] | ~model.sizes.coupled

    scale = np.minimum(_powers(growth, 1), _cut(model.amplitude), out=rest)
    lower *= scale
    lower *= np.minimum(growth, 1)
    upper *= scale
    upper *= growth.clip(1, CAP)
    return *loss_bounds(lower, upper, model.errors.floor, model.theta), aligned


def enclose_steps(model: Model, stretch: Indices, lane: Indices) -> tuple[Floats, Floats]:
    """Enclose every step of these stretches, by [step, which]."""
    roots, parts, R = model.roots.take(lane, -1), model.parts.take(lane, -1), model.R.take(lane, -1)
    errors = Errors(*(each.take(lane, -1) for each in model.errors))
    terms = _powers(roots, parts * _power(_power_of_side(roots), stretch))
    upper = np.abs(terms.real[:, 0] + terms.real[:, 1])
    del terms  # The largest table by far.
    reach = _reach(errors, SIDE * (stretch + 1.0))
    lower = upper - reach
    upper += reach

    scale = np.minimum(_powers(R, 1), CAP)
    scale *= np.minimum(_power(_power_of_side(R), stretch), _cut(model.amplitude.take(lane, -1)))
    lower *= scale
    upper *= scale
    return loss_bounds(lower, upper, errors.floor, model.theta[lane])


def _reach(errors: Errors, step: Floats) -> Floats:
    """Bound each mode's error up to `step`, over R**t and without its floor."""
    reach = np.minimum(errors.slope * step, errors.limit)
    reach += errors.creep * step
    reach += errors.offset
    return reach


def _cut(amplitude: Floats) -> Floats:
    return CAP / (amplitude + LEAST_AMPLITUDE)


def _power(base: NDArray[Number], exponents: Indices) -> NDArray[Number]:
    """Raise to powers under SIDE by products, whose rounding is known."""
    power = np.ones_like(base)
    for bit in range(SIDE.bit_length() - 1):
        power, base = np.where(exponents >> bit & 1, power * base, power), base * base
    return power


def _power_of_side(base: NDArray[Number]) -> NDArray[Number]:
    for _ in range(SIDE.bit_length() - 1):
        base = base * base
    return base


def _powers(base: NDArray[Number], first: NDArray[Number] | int) -> NDArray[Number]:
    """Tabulate first*base**k along a new first axis, for k under SIDE."""
    table = np.empty((SIDE, *base.shape), base.dtype)
    table[0], done = first, 1
    while done < SIDE:
        np.multiply(table[:done], base, out=table[done : 2 * done])
        base, done = base * base, 2 * done
    return table


def loss_bounds(
    lower: Floats, upper: Floats, floor: Floats, theta: Floats | float
) -> tuple[Floats, Floats]:
    """Turn bounds on the size of each mode, along axis 1, into bounds on loss/tol."""
    lower -= floor
    upper += floor
    np.square(np.maximum(lower, 0, out=lower), out=lower)
    np.square(upper, out=upper)
    shrink = 1 - theta
    return (lower[:, 0] + lower[:, 1]) * shrink, (upper[:, 0] + upper[:, 1]) * (1 / shrink)
