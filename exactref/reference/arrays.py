"""Making exact arrays as NumPy makes plain ones, and looking inside nested values."""

import math
import operator
from collections import UserList, deque
from collections.abc import Callable
from decimal import Decimal
from functools import reduce
from itertools import islice
from typing import Any, NoReturn

import numpy as np

from exactref.arithmetic.complexes import Complex
from exactref.arithmetic.kinds import kind_of
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import current_run
from exactref.numbers.reading import as_stored, as_written
from exactref.reference.real_array import DType, Items, RealArray

_SEQUENCES = (list, tuple, deque, UserList, np.poly1d)
_EXACT = (Real, RealArray, Complex)
_PART_OF: dict[type, type] = {complex: float, np.complex64: np.float32, np.complex128: np.float64}


def each(function: Callable[..., Any], *arrays: Any) -> Items:
    """Apply a function item by item, with broadcasting, and always give an array."""
    return boxed(np.frompyfunc(function, len(arrays), 1)(*arrays))


def boxed(value: Any) -> Items:
    if isinstance(value, np.ndarray):
        return value
    box = np.empty((), object)
    box[()] = value
    return box


def parsed(text: str) -> Real:
    """Read text as `float` does, but exactly."""
    run, near = current_run.get(), float(text)
    if not math.isfinite(near):
        return run.non_finite(near, kind_of(float))
    text = text.replace("_", "")
    return run.constant(as_stored(text) if run.stored else as_written(text))


def as_real(value: Any, number_type: type, is_data: bool = False) -> Any:
    """Convert a scalar as `number_type(value)` would, to a Real or a Complex."""
    if type(value) is not Real:
        value = _lifted(value)
    if number_type in _PART_OF:
        parts = value.real, value.imag
        return Complex(*(as_real(part, _PART_OF[number_type], is_data) for part in parts))
    value = value.real  # NumPy drops an imaginary part, with a warning.
    return value.run.cast(value, kind_of(number_type, is_data or value.kind.is_data))


def _lifted(value: Any) -> Any:
    if isinstance(value, RealArray | Complex):
        return value.item() if isinstance(value, RealArray) else value
    if isinstance(value, str | Decimal):
        return parsed(str(value))
    if isinstance(value, np.ndarray):
        return _lifted(value.item())
    return current_run.get().lift(math.nan if value is None else value)


def as_reals(items: Items, dtype: DType) -> RealArray:
    """Wrap an object array. It is copied only if an item needs converting, so views stay views."""
    wanted = dtype.type
    # A tensor holds all its items in 16 bits, wherever they came from.
    is_data = items.ndim > 0 and current_run.get().precision.is_16_bit
    if dtype.kind == "c":
        is_ready = all(type(item) is Complex and item.type is wanted for item in items.flat)
    else:
        is_ready = all(type(item) is Real and item.kind.type is wanted for item in items.flat)
    if not is_ready or (is_data and not all(item.real.kind.is_data for item in items.flat)):
        items = each(lambda item: as_real(item, wanted, is_data), items)
    return RealArray(items, dtype)


def as_array(value: Any, dtype: Any = None) -> Any:
    """Do what `np.asarray` does. A float array comes out as a RealArray."""
    if isinstance(value, RealArray):
        if dtype is None or value.dtype == dtype:
            return value
        return like(np.empty(0, dtype), value.items)
    if type(value) is Real and (dtype is None or np.dtype(dtype).kind == "f"):
        return like(np.empty(0, dtype or value.kind.type), boxed(value))
    if isinstance(value, np.ndarray) and dtype is None and value.dtype.kind not in "fc":
        return value
    plain = np.asarray(shadow(value), dtype)
    if plain.dtype.kind not in "fc" and not holds_reals(value):
        is_cast = isinstance(value, np.ndarray | np.integer) and value.dtype.kind in "iu"
        if is_cast and plain.dtype.kind in "iu" and np.any(plain != value):
            refuse_overflow(plain.dtype)
        return plain
    items = np.array(unwrapped(value), object)
    if plain.dtype == object:  # If it is ragged, its items are arrays in their turn.
        for place in np.ndindex(*plain.shape):
            if isinstance(items[place], np.ndarray | list | tuple | dict):
                items[place] = reduce(operator.getitem, place, value)
    return like(plain, items)


