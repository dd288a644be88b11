"""Broken lines: `interp`, and quantiles, which interpolate between sorted values."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from flint import fmpq

from exactref.arithmetic import many
from exactref.arithmetic.operations import CONSTANT
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import current_run
from exactref.reference.arrays import as_array, as_floats, each, like, shadow
from exactref.reference.table import scalars
from exactref.reference.table.reductions import Axes, along
from exactref.reference.table.registry import exact
from exactref.reference.table.sorting import middle

Vector = Sequence[Real]
_STEPS: dict[str, Callable[[Real], int]] = {
    "lower": math.floor,
    "higher": math.ceil,
    "nearest": round,
}


def _broken_line(xs: Vector, ys: Vector, x: Real) -> Any:
    """Join the points by lines, and stay level past both ends."""
    if x.is_nan:
        return x
    j = bisect_right(xs, 0.0, key=lambda knot: x.run.peek(knot, x)) - 1
    if j >= 0 and x.index == xs[j].index:
        return ys[j]
    is_jump = j > 0 and not x.run.peek(xs[j - 1], xs[j])
    if j >= 0 and not x.run.peek(x, xs[j]) and not is_jump:
        return _at_a_knot(xs, ys, x, j)
    for knot in xs[max(j, 0) : j + 2]:
        x.run.compare(x, knot)
    if not 0 <= j < len(xs) - 1 or ys[j].index == ys[j + 1].index:
        return ys[max(j, 0)]
    return _slope(xs, ys, j, j + 1) * (x - xs[j]) + ys[j]


def _at_a_knot(xs: Vector, ys: Vector, x: Real, j: int) -> Any:
    """Rounding may move x to either side, but the line is continuous, so that is no branch."""
    offset, result = x - xs[j], ys[j]
    for other in (j - 1, j + 1):
        if 0 <= other < len(xs):
            x.run.compare(x, xs[other])
            toward = many.extreme([offset, x.run.constant(0, x.kind)], largest=other > j)
            rise = toward * _slope(xs, ys, j, other)
            result += scalars.from_library(rise, abs(ys[other] - ys[j]))
    return result


def _slope(xs: Vector, ys: Vector, i: int, j: int) -> Any:
    return (ys[j] - ys[i]) / (xs[j] - xs[i])


@exact(np.interp)
def _interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Any:
    plain = np.interp(*shadow((x, xp, fp)))
    xs, ys = ([*as_array(points, float)] for points in (xp, fp))
    if not all(number.is_finite for number in [*xs, *ys]):
        current_run.get().refuse_callee(" through points that are not finite")
    if any(a > b for a, b in pairwise(xs)):
        current_run.get().refuse_callee(" where xp does not increase")

    def value(x: Real) -> Any:
        if left is not None and x < xs[0]:
            return left
        return right if right is not None and x > xs[-1] else _broken_line(xs, ys, x)

    return like(plain, each(value, as_array(x, float).items))


def _position(q: Real, scale: int, last: int) -> Any:
    """Give q / scale * last. At a quartile or the like, NumPy finds that with no rounding."""
    if q.operation is CONSTANT and type(q.value) is fmpq and 64 % (q.value / scale).q == 0:
        return q.run.constant(q.value / scale * last, q.kind)
    return (q / scale if scale > 1 else q) * last


def _quantile_of(in_order: Vector, q: Real, scale: int, method: str) -> Any:
    if not in_order or in_order[-1].is_nan:
        return math.nan
    position = _position(q, scale, len(in_order) - 1)
    if method in _STEPS:
        return in_order[_STEPS[method](position)]
    if not (in_order[0].is_finite and in_order[-1].is_finite):
        q.run.refuse_callee(" on infinities")
    if method == "midpoint":
        low, high = in_order[math.floor(position)], in_order[math.ceil(position)]
        return low if low is high else high - (high - low) / 2
    return _broken_line([*map(q.run.constant, range(len(in_order)))], in_order, position)


def _quantiles(
    function: Callable[..., Any],
    a: Any,
    q: Any,
    axis: Axes = None,
    *,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
) -> Any:
    if method not in ("linear", "midpoint", *_STEPS):
        current_run.get().refuse_callee(f" by the method {method!r}")
    plain = function(shadow(a), shadow(q), axis, method=method, keepdims=keepdims)
    scale = 100 if "percentile" in function.__name__ else 1
    skips_nan = function.__name__.startswith("nan")

    def of_row(q: Real, row: list[Real]) -> Any:
        in_order = many.ordered([x for x in row if not (skips_nan and x.is_nan)])
        return _quantile_of(in_order, q, scale, method)

    a, shares = as_floats(a), as_floats(q).items.flat
    found = as_array([along(partial(of_row, share), a, axis) for share in shares])
    return like(plain, found.reshape(np.shape(plain)))


for _function in (np.quantile, np.percentile, np.nanquantile, np.nanpercentile):
    exact(_function)(partial(_quantiles, _function))


@exact(np.nanmedian)
def _nanmedian(a: Any, axis: Axes = None, *, keepdims: bool = False) -> Any:
    return along(lambda row: middle([x for x in row if not x.is_nan]), as_floats(a), axis, keepdims)
