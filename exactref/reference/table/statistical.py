"""The parts of `statistics` that take floats apart. The rest runs from its source."""

import statistics
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from exactref.arithmetic import functions as fn
from exactref.arithmetic import many
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import current_run
from exactref.reference.arrays import holds_floats, holds_reals, like, shadow
from exactref.reference.table.python import to_float
from exactref.reference.table.registry import exact


def _mean(data: list[Real]) -> Any:
    return many.exact_total(data) / len(data)


def _variance(ddof: int, data: list[Real], center: Any = None) -> Any:
    center = _mean(data) if center is None else center
    return many.total([(x - center) ** 2 for x in data]) / (len(data) - ddof)


def _deviation(ddof: int, data: list[Real], center: Any = None) -> Real:
    return fn.apply(fn.SQRT, _variance(ddof, data, center))


def _harmonic_mean(data: list[Real], weights: Any = None) -> Any:
    pairs = [*zip(map(to_float, weights or [1] * len(data)), data, strict=True)]
    if any(weight and not x for weight, x in pairs):
        return 0
    return many.total([w for w, _ in pairs]) / many.total([w / x for w, x in pairs if w])


def _by_formula(
    function: Callable[..., Any], formula: Any, data: Iterable[Any], *args: Any, **kwargs: Any
) -> Any:
    """The library rounds less often than the formula, so the formula's bound covers it."""
    data, options = list(data), [*args, *kwargs.values()]
    plain = function(shadow(data), *shadow(args), **shadow(kwargs))
    if not (holds_reals([data, options]) or holds_floats(plain)):
        if type(plain) is not int and hasattr(plain, "dtype"):  # It truncates to NumPy's ints.
            return type(plain)(formula([*map(to_float, data)], *options))
        return plain
    return like(plain, formula([*map(current_run.get().lift, data)], *options))


for _function, _formula in {
    statistics.mean: _mean,
    statistics.harmonic_mean: _harmonic_mean,
    statistics.variance: partial(_variance, 1),
    statistics.pvariance: partial(_variance, 0),
    statistics.stdev: partial(_deviation, 1),
    statistics.pstdev: partial(_deviation, 0),
}.items():
    exact(_function)(partial(_by_formula, _function, _formula))


@exact("statistics._mean_stdev")
def _mean_and_deviation(data: Iterable[Any]) -> tuple[Real, Real]:
    numbers = [*map(to_float, data)]
    statistics.stdev(shadow(numbers))  # For its errors.
    return _mean(numbers), _deviation(1, numbers)


@exact("statistics._sqrtprod")
def _root_of_product(x: Any, y: Any) -> Real:
    return fn.apply(fn.SQRT, to_float(x * y))


@exact("statistics._normal_dist_inv_cdf")
def _normal_quantile(p: Any, mu: Real, sigma: Real) -> Any:
    return mu + fn.apply(fn.NORMAL_QUANTILE, to_float(p)) * sigma
