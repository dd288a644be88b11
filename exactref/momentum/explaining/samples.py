"""What `explain` needs to know about a case of either built-in exercise."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from flint import arb

from exactref.momentum.trajectory import Trajectory


class Sample(NamedTuple):
    step: int
    loss: arb  # Encloses the exact loss.
    # Every faithful float loss lies between these two points, unless it overflows. For an
    # exercise that returns weights, it is the exact loss of the float weights.
    low: arb
    high: arb
    float_loss: float | None  # Of one real float run; None if that would take too long.


class SampledRuns(NamedTuple):
    runs: Mapping[str, Trajectory]  # By name, the momentum run last.
    steps: int
    tol: Fraction | None
    sample: Callable[[str, Sequence[int]], list[Sample]]  # One run, at rising steps.
