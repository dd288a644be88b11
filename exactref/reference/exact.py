"""Exact arithmetic at one precision. What a ball cannot decide ends the run as `Undecided`."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple, NoReturn

from flint import arb, ctx, fmpq

from exactref.limits import MAX_OWN_OPERATIONS
from exactref.numbers.reading import Reading, as_stored
from exactref.numbers.rounding import ball_float, nearest_float, to_fmpq, to_fraction
from exactref.reference.guard import Line, users_frame
from exactref.reference.number import Number
from exactref.reference.run import Operation, Run, Undecided

_RECALL_BITS = 2**30  # The memory that it may take.
_GAP_BITS = 24  # A margin is reported to three digits, so its sign alone is not enough.
_FAR = 2**18  # Past this exponent a ball's midpoint is too long to write out.
_ZERO = fmpq(0)
_GIVEN_ZERO = fmpq(0)  # An input: `if momentum:` tests a switch, and is no close comparison.


class Closest(NamedTuple):
    gap: Any  # |a - b| / |b|, or 1 if only b is 0. A fraction or a ball, like a and b.
    line: Line
    a: Any
    b: Any


@dataclass
class Site:
    """One comparison in the source, and the sign of a - b each time it was made."""

    line: Line
    offset: int  # In the bytecode: one line can hold several comparisons.
    sides: list[int] = field(default_factory=list)
    closest: Closest | None = None


def midpoint(value: Any) -> Fraction:
    """Give a fraction as it is, and the middle of a ball, with its exponent kept within ±2**18."""
    if type(value) is fmpq:
        return to_fraction(value)
    mantissa, exponent = map(int, value.mid().man_exp())
    size = mantissa.bit_length()
    return to_fraction(mantissa * fmpq(2) ** max(-_FAR - size, min(exponent, _FAR - size)))


class ExactRun(Run):
    """Values are FLINT's `fmpq` fractions and `arb` balls."""

    def __init__(self, reading: Reading, fraction_bits: int) -> None:
        super().__init__(MAX_OWN_OPERATIONS)
        self.stored = reading == "stored"
        self.fraction_bits = fraction_bits
        self.sites: dict[tuple[Any, int], Site] = {}

    def number(self, value: Fraction) -> Number:
        return Number(self, to_fmpq(value))

    def read(self, value: Fraction) -> Number:
        if not value:
            return Number(self, _GIVEN_ZERO)
        return self.number(as_stored(value) if self.stored else value)

    def apply(self, operation: Operation, a: Any, b: Any) -> Number:
        self.count()
        if operation is operator.truediv and not self._sign(b, "a divisor is zero"):
            raise ZeroDivisionError("division by zero")
        value = operation(a, b)
        if type(value) is fmpq:
            if value.height_bits() > self.fraction_bits:
                value = arb(value)
        elif value.is_zero():
            value = _ZERO
        return Number(self, value)

    def function(self, name: str, x: Any) -> Number:
        self.count()
        if name == "exp":
            return Number(self, fmpq(1) if x == 0 else arb(x).exp())
        sign = self._sign(x, f"the argument of {name} is zero")
        if sign < 0 or (name == "log" and not sign):
            raise ValueError(f"{name} of {Number(self, x)} is undefined")
        if name == "log":
            return Number(self, _ZERO if x == 1 else arb(x).log())
        root = _rational_root(x, 2)
        return Number(self, arb(x).sqrt() if root is None else root)

    def power(self, x: Number, y: Number) -> Any:
        sign = self._sign(x.value, "the base of a power is zero")
        if sign < 0 or (not sign and y < 0):
            raise ValueError(f"{x} to the power {y} is undefined")
        if not sign:
            return x
        if type(y.value) is fmpq and y.value.q <= 1000:
            root = _rational_root(x.value, int(y.value.q))
            if root is not None:
                return Number(self, root) ** int(y.value.p)
        return (y * x.log()).exp()

    def side(self, a: Any, b: Any) -> int:
        self.count()
        if a is b and type(a) is arb:
            return 0  # As where max(xs) meets itself.
        difference = a - b
        if type(difference) is arb and difference.rel_accuracy_bits() < _GAP_BITS:
            self._undecided("this comparison")
        side = self._sign(difference, "the two sides are equal")
        frame = users_frame()
        key = frame.f_code, frame.f_lasti
        if key not in self.sites:
            self.sites[key] = Site(Line(frame.f_code.co_filename, frame.f_lineno), frame.f_lasti)
        site = self.sites[key]
        site.sides.append(side)
        if not side and a is _GIVEN_ZERO:
            return side
        if type(b) is fmpq and not b:
            gap = fmpq(abs(side))
        elif type(b) is arb and b.rel_accuracy_bits() < _GAP_BITS:
            return side  # Then b is far smaller than a: this is no close comparison.
        else:
            gap = abs(difference / b)
        if site.closest is None or gap < site.closest.gap:
            site.closest = Closest(gap, site.line, a, b)
        return side

    def estimate(self, x: Any) -> Fraction:
        if type(x) is arb and not (x.rad() < 0.25 and abs(x) < arb(2) ** _FAR):
            self._undecided("the whole part of this number")
        return midpoint(x)

    def whole(self, x: Any) -> int | None:
        if type(x) is arb and x.contains_integer():
            self._undecided("whether this number is whole")
        return int(x.p) if type(x) is fmpq and x.q == 1 else None

    def nearest(self, x: Any) -> float:
        nearest = nearest_float(to_fraction(x)) if type(x) is fmpq else ball_float(x)
        if nearest is None:
            self._undecided("the nearest float to the result")
        return nearest + 0.0

    def _sign(self, x: Any, question: str) -> int:
        if x > 0:
            return 1
        if x < 0:
            return -1
        if not x == 0:  # noqa: SIM201  (On a ball, != means "surely differs".)
            self._undecided(f"whether {question}")
        return 0

    def _undecided(self, what: str) -> NoReturn:
        self.stop(Undecided(f"cannot decide {what}"))


class RecallingRun(ExactRun):
    """The same operation on the same values gives the very same ball, and so ties with itself.

    That decides the ties of irrationals that inputs bring about, such as two equal distances.
    """

    def __init__(self, reading: Reading, fraction_bits: int) -> None:
        super().__init__(reading, fraction_bits)
        self._results: dict[tuple[Any, ...], tuple[Number, Any]] = {}

    def apply(self, operation: Operation, a: Any, b: Any) -> Number:
        if a is b and operation is operator.sub:
            a = b = _ZERO
        return self._recalled(super().apply(operation, a, b), operation, a, b)

    def function(self, name: str, x: Any) -> Number:
        return self._recalled(super().function(name, x), name, x)

    def signed(self, change: Callable[[Any], Any], x: Number) -> Number:
        return self._recalled(super().signed(change, x), change, x.value)

    def _recalled(self, result: Number, how: object, *values: Any) -> Number:
        if type(result.value) is fmpq:
            return result
        key = (how, *((v.p, v.q) if type(v) is fmpq else id(v) for v in values))
        if len(self._results) * ctx.prec < _RECALL_BITS:
            self._results.setdefault(key, (result, values))  # Kept alive, so no id is reused.
        return self._results.get(key, (result,))[0]


def _rational_root(x: Any, degree: int) -> Any:
    if type(x) is not fmpq:
        return None
    top, bottom = x.p.root(degree), x.q.root(degree)
    return fmpq(top, bottom) if top**degree == x.p and bottom**degree == x.q else None
