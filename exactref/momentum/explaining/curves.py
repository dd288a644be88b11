"""The loss curves of the page. To fit any scale, they are logarithms."""

import math
from typing import Any

from flint import arb

from exactref.momentum.explaining.losses import sharp_samples
from exactref.momentum.explaining.samples import Run, Runs, Sample
from exactref.numbers.rounding import working_precision

MOST_POINTS = 1001  # On one curve or path.
SAMPLE_BUDGET = 20_000  # Weights times points, so that a long vector gets fewer points.


def curve(runs: Runs, run: Run) -> dict[str, Any]:
    gaps = min(runs.steps, MOST_POINTS - 1, max(SAMPLE_BUDGET // len(runs.blocks), 2))
    steps = [runs.steps * point // gaps for point in range(gaps + 1)] if gaps else [0]
    with working_precision(128):
        points = list(map(_point, sharp_samples(run, steps)))
    return {"steps": steps} | {series: [point[series] for point in points] for series in points[0]}


def _point(sample: Sample) -> dict[str, float]:
    """Give the logarithms of one step's losses and relative errors; NaN for what is unknown."""
    low, high = _size_range(sample.low, sample.high)
    loss, ran = sample.loss, sample.float_loss is not None
    seen = arb(sample.float_loss or 0)
    reach = (sample.high - loss).max(loss - sample.low)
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