def like(plain: Any, exact: Any) -> Any:
    """Give an exact result the types and dtypes of the plain one."""
    if isinstance(plain, list | tuple):
        parts = [like(*pair) for pair in zip(plain, exact, strict=True)]
        return type(plain)(*parts) if hasattr(plain, "_fields") else type(plain)(parts)
    if isinstance(exact, RealArray):
        exact = exact.items
    if isinstance(plain, float | complex | np.inexact):
        return as_real(boxed(exact).item(), type(plain))
    if isinstance(plain, np.generic):
        return like(np.asarray(plain), boxed(exact))[()]
    if not isinstance(plain, np.ndarray):
        return exact
    items = boxed(exact)
    if plain.dtype.kind in "fc":
        return as_reals(items.astype(object, copy=False), plain.dtype)
    if items.dtype == object and plain.dtype.kind in "US":
        return each(str, items).astype(plain.dtype if plain.size else "U32")
    if items.dtype == object and plain.dtype == object:
        return each(lambda item: item.as_python() if type(item) is Real else item, items)
    try:
        return items.astype(plain.dtype, copy=False)
    except (OverflowError, ValueError):
        current_run.get().refuse(f"a float that {plain.dtype} cannot hold is cast to it.")


def refuse_overflow(dtype: DType) -> NoReturn:
    current_run.get().refuse(
        f"an integer overflows {dtype}, and NumPy wraps it around. Use floats or Python's ints."
    )


def shadow(value: Any) -> Any:
    """Put nearby floats in place of Reals, to learn a result's shape, dtype or error from NumPy."""
    if type(value) is Real:
        return value.kind.type(value.estimate())
    if isinstance(value, RealArray):
        return value.estimate()
    if type(value) is Complex:
        return value.type(value.estimate())
    if isinstance(value, np.ndarray) and holds_reals(value):
        return each(shadow, value)
    return _inside(shadow, value)


def unwrapped(value: Any) -> Any:
    """Put object arrays in place of RealArrays."""
    return value.items if isinstance(value, RealArray) else _inside(unwrapped, value)


def _inside(change: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, _SEQUENCES):
        return (tuple if isinstance(value, tuple) else list)(map(change, value))
    return {key: change(item) for key, item in value.items()} if type(value) is dict else value


def holds_reals(value: Any) -> bool:
    if isinstance(value, _SEQUENCES):
        return any(map(holds_reals, value))
    if isinstance(value, np.ndarray):
        return value.dtype == object and any(map(holds_reals, value.flat))
    return holds_reals([*value.values()]) if type(value) is dict else isinstance(value, _EXACT)


def holds_floats(value: Any, depth: int = 6) -> bool:
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind in "fc"
    if isinstance(value, list | tuple | dict):
        items = value.items() if isinstance(value, dict) else value
        return depth > 0 and any(holds_floats(item, depth - 1) for item in islice(items, 64))
    return isinstance(value, float | complex)


def as_floats(value: Any) -> RealArray:
    """Make a float array, of float64 unless it is one already."""
    array = as_array(value)
    if array.dtype.kind == "c":
        current_run.get().refuse_callee(" on complex numbers")
    return array if isinstance(array, RealArray) else as_array(array, float)


def real_line(array: Any) -> Any:
    """Give what an array is ordered by. From NumPy 2.5 even real eigenvalues come as complex."""
    if array.dtype.kind != "c":
        return array
    if any(z.imag for z in array.items.flat):
        current_run.get().refuse_callee(" on complex numbers")
    return array.real


def scalar_or_array(array: Any) -> Any:
    return array if array.ndim else array[()]
