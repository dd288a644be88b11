"""Short decimals near a value: to mend a fragile case, or to shrink a failing one."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from exactref.numbers.text import significant


def short_neighbours(value: Fraction) -> Iterator[float]:
    """Yield decimals of at most three digits on both sides of `value`, some of them far off."""
    for digits in (3, 2, 1):
        middle = significant(value or Fraction(1, 10**digits), digits)
        unit = Decimal(1).scaleb(middle.adjusted() - digits + 1)
        yield from (float(middle + units * unit) for units in (0, 1, -1, 2, -2, 4, -4))
    for power in (1, 2, 4, 8, 16, 32, 64, 128, 256):
        yield from (float(middle.scaleb(sign * power)) for sign in (1, -1))


def simpler_numbers(value: float, *plainest: float) -> Iterator[float]:
    """Yield numbers that are plainer than `value`, the plainest first."""
    for simpler in dict.fromkeys([*plainest, *(float(f"{value:.{n}e}") for n in (0, 1, 2, 5))]):
        if simpler == value:
            return
        yield type(value)(simpler) if simpler == int(simpler) else simpler
