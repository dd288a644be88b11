"""NumPy's ufuncs. NumPy picks the dtypes, and an exact function of scalars gives the values."""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from exactref.arithmetic import functions as fn
from exactref.arithmetic import many, steps
from exactref.arithmetic.complexes import Complex
from exactref.arithmetic.operations import Function
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import current_run, exactly
from exactref.reference.arrays import (
    as_array,
    as_reals,
    each,
    holds_floats,
    holds_reals,
    scalar_or_array,
    unwrapped,
)
from exactref.reference.real_array import DType, RealArray
from exactref.reference.table import scalars
from exactref.reference.table.integers import whole_numbers
from exactref.reference.table.registry import given
from exactref.reference.table.whole_arrays import ARITHMETIC, on_blocks


def _skipping_nan(largest: bool, x: Real, y: Real) -> Real:
    return y if x.is_nan else x if y.is_nan else many.extreme([x, y], largest)


# fmt: off
ON_SCALARS: dict[Any, Callable[..., Any]] = {
    np.add: operator.add, np.subtract: operator.sub, np.multiply: operator.mul,
    np.divide: operator.truediv, np.floor_divide: operator.floordiv, np.remainder: operator.mod,
    np.divmod: divmod, np.power: operator.pow, np.float_power: operator.pow,
    np.negative: operator.neg, np.positive: operator.pos, np.conjugate: operator.pos,
    np.absolute: abs, np.fabs: abs, np.square: lambda x: x * x, np.reciprocal: lambda x: 1 / x,
    np.less: operator.lt, np.less_equal: operator.le, np.equal: operator.eq,
    np.greater: operator.gt, np.greater_equal: operator.ge, np.not_equal: operator.ne,
    np.logical_and: lambda x, y: bool(x and y), np.logical_or: lambda x, y: bool(x or y),
    np.logical_xor: lambda x, y: bool(x) != bool(y), np.logical_not: operator.not_,
    np.maximum: lambda x, y: many.extreme([x, y], True), np.fmax: partial(_skipping_nan, True),
    np.minimum: lambda x, y: many.extreme([x, y], False), np.fmin: partial(_skipping_nan, False),
    np.floor: scalars.whole_valued(math.floor), np.ceil: scalars.whole_valued(math.ceil),
    np.trunc: scalars.whole_valued(math.trunc), np.rint: scalars.whole_valued(steps.nearest_whole),
    np.modf: scalars.fraction_and_whole, np.frexp: scalars.mantissa_and_exponent,
    np.sign: scalars.sign, np.copysign: scalars.copysign,
    np.signbit: lambda x: x.run.shown_sign(x) < 0,
    np.heaviside: scalars.heaviside, np.fmod: scalars.fmod, np.hypot: scalars.hypot,
    np.arctan2: scalars.arctan2, np.logaddexp: scalars.log_add_exp,
    np.ldexp: scalars.times_power_of_two, np.spacing: scalars.spacing,
    np.logaddexp2: scalars.log_add_exp2,
    np.degrees: scalars.degrees, np.rad2deg: scalars.degrees,
    np.radians: scalars.radians, np.deg2rad: scalars.radians,
    np.isnan: lambda x: x.is_nan, np.isinf: scalars.is_infinite, np.isfinite: lambda x: x.is_finite,
}
# fmt: on
ON_SCALARS |= {
    function.plain: partial(fn.apply, function)
    for function in vars(fn).values()
    if isinstance(function, Function) and isinstance(function.plain, np.ufunc)
}
OF_SCIPY: dict[str, Callable[..., Any]] = {}  # By name.
_AS_WRITTEN: Any = (np.add, np.subtract, np.multiply, np.divide, np.power, np.negative, np.positive)
_AS_WRITTEN += (np.absolute, np.square, np.reciprocal, np.equal, np.not_equal)
_AS_WRITTEN += (np.less, np.less_equal, np.greater, np.greater_equal)
ON_COMPLEX = {ufunc: ON_SCALARS[ufunc] for ufunc in _AS_WRITTEN}


