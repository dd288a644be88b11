"""The comparison of an exact run that came closest to going the other way."""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from flint import arb, fmpq

from exactref.arithmetic.operations import CONSTANT, Value
from exactref.arithmetic.run import GAP_BITS, Comparison
from exactref.arithmetic.stops import Line, Site
from exactref.numbers.rounding import to_fraction, working_precision

_FAR = 2**18  # Past this exponent a ball's midpoint is too long to write out.


class Closest(NamedTuple):
    gap: Value  # |a - b| / |b|, or 1 if only b is 0.
    line: Line
    a: Value
    b: Value


def closest_comparison(comparisons: Iterable[Comparison]) -> Closest | None:
    """Among equally close ones, give that of the place in the source that was reached first."""
    by_place: dict[tuple[Site, int], Closest | None] = {}
    with working_precision(64):
        for comparison in comparisons:
            a, b, _, site, offset = comparison
            so_far, gap = by_place.setdefault((site, offset), None), _gap(comparison)
            if gap is None:
                continue
            # All gaps to zero are 1, so there the least number is the closest.
            is_less = so_far and b.value == so_far.b == 0 and abs(a.value) < abs(so_far.a)
            if so_far is None or gap < so_far.gap or is_less:
                by_place[site, offset] = Closest(gap, Line(*site), a.value, b.value)
        return min(filter(None, by_place.values()), key=lambda each: each.gap, default=None)


def _gap(comparison: Comparison) -> Value | None:
    a, b, difference, *_ = comparison
    if difference == 0:
        # `if momentum:` tests a switch, and a number always ties with itself.
        is_switch = a.operation is b.operation is CONSTANT and b.value == 0
        is_itself = a.index == b.index and a.operation is not CONSTANT
        return None if is_switch or is_itself else difference
    if b.value == 0:
        return fmpq(1)
    if type(b.value) is arb and b.value.rel_accuracy_bits() < GAP_BITS:
        return None  # Then b is far smaller than a: this is no close comparison.
    return abs(difference / b.value)


def midpoint(value: Value) -> Fraction:
    """Give a fraction as it is, and the middle of a ball, with its exponent kept within ±2**18."""
    if type(value) is fmpq:
        return to_fraction(value)
    mantissa, exponent = map(int, value.mid().man_exp())
    size = mantissa.bit_length()
    return to_fraction(mantissa * fmpq(2) ** max(-_FAR - size, min(exponent, _FAR - size)))
