"""The methods of ufuncs: `outer`, `reduce`, `accumulate`, `reduceat` and `at`."""

from typing import Any

import numpy as np

from exactref.arithmetic.run import current_run, exactly
from exactref.reference.arrays import (
    as_array,
    holds_floats,
    holds_reals,
    like,
    refuse_overflow,
    shadow,
)
from exactref.reference.real_array import RealArray
from exactref.reference.table.integers import MAY_WRAP, whole_numbers
from exactref.reference.table.registry import given
from exactref.reference.table.ufuncs import ON_SCALARS, call_ufunc

_REDUCTIONS: dict[Any, Any] = {np.add: np.sum, np.maximum: np.max, np.minimum: np.min}
_REDUCTIONS |= {np.logical_and: np.all, np.logical_or: np.any}


def ufunc_method(ufunc: np.ufunc, name: str, /, *args: Any, **options: Any) -> Any:
    run = current_run.get()
    options = {k: value for k, value in given(options).items() if value is not None or k == "axis"}
    if name == "outer":
        a, b = map(as_array, args)
        return call_ufunc(ufunc, a.reshape(a.shape + (1,) * b.ndim), b, **options)
    if name == "at":
        return _at(ufunc, *args)
    if name == "reduce" and ufunc in _REDUCTIONS:
        axis = args[1] if len(args) > 1 else options.pop("axis", 0)
        return exactly(_REDUCTIONS[ufunc], args[0], axis, *args[2:], **options)
    method = getattr(ufunc, name)
    if holds_reals(options.get("out")):
        run.refuse_callee(" with these arguments")
    plain = method(*shadow(args), **shadow(options))
    if not (holds_reals(args) or holds_floats(plain)):
        return whole_numbers(method, *args, **options) if ufunc in MAY_WRAP else plain
    if ufunc not in ON_SCALARS or options.keys() - {"axis", "keepdims"} or not holds_floats(plain):
        run.refuse_callee()
    on_items = getattr(np.frompyfunc(ON_SCALARS[ufunc], ufunc.nin, 1, identity=None), name)
    return like(plain, on_items(as_array(args[0], plain.dtype).items, *args[1:], **options))


def _at(ufunc: np.ufunc, target: Any, places: Any, *values: Any) -> None:
    if isinstance(target, RealArray) and ufunc in ON_SCALARS:
        on_items = np.frompyfunc(ON_SCALARS[ufunc], ufunc.nin, 1)
        on_items.at(target.items, places, *(as_array(x, target.dtype).items for x in values))
        return
    if holds_reals([target, values]):
        current_run.get().refuse_callee()
    wide = target.astype(object)
    ufunc.at(target, places, *values)
    if ufunc in MAY_WRAP and target.dtype.kind in "iu":
        ufunc.at(wide, places, *(np.asarray(x, object) for x in values))
        if np.any(wide != target):
            refuse_overflow(target.dtype)
