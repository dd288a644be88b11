"""`Real`: what rewritten code computes with. It acts like a float, and never becomes one."""

import math
import operator
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from exactref.arithmetic import formatting, powers, steps
from exactref.arithmetic.kinds import FLOAT, Kind, kind_of
from exactref.arithmetic.operations import (
    ADD,
    DIVIDE,
    MULTIPLY,
    SUBTRACT,
    Arithmetic,
    Operation,
    Value,
    approximate,
)
from exactref.arithmetic.stops import Site

if TYPE_CHECKING:
    from exactref.arithmetic.run import Run

SCALARS = (int, float, Fraction, np.integer, np.floating, np.bool_)
Method = Callable[["Real", Any], Any]


def _forward(function: Callable[["Real", "Real"], Any], ufunc: np.ufunc) -> Method:
    def method(self: "Real", other: Any) -> Any:
        if isinstance(other, NUMBERS):
            return function(self, self.run.lift(other))
        return ufunc(self, other) if self._broadcasts(other, ufunc) else NotImplemented

    return method


def _reflected(function: Callable[["Real", "Real"], Any], ufunc: np.ufunc) -> Method:
    def method(self: "Real", other: Any) -> Any:
        if isinstance(other, NUMBERS):
            return function(self.run.lift(other), self)
        return ufunc(other, self) if self._broadcasts(other, ufunc) else NotImplemented

    return method


def _arithmetic(operation: Arithmetic, ufunc: np.ufunc) -> tuple[Method, Method]:
    def apply(a: "Real", b: "Real") -> "Real":
        return a.run.binary(operation, a, b)

    general = _forward(apply, ufunc)

    def method(self: "Real", other: Any) -> Any:
        if type(other) is Real:  # Nearly every call, so it takes the shortest way.
            return self.run.binary(operation, self, other)
        return general(self, other)

    return method, _reflected(apply, ufunc)


def _both(function: Callable[["Real", "Real"], Any], ufunc: np.ufunc) -> tuple[Method, Method]:
    return _forward(function, ufunc), _reflected(function, ufunc)


def _comparison(relation: Callable[[float, int], bool], ufunc: np.ufunc) -> Method:
    def compare(a: "Real", b: "Real") -> Any:
        holds = relation(a.run.compare(a, b), 0)
        return np.bool_(holds) if a.kind.is_numpy or b.kind.is_numpy else holds

    general = _forward(compare, ufunc)

    def method(self: "Real", other: Any) -> Any:
        is_long = type(other) is int and abs(other) > 2**53 and self.kind.type is float
        if is_long or type(other) in (Fraction, Decimal):  # Python does not round these first.
            is_finite = type(other) is not Decimal or other.is_finite()
            other = self.run.threshold(Fraction(other), self.kind) if is_finite else float(other)
        return general(self, other)

    return method