def call_ufunc(
    ufunc: np.ufunc, *args: Any, out: Any = None, where: Any = True, **options: Any
) -> Any:
    run = current_run.get()
    is_simple = where is True and not options and len(args) == ufunc.nin
    is_simple &= out is None or type(out) is RealArray
    if is_simple and (result := on_blocks(run, ufunc, args)) is not None:
        return result if out is None else _stored(result, out, True)
    where = given({"where": where}).get("where", True)
    if out is ...:
        return as_array(call_ufunc(ufunc, *args, where=where, **options))
    out = args[ufunc.nin] if len(args) > ufunc.nin else out[0] if type(out) is tuple else out
    operands = [
        x if isinstance(x, Real | Complex | int) else as_array(x) for x in args[: ufunc.nin]
    ]
    dtypes = [_dtype(x) for x in operands]
    options |= {} if where is True else {"where": where}  # np.matmul takes none.
    is_of_objects = ufunc.__name__.endswith("(vectorized)")  # From frompyfunc.
    if is_of_objects or any(isinstance(x, np.dtype) and x.kind in "OUSMm" for x in dtypes):
        return _natively(ufunc, operands, out=out, **options)
    target = None if out is None else out.dtype
    loop = _loop(ufunc, tuple(dtypes), target, options.get("dtype"), options.get("casting"))
    if not (any(dtype.kind in "fc" for dtype in loop) or holds_reals(operands)):
        if isinstance(out, RealArray):
            return _stored(whole_numbers(ufunc, *operands), out, where)
        options |= {} if out is None else {"out": out}  # np.divmod takes no None.
        return whole_numbers(ufunc, *operands, **options)
    if options.keys() - {"casting", "dtype", "subok", "where"}:
        run.refuse_callee(" with these arguments")
    if ufunc is np.matmul:
        product = exactly(np.linalg.matmul, *operands)
        return product if out is None else _stored(product, out, True)
    on_scalars = ON_SCALARS.get(ufunc) or OF_SCIPY.get(ufunc.__name__)
    if loop[0].kind == "c":
        on_scalars = ON_COMPLEX.get(ufunc) or run.refuse_callee(" on complex numbers")
    if not on_scalars or (out is not None and ufunc.nout > 1):
        run.refuse_callee()
    if ufunc in ARITHMETIC and loop[0].kind == "f":  # The same as the operator, by a shorter way.
        on_scalars = partial(run.binary, ARITHMETIC[ufunc])
    arrays = [unwrapped(as_array(*pair)) for pair in zip(operands, loop, strict=False)]
    if where is not True:
        if out is None:
            shape = np.broadcast_shapes(np.shape(where), *(x.shape for x in arrays))
            out = as_array(np.full(shape, run.flips_choices), loop[-1])
            if not np.all(where):
                run.outside_model("what a ufunc with where= and no out= leaves in memory")
        mask, *arrays = np.broadcast_arrays(np.broadcast_to(where, out.shape), *arrays)
        out[mask] = _result(each(on_scalars, *(x[mask] for x in arrays)), loop[-1])
        return out
    items = each(on_scalars, *arrays)
    if ufunc.nout > 1:
        return tuple(_result(each(operator.itemgetter(i), items), loop[i - 2]) for i in (0, 1))
    return _result(items, loop[-1]) if out is None else _stored(_result(items, loop[-1]), out, True)


def _result(items: Any, dtype: DType) -> Any:
    return scalar_or_array(as_reals(items, dtype) if dtype.kind in "fc" else items.astype(dtype))


def _stored(result: Any, out: Any, where: Any) -> Any:
    if np.broadcast_shapes(getattr(result, "shape", ()), out.shape) != out.shape:
        raise ValueError(f"non-broadcastable output operand with shape {out.shape}")
    if where is not True:
        result = exactly(np.where, where, result, out)
    if type(out) is type(result) is RealArray:
        out.assign(result)
    else:
        out[...] = result
    return out


def _dtype(x: Any) -> Any:
    """Python's own numbers are weak: they take on the dtype of the array beside them."""
    kind = x.kind.type if type(x) is Real else x.type if type(x) is Complex else type(x)
    if kind in (int, float, complex):
        return kind
    return x.dtype if isinstance(x, RealArray | np.ndarray) else np.dtype(kind)


def _loop(
    ufunc: np.ufunc, given: tuple[Any, ...], out: Any, dtype: Any, casting: Any
) -> tuple[DType, ...]:
    if not any(isinstance(kind, np.dtype) for kind in given):
        given = tuple(map(np.dtype, given))
    signature = (None,) * ufunc.nin + (dtype and np.dtype(dtype),) * ufunc.nout
    options = {"signature": signature, "casting": casting or "same_kind"}
    return ufunc.resolve_dtypes(given + (out,) * ufunc.nout, **options)  # type: ignore[arg-type]


def _natively(ufunc: np.ufunc, operands: list[Any], **options: Any) -> Any:
    """On objects NumPy calls their own operators, but divides plain ints in floats."""
    operands = [as_array(x, object) if holds_reals(x) else x for x in operands]
    if ufunc is np.divide:
        ufunc = np.frompyfunc(current_run.get().exact_version(operator.truediv), 2, 1)
    result = ufunc(*operands, **options)
    if holds_floats(np.asarray(result, object).ravel().tolist()):
        current_run.get().refuse_callee(" on an array of objects")
    return result
