"""Short decimals near a value: to mend a fragile case, or to shrink a failing one."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from exactref.numbers.text import significant


def short_neighbours(value: Fraction) -> list[tuple[float, float]]:
    """List decimals of the same sign and at most three digits, some of them far off.

    Each comes after its ratio to `value`, taken as at least 1, and the nearest comes first.
    """
    found = set()
    for digits in (3, 2, 1):
        middle = significant(value or Fraction(1, 10**digits), digits)
        unit = Decimal(1).scaleb(middle.adjusted() - digits + 1)
        found |= {middle + units * unit for units in (0, 1, -1, 2, -2, 4, -4)}
    found |= {middle.scaleb(sign * 2**n) for n in range(9) for sign in (1, -1)}
    old = significant(value, 25)
    return sorted(
        (float(max(new / old, old / new) if old else 2 + new), float(new))
        for new in found
        if new != old and new * middle > 0 and abs(new.adjusted()) < 308
    )


def simpler_numbers(value: float, *plainest: float) -> Iterator[float]:
    """Yield numbers that are plainer than `value`, the plainest first."""
    for simpler in dict.fromkeys([*plainest, *(float(f"{value:.{n}g}") for n in (1, 2, 3, 6))]):
        if simpler == value:
            return
        yield type(value)(simpler) if simpler == int(simpler) else simpler
