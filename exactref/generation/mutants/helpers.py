"""The functions that mutants call, so that one edit works on floats, lists and arrays alike."""

import math
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

import numpy as np

from exactref.answers import leaves, plain

_LONGEST_LOOP = 100_000


def each(change: Callable[[float], float], value: Any) -> Any:
    """Change every float, however deep in lists, arrays and dicts."""
    if isinstance(value, np.ndarray):
        return np.array(each(change, value.tolist()), value.dtype).reshape(value.shape)
    if isinstance(value, list | tuple):
        items = [each(change, item) for item in value]
        return items if isinstance(value, list) else tuple(items)
    if isinstance(value, dict):
        return {key: each(change, item) for key, item in value.items()}
    return float(change(value)) if isinstance(value, float) and math.isfinite(value) else value


def as_float32(value: float) -> float:
    return float(np.float32(value))


def as_given(change: Callable[[Any], Iterable[Any]], items: Any) -> Any:
    """Change a list or an array, and give back the same kind."""
    if isinstance(items, np.ndarray):
        return np.array(list(change(items.tolist())), items.dtype)
    return list(change(items))


def without_repeats(items: list[Any]) -> list[Any]:
    return [item for i, item in enumerate(items) if item not in items[:i]]


def some(items: Iterable[Any]) -> list[Any]:
    return list(islice(items, _LONGEST_LOOP))


def with_dtype_of(argument: Any, result: Any) -> Any:
    """Truncate as `np.zeros_like(argument)` does to what is stored in it."""
    return each(math.trunc, result) if {*map(type, leaves(plain(argument)))} == {int} else result


def one_pass_var(x: Any, *args: Any, ddof: int = 0, **options: Any) -> Any:
    squares = np.mean(np.square(x), *args, **options)
    n = np.size(x) / np.size(squares)
    return (squares - np.mean(x, *args, **options) ** 2) * n / (n - ddof)


def last_index(first_index: Callable[..., Any], x: Any, axis: int | None = None) -> Any:
    return np.size(x, axis) - 1 - first_index(np.flip(x, axis), axis)


_FUNCTIONS = (
    each,
    as_float32,
    as_given,
    without_repeats,
    some,
    with_dtype_of,
    one_pass_var,
    last_index,
)
HELPERS = {"np": np, "math": math} | {function.__name__: function for function in _FUNCTIONS}
