"""Python's built-in functions, where they make floats or ask what a number is."""

import builtins
import operator
import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from flint import fmpq

from exactref.arithmetic import many
from exactref.arithmetic.complexes import Complex
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import current_run, exactly
from exactref.numbers.rounding import to_fraction
from exactref.reference.arrays import as_real
from exactref.reference.real_array import RealArray
from exactref.reference.table.registry import STAND_INS, exact

_PERCENT = re.compile(r"%(?:\((.*?)\))?([-+ #0]*)([\d*]*)(\.[\d*]*)?[hlL]?(.)")
_STANDING_IN = (Real, RealArray, Complex)
_MISSING = object()


def runtime() -> Any:
    return current_run.get().exact_version.__self__  # type: ignore[attr-defined]


def plain_type(value: object) -> type:
    """Give the type that a value has in the plain run."""
    if type(value) is Real:
        return value.kind.type
    if type(value) is Complex:
        return value.type  # type: ignore[no-any-return]
    return np.ndarray if type(value) is RealArray else type(value)


@exact(type)
def _type(*args: Any, **kwargs: Any) -> Any:
    return plain_type(args[0]) if len(args) == 1 else type(*args, **kwargs)


@exact(isinstance)
def _isinstance(value: object, kinds: Any) -> bool:
    if type(value) in _STANDING_IN:
        return issubclass(plain_type(value), kinds)
    return isinstance(value, kinds)


def pattern_class(kind: type) -> type:
    """Give a class that, in a `match`, takes in Reals wherever `kind` takes in floats."""
    if kind.__module__.partition(".")[0] not in ("builtins", "numbers", "numpy", "collections"):
        return kind
    meta = type("Meta", (type,), {"__instancecheck__": lambda _, x: _isinstance(x, kind)})
    return meta(kind.__name__, (float,), {})  # type: ignore[no-any-return]  # `float(x)` binds x.


@exact(abs)
def _abs(x: Any, /) -> Any:
    return exactly(np.absolute, x) if isinstance(x, np.ndarray | np.integer) else abs(x)


@exact(hasattr)
def _hasattr(value: object, name: str) -> bool:
    return hasattr(plain_type(value) if type(value) in _STANDING_IN else value, name)


STAND_INS.update({id(Real): float, id(RealArray): np.ndarray})  # As `x.__class__`.


@exact(getattr)
def _getattr(*args: Any) -> Any:
    return runtime().seen(getattr(*args))


@exact(eval, exec, input)
def _refused(*args: Any, **kwargs: Any) -> Any:
    current_run.get().refuse_callee()


@exact(float)
def to_float(value: Any = 0) -> Real:
    if isinstance(value, RealArray | np.ndarray):
        float(np.zeros(value.shape))  # This raises, unless NumPy allows it.
        value = value.item()
    if type(value) is Complex and value.type is complex:
        raise TypeError("float() argument must be a string or a real number, not 'complex'")
    if not isinstance(value, Real | Complex | str | int | float | Fraction | Decimal | np.generic):
        if not hasattr(type(value), "__float__"):
            float(value)  # It raises the usual error.
        value = value.__float__()
    return as_real(value, float)  # type: ignore[no-any-return]


@exact(Fraction)
def _fraction(*args: Any) -> Fraction:
    if not (args and type(x := args[0]) is Real):
        return Fraction(*args)
    if type(x.value) is not fmpq:
        x.run.refuse_callee()
    x.run.outside_model("a float turned into a Fraction")
    return to_fraction(x.value)


@exact(Decimal)
def _decimal(value: Any = "0", context: Any = None) -> Decimal:
    if type(value) is Real:
        value.run.outside_model("a float turned into a Decimal")
        value = repr(value.run.nearest(value))
    return Decimal(value, context)


_OPERATORS = ("add", "sub", "mul", "truediv", "pow", "mod", "matmul")
for _name in (*_OPERATORS, *(f"i{name}" for name in _OPERATORS)):

    @exact(getattr(operator, _name))
    def _by_operator(a: Any, b: Any, name: str = _name) -> Any:
        return getattr(runtime(), name)(a, b, current_run.get().site)


@exact(partial)
def _partial(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    return partial(current_run.get().exact_version(function), *args, **kwargs)


@exact(pow)
def _pow(base: Any, exp: Any, mod: Any = None) -> Any:
    return _by_operator(base, exp, "pow") if mod is None else pow(base, exp, mod)


@exact(sum)
def add_up(items: Iterable[Any], start: Any = 0) -> Any:
    run, site = current_run.get(), current_run.get().site
    terms = [start, *items]
    run.site = site
    kinds = set(map(type, terms))
    if Real in kinds and kinds <= {Real, int}:
        return many.total([*map(run.lift, terms)])
    if kinds <= {int, bool}:
        return sum(terms)
    for term in terms[1:]:
        start = runtime().add(start, term, site)
    return start


def _extreme(largest: bool, *args: Any, key: Any = None, default: Any = _MISSING) -> Any:
    run, items = current_run.get(), list(args[0] if len(args) == 1 else args)
    builtin: Callable[..., Any] = builtins.max if largest else builtins.min
    if not items:
        return builtin(items) if default is _MISSING else default
    keys = items if key is None else [*map(run.exact_version(key), items)]
    is_numeric = all(isinstance(each, Real | int | np.integer) for each in keys)
    reals = [each for each in keys if type(each) is Real]
    if not (is_numeric and any(x.is_finite for x in reals)) or any(x.is_nan for x in reals):
        return items[builtin(range(len(items)), key=keys.__getitem__)]
    numbers = [*map(run.lift, keys)]
    if key is None:
        return many.extreme(numbers, largest)
    return items[many.place_of_extreme(numbers, largest)]


exact(max)(partial(_extreme, True))
exact(min)(partial(_extreme, False))


@exact(sorted)
def _sorted(items: Iterable[Any], key: Any = None, reverse: bool = False) -> list[Any]:
    items = list(items)
    if key is None and all(type(item) is Real and not item.is_nan for item in items):
        return many.ordered(items)[:: -1 if reverse else 1]
    return sorted(items, key=key and current_run.get().exact_version(key), reverse=reverse)


def percent_format(template: str, values: Any) -> str:
    """Do `template % values`, where Python would ask a Real for its float."""
    if isinstance(values, RealArray) and not values.ndim:
        values = values[()]
    listed = values if isinstance(values, tuple) else (values,)
    if not any(type(v) is Real for v in (values.values() if isinstance(values, dict) else listed)):
        return str(template % values)
    remaining = iter(listed)

    def filled(match: re.Match[str]) -> str:
        name, flags, width, digits, style = match.groups("")
        if style == "%":
            return "%"
        if "*" in width + digits:
            spelled = re.sub(r"\*", lambda _: f"{next(remaining):d}", match[0])
            return percent_format(spelled, (next(remaining),))
        digits = ".0" if digits == "." else digits
        value = values[name] if name else next(remaining)
        if type(value) is not Real or style not in "eEfFgG":
            return f"%{flags}{width}{digits}{style}" % (value,)
        sign = "+" if "+" in flags else " " * (" " in flags)
        padding = "0" * ("0" in flags and "-" not in flags)
        spec = "<" * ("-" in flags) + sign + "#" * ("#" in flags) + padding + width + digits + style
        return format(value, spec)

    return _PERCENT.sub(filled, template)