class Real:
    """A real number, inf or NaN. A finite one is also an entry of its run's tape."""

    __slots__ = ("index", "kind", "operands", "operation", "run", "site", "value")

    def __init__(
        self,
        run: "Run",
        value: Value,
        kind: Kind,
        operation: Operation,
        operands: tuple["Real", ...],
        index: int,
        site: Site,
    ) -> None:
        self.run = run
        self.value = value
        self.kind = kind
        self.operation = operation
        self.operands = operands
        self.index = index  # On the tape. The same number under another type shares it.
        self.site = site

    def seen_as(self, kind: Kind) -> "Real":
        """Change the type alone, with no rounding."""
        if kind is self.kind:
            return self
        return Real(
            self.run, self.value, kind, self.operation, self.operands, self.index, self.site
        )

    @property
    def is_finite(self) -> bool:
        return type(self.value) is not float

    @property
    def is_nan(self) -> bool:
        return type(self.value) is float and math.isnan(self.value)

    __add__, __radd__ = _arithmetic(ADD, np.add)
    __sub__, __rsub__ = _arithmetic(SUBTRACT, np.subtract)
    __mul__, __rmul__ = _arithmetic(MULTIPLY, np.multiply)
    __truediv__, __rtruediv__ = _arithmetic(DIVIDE, np.divide)
    __floordiv__, __rfloordiv__ = _both(steps.floor_divide, np.floor_divide)
    __mod__, __rmod__ = _both(steps.remainder, np.remainder)
    __divmod__, __rdivmod__ = _both(steps.divide_with_remainder, np.divmod)
    __pow__, __rpow__ = _both(powers.power, np.power)
    __lt__ = _comparison(operator.lt, np.less)
    __le__ = _comparison(operator.le, np.less_equal)
    __gt__ = _comparison(operator.gt, np.greater)
    __ge__ = _comparison(operator.ge, np.greater_equal)
    __eq__ = _comparison(operator.eq, np.equal)
    __ne__ = _comparison(operator.ne, np.not_equal)

    def _broadcasts(self, other: object, ufunc: np.ufunc) -> bool:
        if isinstance(other, list | tuple):  # NumPy's scalars leave `*` to the list.
            return self.kind.is_numpy and ufunc is not np.multiply
        return isinstance(other, np.ndarray)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __hash__(self) -> int:
        return hash(self.run.as_key(self))

    def __neg__(self) -> "Real":
        return self.run.negate(self)

    def __abs__(self) -> "Real":
        return self.run.absolute(self)

    def __pos__(self, *_: object) -> "Real":
        return self

    conjugate = __copy__ = __deepcopy__ = __pos__
    real = property(__pos__)

    @property
    def imag(self) -> "Real":
        return self.run.constant(0, self.kind)

    def __floor__(self) -> int:
        return steps.floor(self)

    def __ceil__(self) -> int:
        return -steps.floor(-self)

    def __trunc__(self) -> int:
        return steps.truncate(self)

    __int__ = __trunc__

    def __round__(self, decimals: int | None = None) -> Any:
        if decimals is None:
            return steps.nearest_whole(self)
        return steps.rounded(self, operator.index(decimals))

    def __index__(self) -> int:
        if not self.kind.is_whole:
            raise TypeError("'float' object cannot be interpreted as an integer")
        return steps.pinned_whole(self)

    def is_integer(self) -> bool:
        return self.is_finite and bool(self == steps.whole_estimate(self))

    def __float__(self) -> NoReturn:
        self.run.refuse_callee()

    def __format__(self, spec: str) -> str:
        return formatting.formatted(self, spec)

    def __str__(self) -> str:
        return formatting.formatted(self, "", "!s")

    def __repr__(self) -> str:
        return f"np.{self.kind.type.__name__}({self})" if self.kind.is_numpy else str(self)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **kwargs: Any) -> Any:
        function = ufunc if method == "__call__" else getattr(ufunc, method)
        return self.run.exact_version(function)(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        """NumPy's scalars have the methods of an array with no axes."""
        if name.startswith("_") or not hasattr(self.kind.type, name):
            raise AttributeError(f"{self.kind.type.__name__!r} object has no attribute {name!r}")
        if not (self.kind.is_numpy and hasattr(np.ndarray, name)):
            self.run.refuse(f"float.{name} cannot be run exactly: it shows the bits of a float.")
        if name in ("astype", "copy", "squeeze", "transpose"):
            return lambda *args, **kwargs: getattr(self._boxed(), name)(*args, **kwargs)[()]
        return self if name == "T" else getattr(self._boxed(), name)

    def _boxed(self) -> Any:
        return self.run.exact_version(np.asarray)(self)

    def as_python(self) -> "Real":
        return self.seen_as(kind_of(float, True) if self.kind.is_data else FLOAT)

    def estimate(self) -> float:
        """Give a nearby double. Nothing that the function does may rest on it unchecked."""
        return approximate(self.value)


NUMBERS = (Real, *SCALARS)
