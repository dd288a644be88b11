"""Sums, means, extremes and the like, along axes."""

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from exactref.arithmetic import many
from exactref.arithmetic.blocks import laid_out
from exactref.arithmetic.complexes import Complex
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import current_run, exactly
from exactref.reference.arrays import (
    as_array,
    as_floats,
    as_reals,
    holds_reals,
    real_line,
    scalar_or_array,
)
from exactref.reference.real_array import RealArray
from exactref.reference.table.integers import whole_numbers
from exactref.reference.table.registry import exact

Axes = int | tuple[int, ...] | None


def along(
    function: Callable[[list[Real]], Any], a: RealArray, axis: Axes, keepdims: bool = False
) -> Any:
    """Apply a function to each list of items along some axes. It gives Reals, or ints."""
    axis = None if not a.ndim and axis in (0, -1) else axis
    axes = tuple(range(a.ndim)) if axis is None else normalize_axis_tuple(axis, a.ndim)
    kept = [i for i in range(a.ndim) if i not in axes]
    sizes = [math.prod(a.shape[i] for i in part) for part in (kept, axes)]
    rows = a.items.transpose(*kept, *axes).reshape(sizes).tolist()
    shape = [1 if i in axes else n for i, n in enumerate(a.shape)]
    items = laid_out([*map(function, rows)], np.empty_like(a.items, bool, shape=shape))
    items = items if keepdims else items.squeeze(axes)
    is_whole = items.size and type(items.flat[0]) is int
    return scalar_or_array(items.astype(np.intp) if is_whole else as_reals(items, a.dtype))


def numbers_of(a: Any, dtype: Any = None) -> Any:
    """An object array of numbers is summed as a float array would be."""
    a = as_array(a, dtype)
    return as_floats(a.tolist()) if a.dtype == object and holds_reals(a) else a


def _total_of_pairs(terms: Sequence[Any]) -> Any:
    return Complex(many.total([z.real for z in terms]), many.total([z.imag for z in terms]))


def _fold(
    plain: Callable[..., Any],
    combine: Callable[[Sequence[Real]], Real],
    neutral: int,
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    *,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Any:
    a, start = numbers_of(a, dtype), neutral if initial is None else initial
    if where is not True:
        a = exactly(np.where, where, a, neutral)
    if not isinstance(a, RealArray):
        options = {} if initial is None else {"initial": initial}
        return whole_numbers(plain, a, axis=axis, dtype=dtype, keepdims=keepdims, **options)
    first = as_array(start, a.dtype)[()]
    combine = _total_of_pairs if a.dtype.kind == "c" and plain is np.sum else combine
    return along(lambda row: combine([first, *row]), a, axis, keepdims)


total = exact(np.sum)(partial(_fold, np.sum, many.total, 0))
exact(np.prod)(partial(_fold, np.prod, partial(reduce, operator.mul), 1))


def _count(a: Any, axis: Axes, where: Any, keepdims: bool) -> Any:
    if where is not True:
        return as_array(np.broadcast_to(where, a.shape).sum(axis, keepdims=keepdims), a.dtype)
    axes = range(a.ndim) if axis is None else normalize_axis_tuple(axis, a.ndim)
    return math.prod(a.shape[i] for i in axes)


@exact(np.mean)
def mean(
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    *,
    keepdims: bool = False,
    where: Any = True,
) -> Any:
    if dtype is not None and np.dtype(dtype).kind != "f":
        current_run.get().refuse_callee(" into ints")
    a = numbers_of(a, dtype)
    a = a if isinstance(a, RealArray) else as_floats(a)
    return total(a, axis, keepdims=keepdims, where=where) / _count(a, axis, where, keepdims)


@exact(np.var)
def variance(
    a: Any,
    axis: Axes = None,
    dtype: Any = None,
    *,
    ddof: Any = 0,
    keepdims: bool = False,
    where: Any = True,
    mean: Any = None,
    correction: Any = 0,
) -> Any:
    a = as_floats(numbers_of(a, dtype))
    deviations = a - (a.mean(axis, keepdims=True, where=where) if mean is None else mean)
    freedom = _count(a, axis, where, keepdims) - (ddof or correction)
    freedom = np.maximum(freedom, 0) if where is not True else max(freedom, 0)
    return total(deviations * deviations, axis, keepdims=keepdims, where=where) / freedom


@exact(np.std)
def deviation(*args: Any, **kwargs: Any) -> Any:
    return np.sqrt(exactly(np.var, *args, **kwargs))


def _extreme(
    largest: bool,
    a: Any,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Any:
    plain: Callable[..., Any] = np.max if largest else np.min
    a = numbers_of(a)
    if where is not True:
        a = exactly(np.where, where, a, as_array(initial, a.dtype))
    first = [] if initial is None else [initial]
    if not isinstance(a, RealArray):
        return plain(a, axis, None, keepdims, *first)
    plain(np.broadcast_to(0, a.shape), axis, None, keepdims, *[0] * len(first))  # For its errors.
    line = real_line(a)
    first = [as_array(value, line.dtype)[()] for value in first]
    found = along(lambda row: many.extreme(first + row, largest), line, axis, keepdims)
    return found if line is a else scalar_or_array(as_array(found, a.dtype))


largest = exact(np.max, np.amax)(partial(_extreme, True))
smallest = exact(np.min, np.amin)(partial(_extreme, False))


@exact("numpy.minmax")
def _minmax(a: Any, axis: Axes = None, *, keepdims: bool = False) -> Any:
    return smallest(a, axis, keepdims=keepdims), largest(a, axis, keepdims=keepdims)


@exact(np.ptp)
def _ptp(a: Any, axis: Axes = None, *, keepdims: bool = False) -> Any:
    return largest(a, axis, keepdims=keepdims) - smallest(a, axis, keepdims=keepdims)


def _place(largest: bool, a: Any, axis: int | None = None, *, keepdims: bool = False) -> Any:
    a, plain = numbers_of(a), np.argmax if largest else np.argmin
    if not (isinstance(a, RealArray) and a.size):
        return plain(np.zeros(a.shape) if isinstance(a, RealArray) else a, axis, keepdims=keepdims)
    return along(partial(many.place_of_extreme, largest=largest), real_line(a), axis, keepdims)


exact(np.argmax)(partial(_place, True))
exact(np.argmin)(partial(_place, False))


def _of_truth(function: Callable[..., Any], a: Any, *args: Any, **kwargs: Any) -> Any:
    return function(as_array(a, bool), *args, **kwargs)


exact(np.all)(partial(_of_truth, np.all))
exact(np.any)(partial(_of_truth, np.any))
