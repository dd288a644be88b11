"""`Number`: what a reference computes with. It acts like a float, and never becomes one."""

import math
import operator
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any, NoReturn

import numpy as np

from exactref.reference.run import Operation, Run

SCALARS = (int, float, Fraction, Decimal, np.integer, np.floating, np.bool_)
_INFINITIES = (math.inf, -math.inf)


def lift(run: Run, value: Any) -> "Number":
    """Make a scalar a Number of `run`."""
    if type(value) is not Number:
        return run.constant(value)
    if value.run is not run:
        run.refuse("a number from an earlier call is used again. Keep no state between calls.")
    return value


def _arithmetic(operation: Operation, *, reflected: bool = False) -> Callable[[Any, Any], Any]:
    def method(self: "Number", other: Any) -> Any:
        run = self.run
        if type(other) is not Number or other.run is not run:
            if type(other) is np.ndarray:
                return NotImplemented  # NumPy comes back with each entry.
            if not isinstance(other, _OPERANDS):
                return _decline(other)
            if isinstance(other, float) and other in _INFINITIES:
                # Beside an infinity only a sign matters, and the result is infinite or zero.
                sign = float(run.side(self.value, run.constant(0).value))
                return operation(other, sign) if reflected else operation(sign, other)
            other = lift(run, other)
        if reflected:
            return run.apply(operation, other.value, self.value)
        return run.apply(operation, self.value, other.value)

    return method


def _decline(other: Any) -> Any:
    # Python would repeat the list if the factor happened to be whole.
    if isinstance(other, list | tuple) and any(type(item) is Number for item in other):
        raise TypeError("a list of numbers has no arithmetic; make it an exactref.array")
    return NotImplemented


def _comparison(relation: Operation) -> Callable[[Any, Any], Any]:
    def method(self: "Number", other: Any) -> Any:
        run = self.run
        if type(other) is not Number or other.run is not run:
            if not isinstance(other, _OPERANDS):
                return NotImplemented
            if isinstance(other, float) and other in _INFINITIES:
                return relation(0.0, float(other))
            other = lift(run, other)
        return relation(run.side(self.value, other.value), 0)

    return method


class Number:
    """A real number whose arithmetic, and every comparison, its `Run` carries out."""

    __slots__ = ("run", "value")

    def __init__(self, run: Run, value: Any) -> None:
        self.run = run
        self.value = value

    __add__ = __radd__ = _arithmetic(operator.add)
    __mul__ = __rmul__ = _arithmetic(operator.mul)
    __sub__ = _arithmetic(operator.sub)
    __rsub__ = _arithmetic(operator.sub, reflected=True)
    __truediv__ = _arithmetic(operator.truediv)
    __rtruediv__ = _arithmetic(operator.truediv, reflected=True)
    __lt__ = _comparison(operator.lt)
    __le__ = _comparison(operator.le)
    __gt__ = _comparison(operator.gt)
    __ge__ = _comparison(operator.ge)
    __eq__ = _comparison(operator.eq)
    __ne__ = _comparison(operator.ne)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __hash__(self) -> int:
        return hash(self.run.nearest(self.value))

    def __neg__(self) -> "Number":
        return self.run.signed(operator.neg, self)

    def __abs__(self) -> "Number":
        return self.run.signed(abs, self)

    def __pos__(self, *_: object) -> "Number":
        return self

    conjugate = item = __copy__ = __deepcopy__ = __pos__
    real = property(__pos__)

    # NumPy's functions of these names call them on object arrays.
    def sqrt(self) -> "Number":
        return self.run.function("sqrt", self.value)

    def exp(self) -> "Number":
        return self.run.function("exp", self.value)

    def log(self) -> "Number":
        return self.run.function("log", self.value)

    def rint(self) -> Any:
        return round(self, 0)

    def __pow__(self, power: Any) -> Any:
        if not isinstance(power, _OPERANDS):
            return NotImplemented
        if not isinstance(power, int | np.integer):
            power = lift(self.run, power)
            whole = self.run.whole(power.value)
            if whole is None:
                return self.run.power(self, power)
            power = whole
        if power < 0:
            return 1 / self**-power
        result = self if power else self.run.constant(1)
        for bit in f"{power:b}"[1:]:
            result = result * result * self if bit == "1" else result * result
        return result

    def __rpow__(self, base: Any) -> Any:
        return lift(self.run, base) ** self if isinstance(base, SCALARS) else NotImplemented

    def __floor__(self) -> int:
        whole = math.floor(self.run.estimate(self.value))
        # A step function hides two comparisons. Made openly, they are checked like any other.
        # In floats, whole + 1 may round to whole.
        return whole + int(self >= whole + 1 and self > whole) - int(self < whole)

    def __ceil__(self) -> int:
        return -math.floor(-self)

    def __trunc__(self) -> int:
        return math.floor(self) if self.run.estimate(self.value) >= 0 else math.ceil(self)

    __int__ = __trunc__

    def __round__(self, decimals: int | None = None) -> Any:
        if decimals is not None:
            scale = Fraction(10) ** operator.index(decimals)
            return self.run.read(round(self * scale) / scale)
        whole = round(self.run.estimate(self.value))
        above, below = self > whole + Fraction(1, 2), self < whole - Fraction(1, 2)
        return whole + above - below

    def __floordiv__(self, other: Any) -> Any:
        if not isinstance(other, _OPERANDS):
            return NotImplemented
        return self.run.constant(math.floor(self / other))

    def __rfloordiv__(self, other: Any) -> Any:
        return lift(self.run, other) // self if isinstance(other, SCALARS) else NotImplemented

    def __mod__(self, other: Any) -> Any:
        return self - self // other * other

    def __rmod__(self, other: Any) -> Any:
        return other - other // self * self

    def __divmod__(self, other: Any) -> Any:
        return self // other, self % other

    def __index__(self) -> int:
        whole = self.run.whole(self.value)
        if whole is None:
            self.run.refuse(f"{self} is used as a whole number. Annotate its parameter with int.")
        return whole

    def __float__(self) -> NoReturn:
        self.run.refuse(
            "an exact number is turned into a float. In place of math, float() and dtype=float, "
            "use exactref.sqrt, exp, log, array and zeros."
        )

    def __format__(self, spec: str) -> str:
        # The mark keeps float() from reading it back.
        return "~" + format(self.run.nearest(self.value), spec)

    def __repr__(self) -> str:
        return format(self)


_OPERANDS = (Number, *SCALARS)
