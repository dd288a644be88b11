"""How far a faithful run can end from each expected weight: the theorem in closed form."""

import math
from collections.abc import Sequence

import numpy as np
from flint import arb

from exactref.momentum.bound import Enclosing, Modes, Rounding, block_bounds, drift, mode_bounds
from exactref.momentum.descent.inputs import Inputs
from exactref.momentum.intervals import Floats, Intervals
from exactref.momentum.trajectory import Block
from exactref.momentum.unrounded import is_unrounded
from exactref.numbers.rounding import Format, upper_float, working_precision

BOUND_BITS = 128
LONG_VECTOR = 64  # From here on, arrays of intervals are quicker than one ball after another.
LONGEST_PREFIX = 2000  # Steps; a longer run is not searched for freedom from rounding.


def errors_upper(
    inputs: Inputs, form: Format, weights: Sequence[float], expected: Sequence[float]
) -> Floats:
    """Bound |got - expected| over faithful runs. `weights` are the rounded exact ones."""
    if len(weights) >= LONG_VECTOR:
        return _in_intervals(inputs, form, np.array(weights), np.array(expected))
    each = zip(inputs.blocks(), weights, expected, strict=True)
    return np.array([_in_balls(block, inputs.steps, form, *ends) for block, *ends in each], float)


def tightest_error(block: Block, steps: int, form: Format, weight: float, expected: float) -> float:
    """Bound one weight's error by slower means, which know of runs with no rounding."""
    may_be_exact = weight == expected and steps <= LONGEST_PREFIX
    if may_be_exact and is_unrounded(block, form, steps):
        return 0.0
    return _in_balls(block, steps, form, weight, expected)


def drift_upper(block: Block, steps: int, form: Format) -> tuple[arb, arb, Rounding[arb]]:
    """Bound the error after `steps`, and the size of the float weight until then."""
    modes, step = block_bounds(block, form, steps)
    if block.at_rest:
        return arb(0), arb(0), step
    return *_drift(modes, step, abs(arb(block.start[0])), steps), step


def _drift(
    modes: Modes[Enclosing], step: Rounding[Enclosing], size: Enclosing, steps: int
) -> tuple[Enclosing, Enclosing]:
    R, W, offset, slope, floor = drift(
        modes, step.epsilon, step.nu, modes.B * size, step.start_error(size)
    )
    power = R.upper() ** steps
    growth = power.max(1)
    underflow = floor * steps * growth
    return (offset + slope * steps) * power + underflow, W * growth + underflow


def _in_balls(block: Block, steps: int, form: Format, weight: float, expected: float) -> float:
    with working_precision(BOUND_BITS):
        error, peak, step = drift_upper(block, steps, form)
        if not step.update_peak(peak) < form.huge:
            return math.inf
        # The exact weight was rounded once to give `weight`, and a wider run's result may be.
        last = 0 if block.at_rest else step.start_error(abs(weight) + error)
        return upper_float(error + last + abs(arb(weight) - expected))


@np.errstate(all="ignore")
def _in_intervals(inputs: Inputs, form: Format, weights: Floats, expected: Floats) -> Floats:
    curvature, w0 = Intervals.around(inputs.curvature.nearest), Intervals.around(inputs.w0.nearest)
    lr, beta, steps = inputs.lr, inputs.beta, inputs.steps
    modes, step = mode_bounds([curvature], lr, beta, form, steps, Intervals.of)
    error, peak = _drift(modes, step, abs(w0), steps)
    error += step.start_error(error + abs(weights)) + abs(Intervals.of(weights) - expected)
    errors = np.where(np.array(list(map(bool, inputs.w0.exact))), error.high, 0)
    return np.where((step.update_peak(peak).high < form.huge) & (errors >= 0), errors, np.inf)
