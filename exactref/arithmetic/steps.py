"""Step functions. Each hides comparisons, which are made openly here so that they get checked."""

import math
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from flint import arb, fmpq

from exactref.arithmetic.kinds import format_of, promoted
from exactref.arithmetic.operations import Value

if TYPE_CHECKING:
    from exactref.arithmetic.real import Real

_LARGEST = arb(2) ** 2**18  # Past this a ball's midpoint is too long to write out.
_MOST_DECIMALS = 400  # No double has a digit further out.


def whole_estimate(x: "Real") -> int:
    """Give a whole number within 3/4 of x."""
    if not x.is_finite:
        return round(x.value)  # type: ignore[no-any-return]  # It raises as a float does.
    return _whole_near(x, x.value)


def _whole_near(x: "Real", value: Value) -> int:
    if type(value) is arb:
        if not (value.rad() < 0.25 and abs(value) < _LARGEST):
            x.run.undecided("the whole part of this number")
        value = value.mid().fmpq() if abs(value) > 0.125 else fmpq(0)
    return int(value.round())


def floor(x: "Real") -> int:
    whole = whole_estimate(x)
    side = _side(x, whole)
    if side:  # The next whole number is half a step away, which a large error may reach too.
        _side(x, whole + int(side))
    return whole - (side < 0)


def truncate(x: "Real") -> int:
    if whole_estimate(x) == 0:
        _side(abs(x), 1)
        return 0
    return floor(x) if x.value > 0 else -floor(-x)


def nearest_whole(x: "Real") -> int:
    """Round, with ties to even."""
    whole = whole_estimate(x)
    for direction in (1, -1):
        side = _side(x, whole + Fraction(direction, 2))
        if side == direction or (not side and whole % 2):
            _side(x, whole + Fraction(3 * direction, 2))
            return whole + direction
    return whole


def pinned_whole(x: "Real") -> int:
    """Give the int that `min` or `max` picked, where only an int will do."""
    whole = whole_estimate(x)
    _side(x, whole)
    return whole


def is_exactly(x: "Real", whole: int) -> bool:
    return not _side(x, whole)


def pin_shortest_digits(x: "Real", digits: Decimal) -> None:
    """The shortest spelling shows every bit, so no rounding may reach x but that of `digits`."""
    form = format_of(x.kind, x.run.precision)
    is_short = len(digits.normalize().as_tuple().digits) <= (form.bits - 1) * math.log10(2)
    if form.bits == 53 or (is_short and abs(digits) >= form.least_normal):
        x.run.compare(x, x.run.constant(Fraction(digits), x.kind))
    else:
        _side(x, Fraction(digits))


def significant_whole(x: "Real", digits: int) -> int:
    """Round a number of so many whole digits. Just under a power of ten, one more would show."""
    if abs(whole := nearest_whole(x)) == 10 ** (digits - 1):
        _side(abs(x), abs(whole) - Fraction(1, 20))
    return whole


def rounded(x: "Real", decimals: int) -> "Real":
    if not x.is_finite or decimals > _MOST_DECIMALS:
        return x
    scale = Fraction(10) ** max(decimals, -_MOST_DECIMALS)
    exact = nearest_whole(x * scale if decimals else x) / scale
    return x.run.whole_step(x, exact)


def _side(x: "Real", bound: int | Fraction) -> float:
    return x.run.compare(x, x.run.threshold(bound, x.kind))


def divide_with_remainder(a: "Real", b: "Real") -> tuple["Real", "Real"]:
    """Floats find the quotient with no rounding, so it is tested by products, not by a / b."""
    run, kind = a.run, promoted(a.kind, b.kind)
    if not (b.is_nan or (direction := run.sign(b))):
        return a / b, run.non_finite(math.nan, kind)  # Python's floats raise here.
    if not a.is_finite or b.is_nan:
        return run.non_finite(math.nan, kind), run.non_finite(math.nan, kind)
    if not b.is_finite:
        across = run.sign(a) == -direction
        return run.constant(-across, kind), (b if across else a).seen_as(kind)
    whole = _whole_near(a, a.value / b.value)
    side: Any = run.compare(a, whole * b) * direction
    if side:
        run.compare(a, (whole + int(side)) * b)
    if type(a.value) is type(b.value) is fmpq:
        side = a.value / b.value - whole
    quotient = run.constant(whole - int(side < 0), kind)
    return quotient, a - quotient * b


def floor_divide(a: "Real", b: "Real") -> "Real":
    return divide_with_remainder(a, b)[0]


def remainder(a: "Real", b: "Real") -> "Real":
    return divide_with_remainder(a, b)[1]
