"""Rounding many runs at once. They are held in long doubles, which stand for "not rounded"."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np


class Format(NamedTuple):
    bits: int
    least_exponent: int  # Of the smallest subnormal.
    most_exponent: int  # Finite numbers are under 2**most_exponent.


FORMATS = {
    "float64": Format(53, -1074, 1024),
    "float32": Format(24, -149, 128),
    "float16": Format(11, -24, 16),
    "bfloat16": Format(8, -133, 128),
}


def long_double(value: Fraction) -> np.longdouble:
    shift = 62 - value.numerator.bit_length() + value.denominator.bit_length()
    return np.ldexp(np.longdouble(np.int64(int(value * Fraction(2) ** shift))), -shift)


def rounded(x: np.ndarray, form: Format, direction: np.ndarray | int = 0) -> np.ndarray:
    """Round up where `direction` is 1, down where it is -1, and to nearest where it is 0."""
    exponent = np.maximum(np.frexp(x)[1] - form.bits, form.least_exponent)
    scaled = np.ldexp(x, -exponent)
    whole = np.rint(scaled)
    whole += direction * ((scaled - whole) * direction > 0)
    near = np.ldexp(whole, exponent)
    return np.where(abs(near) < np.ldexp(np.longdouble(1), form.most_exponent), near, near * np.inf)
