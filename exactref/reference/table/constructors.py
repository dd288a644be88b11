"""NumPy's ways to make arrays, convert them, and ask what they are."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from exactref.arithmetic.real import Real
from exactref.arithmetic.run import current_run
from exactref.reference.arrays import (
    as_array,
    as_floats,
    each,
    holds_reals,
    like,
    scalar_or_array,
    shadow,
    unwrapped,
)
from exactref.reference.real_array import RealArray
from exactref.reference.table.registry import exact


@exact(np.array)
def array(
    object: Any, dtype: Any = None, *, copy: Any = True, ndmin: int = 0, **layout: Any
) -> Any:
    made, order = as_array(object, dtype), (layout.get("order") or "K").upper()
    if copy in (True, np._CopyMode.ALWAYS) or (order in "CF" and not made.flags[order]):
        made = made.copy(order)
    return made.reshape((1,) * (ndmin - made.ndim) + made.shape) if ndmin > made.ndim else made


@exact(np.asarray, np.asanyarray, np.asarray_chkfinite)
def _asarray(a: Any, dtype: Any = None, order: Any = None, *, copy: Any = None) -> Any:
    return array(a, dtype, copy=copy, order=order)


exact(np.ascontiguousarray)(lambda a, dtype=None: array(a, dtype, copy=None, ndmin=1, order="C"))
exact(np.asfortranarray)(lambda a, dtype=None: array(a, dtype, copy=None, ndmin=1, order="F"))


@exact(np.copy)
def _copy(a: Any, order: Any = None, subok: bool = False) -> Any:
    return array(a, order=order)


@exact(np.astype)
def _astype(
    x: Any, dtype: Any, order: Any = None, *, copy: bool = True, casting: str = "unsafe"
) -> Any:
    made = array(x, dtype, copy=copy, order=order)
    return made[()] if isinstance(x, np.generic | Real) else made


@exact(np.fromiter)
def _fromiter(iter: Iterable[Any], dtype: Any, count: int = -1) -> Any:
    return as_array([*iter][: None if count < 0 else count], dtype)


for _type in {*np.sctypeDict.values()}:
    if np.dtype(_type).kind in "biufc":
        exact(_type)(lambda x=0, /, _type=_type: scalar_or_array(as_array(x, _type)))


def _of_whole_numbers(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    plain = function(*shadow(args), **shadow(kwargs))
    return like(plain, plain.real.astype(int)) if plain.dtype.kind in "fc" else plain


_function: Any
for _function in (np.zeros, np.ones, np.eye, np.identity, np.tri, np.zeros_like, np.ones_like):
    exact(_function)(partial(_of_whole_numbers, _function))


def _empty(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    made = _of_whole_numbers(function, *args, **kwargs)
    return np.empty_like(made) if made.dtype == object else made  # Those are None.


exact(np.empty, np.ndarray)(partial(_empty, np.zeros))
exact(np.empty_like)(partial(_empty, np.zeros_like))


@exact(np.full)
def _full(shape: Any, fill_value: Any, dtype: Any = None, order: Any = None) -> Any:
    filling = as_array(fill_value, dtype)
    return like(np.empty(0, filling.dtype), np.broadcast_to(unwrapped(filling), shape).copy(order))


@exact(np.full_like)
def _full_like(a: Any, fill_value: Any, dtype: Any = None, *, shape: Any = None) -> Any:
    made = _of_whole_numbers(np.zeros_like, a, dtype, shape=shape)
    made[...] = _full(made.shape, fill_value, made.dtype)
    return made


@exact(np.arange)
def _arange(start: Any = None, stop: Any = None, step: Any = None, dtype: Any = None) -> Any:
    start, stop = (0, start) if stop is None else (0 if start is None else start, stop)
    step = 1 if step is None else step
    if not holds_reals([start, stop, step]):
        return as_array(np.arange(start, stop, step), dtype)
    if dtype is not None and np.dtype(dtype).kind != "f":
        current_run.get().refuse_callee(" from floats to ints")
    start, stop, step = (as_array(x, float)[()] for x in (start, stop, step))
    stride = start + step - start  # NumPy steps by this, so it has the rounding of `start`.
    span = stop - start
    length = math.ceil(span / step)
    return as_array(start + np.arange(max(length, 0)) * as_floats(stride), dtype)


@exact(np.linspace)
def linspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: Any = None,
    axis: int = 0,
) -> Any:
    plain = np.linspace(shadow(start), shadow(stop), num, endpoint)
    start, stop = as_array(start, plain.dtype), as_array(stop, plain.dtype)
    step = (stop - start) / max(num - endpoint, 1)
    points = like(plain, start + np.arange(num).reshape(-1, *[1] * (plain.ndim - 1)) * step)
    points[:1] = start
    if endpoint and num > 1:
        points[-1] = stop
    if dtype is not None:
        points = as_array(points if np.dtype(dtype).kind == "f" else np.floor(points), dtype)
    points = like(np.empty(0, points.dtype), np.moveaxis(unwrapped(points), 0, axis))
    return (points, step) if retstep else points


@exact(np.vectorize)
def _vectorize(pyfunc: Any = None, otypes: Any = None) -> Callable[..., Any]:
    if pyfunc is None:
        return partial(_vectorize, otypes=otypes)
    function = current_run.get().exact_version(pyfunc)

    def on_arrays(*args: Any, **kwargs: Any) -> Any:
        def on_items(*items: Any) -> Any:
            return function(
                *items[: len(args)], **dict(zip(kwargs, items[len(args) :], strict=True))
            )

        items = each(on_items, *(as_array(x, object) for x in (*args, *kwargs.values())))
        # As in NumPy, the first result sets the dtype of all, even if it is an int.
        return as_array(items, otypes[0] if otypes else as_array(items.flat[0]).dtype.char)

    return on_arrays


@exact("numpy._core._multiarray_umath._array_converter")
def _converter(*values: Any) -> "_Converter":
    return _Converter(values)


class _Converter:
    """How NumPy's own Python code takes in its arguments."""

    def __init__(self, values: tuple[Any, ...]) -> None:
        self._values = values
        self.scalar_input = tuple(np.isscalar(shadow(value)) for value in values)

    def __getitem__(self, place: int) -> Any:
        return as_array(self._values[place])

    def as_arrays(self, **_: Any) -> list[Any]:
        return [x if type(shadow(x)) in (int, float) else as_array(x) for x in self._values]

    def result_type(self, extra_dtype: Any = None, ensure_inexact: bool = False) -> Any:
        extra = [extra_dtype] * (extra_dtype is not None) + [0.0] * ensure_inexact
        return np.result_type(*shadow(self.as_arrays()), *extra)

    def wrap(self, array: Any, to_scalar: Any = None) -> Any:
        return scalar_or_array(array) if to_scalar or all(self.scalar_input) else array


def _on_shadows(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    return function(*map(_blank, args), **kwargs)


def _blank(value: Any) -> Any:
    return np.empty(value.shape, value.dtype) if isinstance(value, RealArray) else shadow(value)


for _function in (
    *(np.shape, np.ndim, np.size, np.isscalar, np.iterable, np.result_type, np.can_cast, np.finfo),
    *(np.iscomplexobj, np.isrealobj, np.common_type, np.min_scalar_type),
    *(np.diag_indices_from, np.tril_indices_from, np.triu_indices_from),
):
    exact(_function)(partial(_on_shadows, _function))
