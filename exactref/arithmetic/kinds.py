"""The type that a number would have in the plain run, and so the format that would round it."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from exactref.numbers.rounding import FLOAT16, FLOAT32, FLOAT64, Format

_FORMAT_OF_TYPE: dict[type, Format] = {np.float32: FLOAT32, np.float16: FLOAT16}
_PYTHON_TYPES = (bool, int, float)


@dataclass(frozen=True, eq=False)
class Kind:
    type: type  # An int type too, where `max(0, x)` has picked its int.
    # Under a 16-bit precision only data is held in 16 bits, as in a tensor; options stay wide.
    is_data: bool
    is_narrow: bool

    @property
    def is_numpy(self) -> bool:
        return self.type not in _PYTHON_TYPES

    @property
    def is_whole(self) -> bool:
        return not issubclass(self.type, float | np.floating)


_KINDS: dict[tuple[type, bool], Kind] = {}


def kind_of(number_type: type, is_data: bool = False) -> Kind:
    """Give the one Kind of these traits, so that kinds compare by identity."""
    if (traits := (number_type, is_data)) not in _KINDS:
        _KINDS[traits] = Kind(*traits, is_data or number_type in _FORMAT_OF_TYPE)
    return _KINDS[traits]


FLOAT = kind_of(float)
DOUBLE = kind_of(np.float64)
INT = kind_of(int)


@cache
def promoted(a: Kind, b: Kind) -> Kind:
    """Give the kind of a + b."""
    plain = type(a.type(1) * b.type(1))
    return kind_of(plain, a.is_data or b.is_data)


@cache
def fractional(kind: Kind) -> Kind:
    """Give the kind of a quotient or a root."""
    if not kind.is_whole:
        return kind
    return kind_of(np.float64 if kind.is_numpy else float, kind.is_data)


@cache
def format_of(kind: Kind, precision: Format) -> Format:
    """Give the narrowest format in which a solution may hold a number of this kind."""
    if precision.is_16_bit and not kind.is_data:
        precision = FLOAT32
    own = _FORMAT_OF_TYPE.get(kind.type, FLOAT64)
    return Format(
        name=min(own, precision, key=lambda form: form.bits).name,
        bits=min(own.bits, precision.bits),
        least_exponent=max(own.least_exponent, precision.least_exponent),
        overflow_exponent=min(own.overflow_exponent, precision.overflow_exponent),
    )
