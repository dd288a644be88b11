"""The `math` module."""

import math
import operator
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial, reduce
from typing import Any

from flint import fmpq

from exactref.arithmetic import functions as fn
from exactref.arithmetic import many
from exactref.arithmetic.operations import Function
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import current_run
from exactref.reference.table import scalars
from exactref.reference.table.python import add_up, runtime, to_float
from exactref.reference.table.registry import exact

_OF_ONE = "sqrt cbrt exp exp2 expm1 log1p sin cos tan asin acos atan sinh cosh tanh"
_OF_ONE += " asinh acosh atanh erf erfc"


def _real(value: Any) -> Real:
    if isinstance(value, str):
        raise TypeError("must be real number, not str")
    return to_float(value)


def _strict(function: Callable[..., Any]) -> Callable[..., Any]:
    """Take any real numbers, and raise where NumPy would give NaN or inf."""

    def version(*args: Any) -> Any:
        numbers = [*map(_real, args)]
        result = function(*numbers)
        if type(result) is Real and not result.is_finite:
            is_new = all(x.is_finite if not result.is_nan else not x.is_nan for x in numbers)
            if is_new and function in _OVERFLOWING:  # Only in a float run.
                raise OverflowError("math range error")
            if is_new:
                raise ValueError("math domain error")
        return result

    return version


def _off_its_poles(function: Function, x: Real) -> Real:
    if x.is_finite and not x.value > 0 and x <= 0 and x.is_integer():
        raise ValueError("math domain error")
    return fn.apply(function, x)


def _log_of_any_size(function: Function, x: Any, /) -> Any:
    """Python takes the logarithm of an int that no float holds, such as 200!."""
    log = _strict(partial(fn.apply, function))
    if type(x) is not int or x < 2**1000:
        return log(x)
    return log(Fraction(x, 2 ** x.bit_length())) + x.bit_length() * log(2)


exact(math.log2)(partial(_log_of_any_size, fn.LOG2))
exact(math.log10)(partial(_log_of_any_size, fn.LOG10))


@exact(math.log)
def _log(x: Any, base: Any = None, /) -> Any:
    result = _log_of_any_size(fn.LOG, x)
    if base is None:
        return result
    quotient = result / _log_of_any_size(fn.LOG, base)
    values = [fmpq(each) if type(each) is int else _real(each).value for each in (x, base)]
    if all(type(value) is fmpq for value in values) and not quotient.run.is_float_run:
        known = fn.whole_logarithm(*values)
        quotient.value = quotient.value if known is None else known
    return quotient


def _pow(x: Real, y: Real) -> Real:
    if x.is_finite and not x.value > 0 and (y < 0 if x == 0 else x < 0 and not y.is_integer()):
        raise ValueError("math domain error")
    return x**y  # type: ignore[no-any-return]


def _fmod(x: Real, y: Real) -> Real:
    return scalars.fmod(x, y) if y else x.run.non_finite(math.nan, x.kind)


_VERSIONS: dict[str, Callable[..., Any]] = {
    **{name: partial(fn.apply, getattr(fn, name.upper())) for name in _OF_ONE.split()},
    "gamma": partial(_off_its_poles, fn.GAMMA),
    "lgamma": partial(_off_its_poles, fn.LGAMMA),
    "pow": _pow,
    "fabs": abs,
    "hypot": lambda *sides: many.length([_real(0), *sides]),
    "atan2": scalars.arctan2,
    "copysign": scalars.copysign,
    "fmod": _fmod,
    "remainder": lambda x, y: x - round(x / y) * y,
    "modf": scalars.fraction_and_whole,
    "frexp": scalars.mantissa_and_exponent,
    "ulp": lambda x: abs(scalars.spacing(x)),
    "fma": lambda x, y, z: x * y + z,
    "degrees": scalars.degrees,
    "radians": scalars.radians,
    "isnan": lambda x: x.is_nan,
    "isinf": scalars.is_infinite,
    "isfinite": lambda x: x.is_finite,
}
_OVERFLOWING = [
    _VERSIONS[name] for name in ("exp", "exp2", "expm1", "sinh", "cosh", "gamma", "pow")
]
for _name, _version in _VERSIONS.items():
    exact(f"math.{_name}")(_strict(_version))


@exact(math.ldexp)
def _ldexp(x: Any, i: int) -> Real:
    return scalars.times_power_of_two(_real(x), i)


@exact(math.fsum)
def _fsum(items: Iterable[Any]) -> Real:
    return many.exact_total([*map(_real, items)] or [_real(0)])


@exact(math.prod)
def _prod(items: Iterable[Any], *, start: Any = 1) -> Any:
    return reduce(partial(runtime().mul, site=current_run.get().site), items, start)


@exact("math.sumprod")
def _sumprod(p: Iterable[Any], q: Iterable[Any]) -> Any:
    return add_up(a * b for a, b in zip(p, q, strict=True))


@exact(math.dist)
def _dist(p: Iterable[Any], q: Iterable[Any]) -> Real:
    pairs = zip(map(_real, p), map(_real, q), strict=True)
    return scalars.hypot(_real(0), *(operator.sub(*pair) for pair in pairs))


@exact(math.isclose)
def _isclose(a: Any, b: Any, *, rel_tol: Any = None, abs_tol: Any = 0) -> bool:
    a, b = _real(a), _real(b)
    if not (a.is_finite and b.is_finite):
        return bool(a == b)
    size = many.extreme([abs(a), abs(b)], largest=True)
    relative = to_float("1e-9") if rel_tol is None else _real(rel_tol)
    return bool(abs(a - b) <= many.extreme([relative * size, _real(abs_tol)], largest=True))
