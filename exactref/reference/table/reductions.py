"""Sums, means, extremes and the like, along axes."""

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from exactref.arithmetic import many, steps
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import current_run
from exactref.reference.arrays import (
    RealArray,
    as_array,
    as_floats,
    as_reals,
    each,
    holds_reals,
    parsed,
    scalar_or_array,
    unwrapped,
)
from exactref.reference.table.registry import exact
from exactref.reference.table.ufuncs import whole_numbers

Axes = int | tuple[int, ...] | None


def along(
    function: Callable[[list[Real]], Any], a: RealArray, axis: Axes, keepdims: bool = False
) -> Any:
    """Apply a function to each list of items along some axes. It gives Reals, or ints."""
    axes = tuple(range(a.ndim)) if axis is None else normalize_axis_tuple(axis, a.ndim)
    kept = [i for i in range(a.ndim) if i not in axes]
    sizes = [math.prod(a.shape[i] for i in part) for part in (kept, axes)]
    rows = a.items.transpose(*kept, *axes).reshape(sizes).tolist()
    shape = [1 if i in axes else n for i, n in enumerate(a.shape) if keepdims or i not in axes]
    items = np.fromiter(map(function, rows), object, len(rows)).reshape(shape)
    is_whole = items.size and type(items.flat[0]) is int
    return scalar_or_array(items.astype(np.intp) if is_whole else as_reals(items, a.dtype))


def _numbers(a: Any, dtype: Any = None) -> Any:
    """An object array of numbers is summed as a float array would be."""
    a = as_array(a, dtype)
    return as_floats(a.tolist()) if a.dtype == object and holds_reals(a) else a


def _fold(
    plain: Callable[..., Any],
    combine: Callable[[Sequence[Real]], Real],
    neutral: int,
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    out: None = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Any:
    a, start = _numbers(a, dtype), neutral if initial is None else initial
    if where is not True:
        a = current_run.get().exact_version(np.where)(where, a, neutral)
    if not isinstance(a, RealArray):
        options = {} if initial is None else {"initial": initial}
        return whole_numbers(plain, a, axis=axis, dtype=dtype, keepdims=keepdims, **options)
    first = as_array(start, a.dtype)[()]
    return along(lambda row: combine([first, *row]), a, axis, keepdims)


total = exact(np.sum)(partial(_fold, np.sum, many.total, 0))
exact(np.prod)(partial(_fold, np.prod, partial(reduce, operator.mul), 1))


def _count(a: Any, axis: Axes, where: Any, keepdims: bool) -> Any:
    if where is not True:
        return np.broadcast_to(where, a.shape).sum(axis, keepdims=keepdims).astype(np.int16)
    axes = range(a.ndim) if axis is None else normalize_axis_tuple(axis, a.ndim)
    return math.prod(a.shape[i] for i in axes)


@exact(np.mean)
def mean(
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    out: None = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Any:
    if dtype is not None and np.dtype(dtype).kind != "f":
        current_run.get().refuse_callee(" into ints")
    a = as_floats(_numbers(a, dtype))
    return total(a, axis, keepdims=keepdims, where=where) / _count(a, axis, where, keepdims)


@exact(np.var)
def variance(
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    out: None = None,
    ddof: Any = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Any:
    a = as_floats(_numbers(a, dtype))
    deviations = a - mean(a, axis, keepdims=True, where=where)
    freedom = _count(a, axis, where, keepdims) - ddof
    freedom = np.maximum(freedom, 0) if where is not True else max(freedom, 0)
    return total(deviations * deviations, axis, keepdims=keepdims, where=where) / freedom


@exact(np.std)
def deviation(*args: Any, **kwargs: Any) -> Any:
    return np.sqrt(current_run.get().exact_version(np.var)(*args, **kwargs))


def _extreme(
    largest: bool,
    a: Any,
    axis: Axes = None,
    out: None = None,
    keepdims: bool = False,
    initial: Any = None,
) -> Any:
    plain: Callable[..., Any] = np.max if largest else np.min
    a = _numbers(a)
    first = [] if initial is None else [initial]
    if not isinstance(a, RealArray):
        return plain(a, axis, None, keepdims, *first)
    plain(np.broadcast_to(0, a.shape), axis, None, keepdims, *[0] * len(first))  # For its errors.
    first = [as_array(value, a.dtype)[()] for value in first]
    return along(lambda row: many.extreme(first + row, largest), a, axis, keepdims)


largest = exact(np.max, np.amax)(partial(_extreme, True))
smallest = exact(np.min, np.amin)(partial(_extreme, False))


@exact(np.ptp)
def _ptp(a: Any, axis: Axes = None, out: None = None, keepdims: bool = False) -> Any:
    return largest(a, axis, None, keepdims) - smallest(a, axis, None, keepdims)


def _place(
    largest: bool, a: Any, axis: int | None = None, out: None = None, *, keepdims: bool = False
) -> Any:
    a, plain = _numbers(a), np.argmax if largest else np.argmin
    if not (isinstance(a, RealArray) and a.size):
        return plain(np.zeros(a.shape) if isinstance(a, RealArray) else a, axis, keepdims=keepdims)
    return along(partial(many.place_of_extreme, largest=largest), a, axis, keepdims)


exact(np.argmax)(partial(_place, True))
exact(np.argmin)(partial(_place, False))


def _of_truth(function: Callable[..., Any], a: Any, *args: Any, **kwargs: Any) -> Any:
    return function(as_array(a, bool), *args, **kwargs)


exact(np.all)(partial(_of_truth, np.all))
exact(np.any)(partial(_of_truth, np.any))


@exact(np.round, np.around)
def _round(a: Any, decimals: int = 0) -> Any:
    a = _numbers(a)
    if not isinstance(a, RealArray):
        return scalar_or_array(np.round(a, decimals))
    items = each(partial(steps.rounded, decimals=operator.index(decimals)), a.items)
    return scalar_or_array(RealArray(items, a.dtype))


@exact(np.clip)
def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    exact_version = current_run.get().exact_version
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    a = exact_version(np.array)(a)
    if not holds_reals([a, low, high]):
        return np.clip(a, low, high)
    a = a if low is None else exact_version(np.maximum)(a, low)
    return a if high is None else exact_version(np.minimum)(a, high)


@exact(np.isclose)
def _isclose(a: Any, b: Any, rtol: Any = None, atol: Any = None, equal_nan: bool = False) -> Any:
    def close(x: Real, y: Real, relative: Real, absolute: Real) -> bool:
        if x.is_finite and y.is_finite:
            return bool(abs(x - y) <= absolute + relative * abs(y))
        return bool(x == y) or (equal_nan and x.is_nan and y.is_nan)

    rtol, atol = parsed("1e-5") if rtol is None else rtol, parsed("1e-8") if atol is None else atol
    arrays = (unwrapped(as_floats(x)) for x in (a, b, rtol, atol))
    return scalar_or_array(each(close, *arrays).astype(bool))


@exact(np.allclose)
def _allclose(*args: Any, **kwargs: Any) -> bool:
    return bool(np.all(_isclose(*args, **kwargs)))
