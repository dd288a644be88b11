"""The loss curves of the page. To fit any scale, they are logarithms."""

import math
from typing import Any

from flint import arb

from exactref.momentum.explaining.runs import Run, Runs
from exactref.momentum.trajectory import Enclosure
from exactref.numbers.rounding import working_precision

MOST_POINTS = 1001  # On one curve or path.
SAMPLE_BUDGET = 20_000  # Weights times points, so that a long vector gets fewer points.


def curve(runs: Runs, run: Run) -> dict[str, Any]:
    gaps = min(runs.steps, MOST_POINTS - 1, max(SAMPLE_BUDGET // len(runs.blocks), 2))
    steps = [runs.steps * point // gaps for point in range(gaps + 1)] if gaps else [0]
    series = run.losses(steps), list(map(run.band, steps)), run.float_losses(steps)
    with working_precision(128):
        points = list(map(_point, *series))
    return {"steps": steps} | {name: [point[name] for point in points] for name in points[0]}


def _point(exact: Enclosure, band: tuple[arb, arb], float_loss: float | None) -> dict[str, float]:
    """Give the logarithms of one step's losses and relative errors; NaN for what is unknown."""
    loss, seen, ran = arb(exact), arb(float_loss or 0), float_loss is not None
    low, high = _size_range(*band)
    reach = (band[1] - loss).max(loss - band[0])
    return {
        "exact": log10_size(loss),
        "float": log10_size(seen) if ran else math.nan,
        "low": low,
        "high": high,
        "bound": math.nan if loss.is_zero() else log10_size(reach / loss),
        "error": log10_size((seen - loss) / loss) if ran and not loss.is_zero() else math.nan,
    }


def _size_range(low: arb, high: arb) -> tuple[float, float]:
    if not (low.is_finite() and high.is_finite()):
        return -math.inf, math.inf
    least, most = sorted([log10_size(low), log10_size(high)])
    return least if low > 0 or high < 0 else -math.inf, most


def log10_size(ball: arb) -> float:
    """Give log10 of the size: -inf for zero, and +inf for a float that has overflowed."""
    if not ball.is_finite():
        return math.inf
    size = abs(ball.mid())
    return -math.inf if size.is_zero() else round(float(size.log()) / math.log(10), 4)
