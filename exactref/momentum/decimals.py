"""Random short decimals, the same on every platform."""

from decimal import Decimal
from random import Random


def short(value: float, digits: int = 3) -> float:
    return float(f"{value:.{digits - 1}e}")


def between(rng: Random, low: float, high: float, digits: int = 2) -> float:
    return short(low + (high - low) * rng.random(), digits)


def signed(rng: Random, low: float, high: float, digits: int = 2) -> float:
    return between(rng, low, high, digits) * rng.choice((-1, 1))


def shifted(value: float, power: int) -> float:
    """Multiply by 10**power and keep the digits."""
    return float(Decimal(repr(value)).scaleb(power))
