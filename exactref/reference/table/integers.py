"""NumPy on ints, where the only danger is a result that wraps around."""

from collections.abc import Callable
from typing import Any

import numpy as np

from exactref.reference.arrays import as_array, refuse_overflow

MAY_WRAP = {np.add, np.subtract, np.multiply, np.power, np.square, np.left_shift, np.lcm}
MAY_WRAP |= {np.negative, np.absolute, np.matmul}


def whole_numbers(function: Callable[..., Any], *args: Any, **options: Any) -> Any:
    """Call NumPy on ints, and refuse a result that has wrapped around."""
    may_wrap = not isinstance(function, np.ufunc) or function in MAY_WRAP
    # Floats cannot wrap, and err far less than a wrap does. They come first, as `out` may overlap.
    near = None
    if may_wrap and function not in (np.left_shift, np.lcm):
        kept = {
            key: value for key, value in options.items() if key not in ("out", "where", "dtype")
        }
        near = function(*map(_as_doubles, args), **kept)
    elif may_wrap:
        near = np.asarray(function(*(np.asarray(x, object) for x in args)), float)
    result = function(*args, **options)
    dtype = getattr(result, "dtype", None)
    if near is not None and dtype is not None and dtype.kind in "iu":
        wrapped = ~(np.abs(near - result) < 2.0 ** (8 * dtype.itemsize - 1))
        if np.any(wrapped & options.get("where", True)):
            refuse_overflow(dtype)
    return result


class NarrowInts:
    """An array of short or unsigned ints that is assigned to. NumPy would wrap wider ones."""

    def __init__(self, array: Any) -> None:
        self._array = array

    def __getitem__(self, key: Any) -> Any:
        return self._array[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        is_numpy = isinstance(value, np.ndarray | np.integer)
        self._array[key] = as_array(value, self._array.dtype) if is_numpy else value


def _as_doubles(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.integer | list) and np.asarray(value).dtype.kind in "iub":
        return np.asarray(value, float)
    return value
