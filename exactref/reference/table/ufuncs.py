"""NumPy's ufuncs. NumPy picks the dtypes, and an exact function of scalars gives the values."""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

import numpy as np

from exactref.arithmetic import functions as fn
from exactref.arithmetic import many, steps
from exactref.arithmetic.operations import ADD, DIVIDE, MULTIPLY, SUBTRACT, Function
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import current_run
from exactref.reference.arrays import (
    DType,
    RealArray,
    as_array,
    as_reals,
    each,
    holds_reals,
    like,
    scalar_or_array,
    shadow,
    unwrapped,
)
from exactref.reference.table import scalars
from exactref.reference.table.registry import given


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
    np.modf: lambda x: (x - int(x), x.run.constant(int(x), x.kind)),
    np.sign: scalars.sign, np.copysign: scalars.copysign, np.signbit: lambda x: x < 0,
    np.heaviside: scalars.heaviside, np.fmod: scalars.fmod, np.hypot: scalars.hypot,
    np.arctan2: scalars.arctan2, np.logaddexp: scalars.log_add_exp,
    np.ldexp: scalars.times_power_of_two,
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
_MAY_WRAP = {np.add, np.subtract, np.multiply, np.power, np.square, np.left_shift, np.lcm}
_MAY_WRAP |= {np.negative, np.absolute, np.matmul}
_ARITHMETIC = {np.add: ADD, np.subtract: SUBTRACT, np.multiply: MULTIPLY, np.divide: DIVIDE}
_REDUCTIONS = {np.add: np.sum, np.maximum: np.max, np.minimum: np.min}


def call_ufunc(
    ufunc: np.ufunc, *args: Any, out: Any = None, where: Any = True, **options: Any
) -> Any:
    run = current_run.get()
    where = given({"where": where}).get("where", True)
    if out is ...:
        return as_array(call_ufunc(ufunc, *args, where=where, **options))
    out = args[ufunc.nin] if len(args) > ufunc.nin else out[0] if type(out) is tuple else out
    operands = [x if isinstance(x, Real | int) else as_array(x) for x in args[: ufunc.nin]]
    dtypes = [_dtype(x) for x in operands]
    if any(isinstance(dtype, np.dtype) and dtype.kind in "OUSMm" for dtype in dtypes):
        return _natively(ufunc, operands, out=out, where=where, **options)
    target = None if out is None else out.dtype
    loop = _loop(ufunc, tuple(dtypes), target, options.get("dtype"), options.get("casting"))
    if not (any(dtype.kind == "f" for dtype in loop) or holds_reals(operands)):
        if isinstance(out, RealArray):
            return _stored(whole_numbers(ufunc, *operands), out, where)
        options |= {} if where is True else {"where": where}  # np.matmul takes none.
        return whole_numbers(ufunc, *operands, out=out, **options)
    if ufunc is np.matmul:
        product = run.exact_version(np.linalg.matmul)(*operands)
        return product if out is None else _stored(product, out, True)
    on_scalars = ON_SCALARS.get(ufunc) or OF_SCIPY.get(ufunc.__name__)
    if not on_scalars or (out is not None and ufunc.nout > 1):
        run.refuse_callee()
    if ufunc in _ARITHMETIC:  # The same as the operator, by a shorter way.
        on_scalars = partial(run.binary, _ARITHMETIC[ufunc])
    arrays = [unwrapped(as_array(*pair)) for pair in zip(operands, loop, strict=False)]
    if where is not True:
        if out is None:
            run.refuse_callee(" with where= and no out=")
        mask, *arrays = np.broadcast_arrays(np.broadcast_to(where, out.shape), *arrays)
        out[mask] = _result(each(on_scalars, *(x[mask] for x in arrays)), loop[-1])
        return out
    items = each(on_scalars, *arrays)
    if ufunc.nout > 1:
        return tuple(_result(each(operator.itemgetter(i), items), loop[-1]) for i in (0, 1))
    return _result(items, loop[-1]) if out is None else _stored(_result(items, loop[-1]), out, True)


def _result(items: Any, dtype: DType) -> Any:
    return scalar_or_array(as_reals(items, dtype) if dtype.kind == "f" else items.astype(dtype))


def _stored(result: Any, out: Any, where: Any) -> Any:
    if np.broadcast_shapes(np.shape(unwrapped(result)), out.shape) != out.shape:
        raise ValueError(f"non-broadcastable output operand with shape {out.shape}")
    out[...] = (
        result if where is True else current_run.get().exact_version(np.where)(where, result, out)
    )
    return out


def _dtype(x: Any) -> Any:
    """Python's own numbers are weak: they take on the dtype of the array beside them."""
    kind = x.kind.type if type(x) is Real else type(x)
    if kind in (int, float):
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
        operands[1] = each(lambda x: current_run.get().lift(x), as_array(operands[1], object))
    return ufunc(*operands, **options)


def whole_numbers(function: Callable[..., Any], *args: Any, **options: Any) -> Any:
    """Call NumPy on ints, and refuse a result that has wrapped around."""
    may_wrap = not isinstance(function, np.ufunc) or function in _MAY_WRAP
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


def _as_doubles(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.integer | list) and np.asarray(value).dtype.kind in "iub":
        return np.asarray(value, float)
    return value


def refuse_overflow(dtype: DType) -> NoReturn:
    current_run.get().refuse(
        f"an integer overflows {dtype}, and NumPy wraps it around. Use floats or Python's ints."
    )


def ufunc_method(ufunc: np.ufunc, name: str, *args: Any, **options: Any) -> Any:
    run = current_run.get()
    options = {
        key: value for key, value in given(options).items() if value is not None or key == "axis"
    }
    if name == "outer":
        a, b = map(as_array, args)
        return call_ufunc(ufunc, a.reshape(a.shape + (1,) * b.ndim), b, **options)
    if not holds_reals(args) and ufunc is not np.divide:
        method = getattr(ufunc, name)
        is_checked = ufunc in _MAY_WRAP and name in ("reduce", "accumulate")
        return whole_numbers(method, *args, **options) if is_checked else method(*args, **options)
    if name == "reduce" and ufunc in _REDUCTIONS:
        axis = args[1] if len(args) > 1 else options.pop("axis", 0)
        return run.exact_version(_REDUCTIONS[ufunc])(args[0], axis, **options)
    if ufunc not in ON_SCALARS or options.keys() - {"axis", "keepdims"}:
        run.refuse_callee()
    plain = getattr(ufunc, name)(*shadow(args), **options)
    on_items = getattr(np.frompyfunc(ON_SCALARS[ufunc], ufunc.nin, 1, identity=None), name)
    if name != "at":
        return like(plain, on_items(as_array(args[0], plain.dtype).items, *args[1:], **options))
    if not isinstance(args[0], RealArray):
        run.refuse_callee()
    return on_items(args[0].items, args[1], *(as_array(x, args[0].dtype).items for x in args[2:]))
