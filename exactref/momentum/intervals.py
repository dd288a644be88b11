"""Interval arithmetic on arrays, with the methods of an Arb ball that the error bound uses.

Each operation is rounded to nearest, then moved outward by one double, so it contains the true
result, underflow included. Where nothing is known, an end is infinite or NaN.
"""

from functools import reduce
from typing import Self

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from exactref.numbers.rounding import nearest_float

Floats = NDArray[np.float64]


class Intervals:
    def __init__(self, low: Floats | float, high: Floats | float) -> None:
        self.low, self.high = np.asarray(low, float), np.asarray(high, float)

    @classmethod
    def around(cls, nearest: Floats | float) -> Self:
        """Enclose the numbers that round to these doubles."""
        return cls._outward(nearest, nearest)

    @classmethod
    def of(cls, value: "Operand | fmpq") -> "Intervals":
        if isinstance(value, fmpq):
            return cls.around(nearest_float(value))
        return value if isinstance(value, Intervals) else cls(value, value)

    @classmethod
    def _outward(cls, *ends: Floats | float) -> Self:
        low, high = reduce(np.minimum, ends), reduce(np.maximum, ends)
        return cls(np.nextafter(low, -np.inf), np.nextafter(high, np.inf))

    def __add__(self, other: "Operand") -> Self:
        other = self.of(other)
        return self._outward(self.low + other.low, self.high + other.high)

    def __sub__(self, other: "Operand") -> Self:
        other = self.of(other)
        return self._outward(self.low - other.high, self.high - other.low)

    def __rsub__(self, other: float) -> "Intervals":
        return self.of(other) - self

    def __mul__(self, other: "Operand") -> Self:
        other = self.of(other)
        return self._outward(*(a * b for a in self._ends for b in other._ends))

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: "Operand") -> Self:
        """Divide by what is positive."""
        other = self.of(other)
        least = np.where(other.low > 0, other.low, np.nan)
        return self._outward(*(a / b for a in self._ends for b in (least, other.high)))

    def __pow__(self, power: int) -> "Intervals":
        result = self.of(1.0)
        for bit in f"{power:b}":
            result = result * result * self if bit == "1" else result * result
        return result

    def __abs__(self) -> "Intervals":
        least = np.maximum(np.maximum(self.low, -self.high), 0)
        return Intervals(least, np.maximum(-self.low, self.high))

    def sqrt(self) -> Self:
        return self._outward(np.sqrt(self.low), np.sqrt(self.high))

    def max(self, other: "Operand") -> "Intervals":
        other = self.of(other)
        return Intervals(np.maximum(self.low, other.low), np.maximum(self.high, other.high))

    def nonnegative_part(self) -> "Intervals":
        return self.max(0.0)

    def upper(self) -> "Intervals":
        return Intervals(self.high, self.high)

    @property
    def _ends(self) -> tuple[Floats, Floats]:
        return self.low, self.high


Operand = Intervals | Floats | float
