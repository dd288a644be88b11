"""Float formats, and rounding exact values and balls into them, once."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from numbers import Rational
from typing import Literal, NamedTuple, cast

from flint import arb, ctx, fmpq

Precision = Literal["float64", "float32", "float16", "bfloat16"]
# An error bound is itself computed in floats, and so is a grader's tolerance. This factor covers
# the rounding of those sums and products.
SLACK = 1 + 2.0**-20


class Format(NamedTuple):
    name: Precision
    bits: int  # Of the significand.
    least_exponent: int  # The smallest subnormal is 2**least_exponent.
    overflow_exponent: int  # Finite values lie under 2**overflow_exponent.

    @property
    def unit(self) -> float:
        """The unit roundoff u."""
        return 2.0**-self.bits

    @property
    def tiny(self) -> float:
        return 2.0**self.least_exponent

    @property
    def least_normal(self) -> float:
        return 2.0 ** (self.least_exponent + self.bits - 1)

    @property
    def huge(self) -> float:
        """The largest finite power of two."""
        return 2.0 ** (self.overflow_exponent - 1)

    @property
    def is_16_bit(self) -> bool:
        return self.bits < 24

    def round(self, value: float) -> float:
        """Round a double to the nearest value of this format, ties to even.

        >>> BFLOAT16.round(0.1), FLOAT16.round(65520.0)
        (0.10009765625, inf)
        """
        if self.bits == 53 or not math.isfinite(value):
            return value
        exponent = max(math.frexp(value)[1] - self.bits, self.least_exponent)
        near = round(math.ldexp(value, -exponent)) * 2.0**exponent
        return math.copysign(near if abs(near) < 2 * self.huge else math.inf, value)


FLOAT64 = Format("float64", 53, -1074, 1024)
FLOAT32 = Format("float32", 24, -149, 128)
FLOAT16 = Format("float16", 11, -24, 16)
BFLOAT16 = Format("bfloat16", 8, -133, 128)
FORMATS = {form.name: form for form in (FLOAT64, FLOAT32, FLOAT16, BFLOAT16)}

_PRECISION_LOCK = threading.RLock()


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Set the precision of ball arithmetic. FLINT keeps one for all threads, hence the lock."""
    with _PRECISION_LOCK:
        before, ctx.prec = ctx.prec, bits
        try:
            yield
        finally:
            ctx.prec = before


def to_fmpq(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def to_fraction(value: fmpq) -> Fraction:
    # Fraction(p, q) would repeat FLINT's gcd, in quadratic time. Any Rational is copied as is.
    return Fraction(cast(Rational, _Reduced(int(value.p), int(value.q))))


@Rational.register
class _Reduced(NamedTuple):
    numerator: int
    denominator: int


def nearest_float(value: Fraction | fmpq | int) -> float:
    """Round to the nearest double, ties to even. Beyond the float range that is ±inf."""
    return nearest_ratio(int(value.numerator), int(value.denominator))


def nearest_ratio(numerator: int, denominator: int) -> float:
    try:
        return numerator / denominator  # Python rounds a quotient of ints correctly.
    except OverflowError:
        return math.inf if numerator > 0 else -math.inf


def ball_float(ball: arb) -> float | None:
    """Give the double that every point of `ball` rounds to, or None if they differ."""
    if not ball.is_finite():
        return None
    # FLINT rounds a point to the nearest double, subnormals and overflow included.
    low, high = float(ball.lower()), float(ball.upper())
    return low + 0.0 if low == high else None


def upper_float(ball: arb) -> float:
    """Give a double that is at least every point of `ball`."""
    if not ball.is_finite():
        return math.inf
    return 0.0 if ball.is_zero() else math.nextafter(float(ball.upper()), math.inf)
