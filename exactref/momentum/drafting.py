"""What the recipes of both exercises share: short random decimals, and tags for extreme cases."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from random import Random
from typing import Generic, TypeVar

SMALLEST, LARGEST = 1e-12, 1e6  # Of a nonzero input.
MOST_DIGITS = 6
# No plain run comes near a generous guard against divergence, or the end of float32's range.
LARGEST_LOSS = 1e30
NEAR_OVERFLOW = 1e300

Built = TypeVar("Built")


@dataclass(frozen=True)
class Recipe(Generic[Built]):
    build: Callable[[Random], Built]
    copies: int
    purpose: str
    tags: tuple[str, ...] = ()
    rescale: bool = True  # Whether a power of ten can be moved in without spoiling it.
    essential: bool = False  # A suite shows it even if no known mistake needs it.

    @property
    def name(self) -> str:
        return self.build.__name__.replace("_", "-")


def short(value: float, digits: int = 3) -> float:
    return float(f"{value:.{digits - 1}e}")


def between(rng: Random, low: float, high: float, digits: int = 2) -> float:
    return short(low + (high - low) * rng.random(), digits)


def signed(rng: Random, low: float, high: float, digits: int = 2) -> float:
    return between(rng, low, high, digits) * rng.choice((-1, 1))


def shifted(value: float, power: int) -> float:
    """Multiply by 10**power and keep the digits."""
    return float(Decimal(repr(value)).scaleb(power))


def extreme_tags(inputs: Sequence[float], largest_loss: float) -> Iterator[str]:
    """Name the ways in which a case is not plain.

    >>> list(extreme_tags([0.0, 1e-12, 0.1234567], float("nan")))
    ['overflow', 'many-digits']
    """
    if not largest_loss < NEAR_OVERFLOW:
        yield "overflow"
    in_range = all(SMALLEST <= abs(number) <= LARGEST for number in inputs if number)
    if not in_range or LARGEST_LOSS < largest_loss < NEAR_OVERFLOW:
        yield "extreme-scale"
    if any(short(number, MOST_DIGITS) != number for number in inputs):
        yield "many-digits"
