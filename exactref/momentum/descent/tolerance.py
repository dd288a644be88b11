"""The tolerance of a case that states none, derived from its answer and the answer's error."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from exactref.momentum.intervals import Floats
from exactref.numbers.rounding import Format, Precision
from exactref.numbers.text import rounded_up
from exactref.records import Tolerance


class Limits(NamedTuple):
    """On rtol, and on atol as a share of the largest weight."""

    usual: float
    proved: float  # A proof is not worth a looser tolerance than this.
    estimated: float  # Runs that err by more than this have no answer to speak of.


LIMITS: dict[Precision, Limits] = {
    "float64": Limits(1e-9, 1e-3, 1e-3),
    "float32": Limits(1e-3, 0.05, 0.05),
    "float16": Limits(3e-3, 0.05, 0.3),
    "bfloat16": Limits(2e-2, 0.05, 0.3),
}
RUNGS = [float(f"{digit}e{power}") for power in range(-9, 0) for digit in (1, 2, 3, 5)]
SWAMPED = 1000  # An atol this many times a weight's size says nothing at all about it.


@np.errstate(all="ignore")
def least_tolerance(
    errors: Floats, weights: Floats, w0: Floats, form: Format, loosest: float
) -> Tolerance | None:
    """Find the tolerance that allows these errors and checks the most, if it is worth having.

    One atol serves all weights, so rtol rises where that keeps atol under the small ones.
    """
    sizes, usual = np.abs(weights), LIMITS[form.name].usual
    if not (np.isfinite(errors) & np.isfinite(sizes)).all():
        return None
    held = sizes >= form.least_normal  # The others may rightly come out as zero.

    def looseness(tolerance: Tolerance) -> tuple[int, float]:
        shares = np.minimum(tolerance.rtol + tolerance.atol / sizes[held], 1)
        return int((shares > 0.5).sum()), float(np.log(shares).sum())

    rungs = [rtol for rtol in RUNGS if usual <= rtol <= loosest]
    best = min(_allowing(errors, sizes, rungs), key=looseness)
    if not held.any():
        noise = usual * np.abs(w0).max(initial=0) + form.least_normal
        return best if best.atol <= noise else None
    swamped = held & (errors <= loosest * sizes) & (SWAMPED * sizes < best.atol)
    return best if best.atol <= loosest * sizes.max() and not swamped.any() else None


def _allowing(errors: Floats, sizes: Floats, rungs: list[float]) -> Iterator[Tolerance]:
    """Yield each rtol with the least atol that it needs."""
    for rtol in rungs:
        atol = float((errors - rtol * sizes).max(initial=0))
        yield Tolerance(rtol, rounded_up(atol, 1))
        if not atol:
            return
