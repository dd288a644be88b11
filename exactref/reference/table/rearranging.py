"""NumPy functions that work on object arrays as they are: they move items, or use operators."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from exactref.arithmetic.run import current_run
from exactref.reference.arrays import as_array, holds_reals, like, shadow, unwrapped
from exactref.reference.real_array import RealArray
from exactref.reference.table.integers import whole_numbers
from exactref.reference.table.python import runtime
from exactref.reference.table.registry import exact

_MOVING = """append array_split atleast_1d atleast_2d atleast_3d block broadcast_arrays broadcast_to
choose column_stack compress concatenate delete diag diagflat diagonal dsplit dstack expand_dims
extract flip fliplr flipud hsplit hstack insert matrix_transpose meshgrid moveaxis ravel repeat
reshape resize roll rollaxis rot90 select split squeeze stack swapaxes take take_along_axis tile
transpose tril triu unstack vsplit vstack where nonzero argwhere flatnonzero count_nonzero
shares_memory may_share_memory
lib.stride_tricks.sliding_window_view linalg.matrix_transpose linalg.diagonal"""
_COMPUTING = """convolve correlate cross cumprod cumsum diff ediff1d einsum inner kron outer trace
vander vdot linalg.outer linalg.trace"""


def on_objects(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Run on nearby floats for the errors and the dtypes, then on the Reals for the values."""
    plain = function(*shadow(args), **shadow(kwargs))
    if not holds_reals([args, kwargs]) and not _is_float(plain):
        return plain
    kwargs.pop("dtype", None)
    result = function(*unwrapped(args), **unwrapped(kwargs))
    if type(result) is np.ndarray and _is_float(result) and np.all(result % 1 == 0):
        result = result.astype(int)  # Ints that were joined to an empty list.
    return like(plain, result)


def _is_float(value: Any) -> bool:
    return getattr(value, "dtype", np.dtype(int)).kind == "f"


def _computing(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    if function in (np.cumsum, np.cumprod) and len(args) == 3:
        kwargs["dtype"], args = args[-1], args[:2]
    if kwargs.get("dtype") is not None:
        args = tuple(as_array(x, kwargs["dtype"]) if holds_reals(x) else x for x in args)
    if holds_reals([args, kwargs]) or _is_float(function(*args, **kwargs)):
        return on_objects(function, *args, **kwargs)
    return whole_numbers(function, *args, **kwargs)


for _names, _version in ((_MOVING, on_objects), (_COMPUTING, _computing)):
    for _name in _names.split():
        _function: Any = np
        for _part in _name.split("."):
            _function = getattr(_function, _part, None)
        if _function:  # Not every release has every function.
            exact(_function)(partial(_version, _function))


@exact(np.pad)
def _pad(array: Any, pad_width: Any, mode: str = "constant", **options: Any) -> Any:
    if (
        mode not in ("constant", "edge", "reflect", "symmetric", "wrap")
        or "reflect_type" in options
    ):
        source = runtime().twins.function(np.pad._implementation)  # type: ignore[attr-defined]
        return source(array, pad_width, mode, **options)
    return on_objects(np.pad, array, pad_width, mode, **options)


def _iterating(kind: type, *arrays: Any) -> Any:
    return kind(*(unwrapped(as_array(array)) for array in arrays))


for _function in (np.broadcast, np.ndenumerate):
    exact(_function)(partial(_iterating, _function))


@exact(np.nditer)
def _nditer(op: Any, flags: Any = (), *args: Any, **kwargs: Any) -> Any:
    return np.nditer(unwrapped(op), [*flags, "refs_ok"], *args, **kwargs)


@exact(np.lib.stride_tricks.as_strided)
def _as_strided(x: Any, shape: Any, strides: Any, writeable: bool = True) -> Any:
    """A stray view of objects would crash Python."""
    x, steps = as_array(x), np.divmod(strides, as_array(x).itemsize)
    places = np.tensordot(steps[0], np.indices(shape), 1)
    if steps[1].any() or not x.flags.c_contiguous or np.any((places < 0) | (places >= x.size)):
        current_run.get().refuse_callee(" unless it stays inside one contiguous array")
    items = unwrapped(x)
    strides = steps[0] * items.itemsize
    return like(shadow(x), np.lib.stride_tricks.as_strided(items, shape, strides, False, writeable))


def _writing(function: Callable[..., None], names: str, /, *args: Any, **kwargs: Any) -> None:
    """Of the first parameters, by `names`, the first is an array and the last is stored in it."""
    args += tuple(kwargs.pop(name) for name in names.split()[len(args) :] if name in kwargs)
    values, last = [*args], len(names.split()) - 1
    values[last] = as_array(values[last], values[0].dtype)
    function(*(x.items if isinstance(x, RealArray) else x for x in values), **kwargs)


for _function, _names in (
    *((np.fill_diagonal, "a val"), (np.copyto, "dst src"), (np.put, "a ind v")),
    *((np.put_along_axis, "arr indices values"), (np.putmask, "a mask values")),
    (np.place, "arr mask vals"),
):
    exact(_function)(partial(_writing, _function, _names))
