"""Short decimals near a value: to mend a fragile case, or to shrink a failing one."""

from collections.abc import Iterator
from decimal import Context, Decimal
from fractions import Fraction

from flint import fmpq

from exactref.numbers.text import significant


def short_neighbours(value: Fraction | fmpq) -> Iterator[tuple[float, float]]:
    """Yield decimals of the same sign and at most three digits: near ones, then some far off.

    Each comes after its ratio to `value`, taken as at least 1, and the nearest comes first.
    """
    old, near = significant(value, 25), []
    for digits in (3, 2, 1):
        middle = Context(digits).plus(old or Decimal(10) ** -digits)
        unit = Decimal(1).scaleb(middle.adjusted() - digits + 1)
        near += [middle + units * unit for units in (0, 1, -1, 2, -2, 4, -4)]
    far = (middle.scaleb(sign * 2**n) for n in range(9) for sign in (1, -1))
    for some in (near, far):
        valid = (new for new in some if new != old and new * middle > 0)
        yield from sorted({(_ratio(old, x), float(x)) for x in valid if abs(x.adjusted()) < 308})


def _ratio(old: Decimal, new: Decimal) -> float:
    if not old:
        return float(2 + new)
    return float(new / old if abs(new) > abs(old) else old / new)


def simpler_numbers(value: float, *plainest: float) -> Iterator[float]:
    """Yield numbers that are plainer than `value`, the plainest first."""
    for simpler in dict.fromkeys([*plainest, *(float(f"{value:.{n}g}") for n in (1, 2, 3, 6))]):
        if simpler == value:
            return
        yield type(value)(simpler) if simpler % 1 == 0 else simpler
