"""Rounding, clipping and closeness: item by item, like ufuncs, but with options."""

import operator
from functools import partial
from typing import Any

import numpy as np

from exactref.arithmetic import steps
from exactref.arithmetic.complexes import Complex
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import current_run, exactly
from exactref.reference.arrays import (
    as_array,
    as_floats,
    each,
    holds_reals,
    parsed,
    scalar_or_array,
    shadow,
    unwrapped,
)
from exactref.reference.real_array import RealArray
from exactref.reference.table.constructors import array
from exactref.reference.table.reductions import numbers_of
from exactref.reference.table.registry import exact


@exact(np.round, np.around)
def _round(a: Any, decimals: int = 0) -> Any:
    a = numbers_of(a)
    a = as_array(a, np.float16) if a.dtype == bool else a
    if not isinstance(a, RealArray):
        return scalar_or_array(np.round(a, decimals))
    if a.dtype.kind == "c":
        parts = (as_array(_round(part, decimals)).items for part in (a.real, a.imag))
        return scalar_or_array(RealArray(each(Complex, *parts), a.dtype))
    items = each(partial(steps.rounded, decimals=operator.index(decimals)), a.items)
    return scalar_or_array(RealArray(items, a.dtype))


@exact(np.clip)
def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    a = exactly(np.array, a)
    if not holds_reals([a, low, high]):
        return np.clip(a, low, high)
    a = a if low is None else exactly(np.maximum, a, low)
    return a if high is None else exactly(np.minimum, a, high)


@exact(np.isclose)
def _isclose(a: Any, b: Any, rtol: Any = None, atol: Any = None, equal_nan: bool = False) -> Any:
    def close(x: Any, y: Any, relative: Real, absolute: Real) -> bool:
        if Complex in (type(x), type(y)) or (x.is_finite and y.is_finite):
            return bool(abs(x - y) <= absolute + relative * abs(y))
        return bool(x == y) or (equal_nan and x.is_nan and y.is_nan)

    rtol, atol = parsed("1e-5") if rtol is None else rtol, parsed("1e-8") if atol is None else atol
    arrays = (
        as_array(x) if np.iscomplexobj(shadow(x)) else as_floats(x) for x in (a, b, rtol, atol)
    )
    return scalar_or_array(each(close, *map(unwrapped, arrays)).astype(bool))


@exact(np.allclose)
def _allclose(*args: Any, **kwargs: Any) -> bool:
    return bool(np.all(_isclose(*args, **kwargs)))


@exact(np.nan_to_num)
def _nan_to_num(
    x: Any, copy: bool = True, nan: Any = 0, posinf: Any = None, neginf: Any = None
) -> Any:
    x = array(x, copy=copy)
    if isinstance(x, RealArray):
        near, largest = shadow(x), np.finfo(x.dtype).max
        for places, value, limit in ((near > 0, posinf, largest), (near < 0, neginf, -largest)):
            if (places := places & np.isinf(x)).any():
                x[places] = current_run.get().binary_value(limit) if value is None else value
        x[np.isnan(near)] = nan
    return scalar_or_array(x)


@exact("numpy.lib._function_base_impl._unwrap")
def _compiled_unwrap(*args: Any, **kwargs: Any) -> Any:
    raise TypeError  # Where `unwrap` has a compiled loop, this makes it take its Python one.
