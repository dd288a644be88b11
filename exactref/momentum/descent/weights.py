"""Correctly rounded weights, and the proved error of faithful ones."""

import math

from flint import arb

from exactref.momentum.bound import Rounding, block_bounds, drift
from exactref.momentum.descent.inputs import Inputs
from exactref.momentum.prefix import unrounded_weights
from exactref.momentum.trajectory import Block, goes_exact
from exactref.numbers.rounding import (
    Format,
    ball_float,
    nearest_ratio,
    upper_float,
    working_precision,
)

BOUND_BITS = 128
LONGEST_PREFIX = 2000  # Steps; a longer run is not searched for freedom from rounding.


def rounded_weights(inputs: Inputs) -> list[float]:
    steps = inputs.steps
    bits = 96 + 8 * steps.bit_length()  # Each squaring can cost a ball several bits.
    with working_precision(bits):
        return [
            _refined(block, steps, bits) if (weight := _by_balls(block, steps)) is None else weight
            for block in inputs.blocks()
        ]


def _by_balls(block: Block, steps: int) -> float | None:
    return ball_float(next(block.weights([steps], exact=False))[0])


def _refined(block: Block, steps: int, bits: int) -> float:
    while not goes_exact([block], steps, bits := 4 * bits):
        with working_precision(bits):
            if (weight := _by_balls(block, steps)) is not None:
                return weight
    return exact_weight(block, steps)


def exact_weight(block: Block, steps: int) -> float:
    (weight,) = next(block.weights([steps], exact=True))
    return nearest_ratio(int(weight.p), int(weight.q)) + 0.0


def error_upper(block: Block, steps: int, form: Format, weight: float, expected: float) -> float:
    """Bound |got - expected| over faithful runs. `weight` is the rounded exact weight."""
    with working_precision(BOUND_BITS):
        error, peak, step = drift_upper(block, steps, form)
        if not step.update_peak(peak) < form.huge:
            return math.inf
        # The exact weight was rounded once to give `weight`, and a wider run's result may be.
        last = 0 if block.at_rest else step.start_error(abs(weight) + error)
        return upper_float(error + last + abs(arb(weight) - expected))


def drift_upper(block: Block, steps: int, form: Format) -> tuple[arb, arb, Rounding]:
    """Bound the error after `steps`, and the size of the float weight until then."""
    modes, step = block_bounds(block, form, steps)
    if block.at_rest:
        return arb(0), arb(0), step
    size = abs(arb(block.start[0]))
    R, W, offset, slope, floor = drift(modes, step.epsilon, step.nu, size, step.start_error(size))
    power = R.upper() ** steps
    growth = power.max(1)
    underflow = floor * steps * growth
    return (offset + slope * steps) * power + underflow, W * growth + underflow, step


def is_never_rounded(block: Block, steps: int, form: Format) -> bool:
    return steps <= LONGEST_PREFIX and len(unrounded_weights(block, form, steps)) > steps
