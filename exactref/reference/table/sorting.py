"""Sorting, and what needs only the order of numbers. NumPy runs that on their ranks."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from exactref.arithmetic import many
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import current_run, exactly
from exactref.reference.arrays import (
    as_array,
    as_floats,
    as_reals,
    holds_reals,
    like,
    real_line,
    shadow,
)
from exactref.reference.real_array import RealArray
from exactref.reference.table.reductions import Axes, along
from exactref.reference.table.registry import exact


def _by_rows(function: Callable[[list[Real]], Any], a: RealArray, axis: int | None) -> Any:
    items = a.items.ravel() if axis is None else np.moveaxis(a.items, axis, -1)
    result = np.empty_like(items)
    for place in np.ndindex(*items.shape[:-1]):
        result[place] = np.fromiter(function(items[place].tolist()), object)
    return result if axis is None else np.moveaxis(result, -1, axis)


@exact(np.sort)
def sort(a: Any, axis: int | None = -1, kind: Any = None, *, stable: Any = None) -> Any:
    a = as_array(a)
    if not isinstance(a, RealArray):
        return np.sort(a, axis)
    return as_reals(_by_rows(many.ordered, real_line(a), axis), a.dtype)


def _order(function: Callable[..., Any], a: Any, *args: Any, **kwargs: Any) -> Any:
    """Ranks sort just as the floats do, even where the sort leaves equal ones in no set order."""
    a, run = as_array(a), current_run.get()
    if not isinstance(a, RealArray):
        return function(a, *args, **kwargs)
    place = 1 if function is np.argpartition else 0
    axis = args[place] if len(args) > place else kwargs.get("axis", -1)
    ranks = _by_rows(many.ranks, real_line(a), axis).astype(float)
    steps = np.diff(np.sort(ranks, axis), axis=axis or 0)
    is_stable = kwargs.get("stable") or {"stable", "mergesort"} & {*args[1:], kwargs.get("kind")}
    if function is np.argpartition or not (is_stable or steps.all()):
        run.outside_model("the order that an unstable sort gives to equal values")
        if run.flips_choices:
            ranks = ranks - np.arange(ranks.size).reshape(ranks.shape) / (2 * ranks.size)
    ranks = np.where(np.isnan(a.estimate().reshape(ranks.shape)), np.nan, ranks)  # Always last.
    return function(ranks, *args, **kwargs)


exact(np.argsort)(partial(_order, np.argsort))
exact(np.argpartition)(partial(_order, np.argpartition))


@exact(np.partition)
def _partition(a: Any, kth: Any, axis: int | None = -1) -> Any:
    a = as_array(a) if axis is not None else as_array(a).ravel()
    places = _order(np.argpartition, a, kth, axis or 0)
    return exactly(np.take_along_axis, a, places, axis or 0)


def ranked(*arrays: Any) -> tuple[list[Any], Any]:
    """Replace the items of arrays by their ranks among all. Also give the item of each rank."""
    floats = [as_floats(array) for array in arrays]
    numbers = [number for array in floats for number in array.items.flat]
    ranks = many.ranks(numbers)
    by_rank = dict(zip(ranks, numbers, strict=True))
    values = np.fromiter((by_rank[rank] for rank in range(len(by_rank))), object)
    marks = np.array(
        [np.nan if x.is_nan else r for x, r in zip(numbers, ranks, strict=True)], float
    )
    parts = np.split(marks, np.cumsum([array.size for array in floats])[:-1])
    return [part.reshape(array.shape) for part, array in zip(parts, floats, strict=True)], values


def _on_ranks(
    function: Callable[..., Any], names: str, gives_values: bool, *args: Any, **kwargs: Any
) -> Any:
    """The first arguments, by `names`, are arrays. With `gives_values`, so is the first result."""
    if not holds_reals([args, kwargs]):
        return function(*args, **kwargs)
    args += tuple(kwargs.pop(name) for name in names.split()[len(args) :] if name in kwargs)
    count = len(names.split())
    ranks, values = ranked(*args[:count])
    result = function(*ranks, *args[count:], **kwargs)
    if not gives_values:
        return result
    first, *rest = result if isinstance(result, tuple) else [result]
    dtype = np.result_type(*(np.asarray(shadow(array)) for array in args[:count]))
    first = like(np.empty(0, dtype), values[np.nan_to_num(first, nan=-1).astype(int)])
    return (first, *rest) if rest else first


exact(np.unique)(partial(_on_ranks, np.unique, "ar", True))
_function: Any
for _function in (np.union1d, np.intersect1d, np.setdiff1d, np.setxor1d):
    exact(_function)(partial(_on_ranks, _function, "ar1 ar2", True))
for _function, _names in (
    *((np.searchsorted, "a v"), (np.digitize, "x bins")),
    *((np.isin, "element test_elements"), (np.lexsort, "keys")),
):
    exact(_function)(partial(_on_ranks, _function, _names, False))


def middle(numbers: list[Real]) -> Any:
    if not numbers:
        return math.nan
    in_order, half = many.ordered(numbers), len(numbers) // 2
    if len(numbers) % 2 and not in_order[-1].is_nan:
        return in_order[half]
    return in_order[-1] if in_order[-1].is_nan else (in_order[half - 1] + in_order[half]) / 2


@exact(np.median)
def _median(a: Any, axis: Axes = None, *, keepdims: bool = False) -> Any:
    return along(middle, as_floats(a), axis, keepdims)
