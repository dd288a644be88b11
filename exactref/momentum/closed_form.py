"""One mode's run in floats, from its two roots, as a right solution outside the model has it."""

from typing import Any

import numpy as np


@np.errstate(all="ignore")
def mode_factor(rate: float, beta: float, steps: Any) -> Any:
    """Give what a start of 1 has become after `steps`, where `rate` is lr times the curvature."""
    mean = np.complex128((1 + beta - rate) / 2)
    half_gap = np.sqrt(mean * mean - beta)
    if not half_gap:
        return (mean**steps * (1 + steps * (1 - mean))).real
    r1, r2 = mean + half_gap, mean - half_gap
    return ((r1 ** (steps + 1) * (1 - r2) - r2 ** (steps + 1) * (1 - r1)) / (r1 - r2)).real


def has_repeated_root(rate: float, beta: float) -> bool:
    """Tell whether a mode is critically damped."""
    return abs(rate) <= 4 and (1 + beta - rate) ** 2 == 4 * beta
