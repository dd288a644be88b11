"""Writing strict JSON that loses no digit."""

import math
from collections.abc import Iterator, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from functools import cache
from numbers import Integral, Rational
from os import PathLike
from typing import Any

import numpy as np
import simplejson
from simplejson import RawJSON

from exactref.answers import key_text
from exactref.errors import InputError
from exactref.files.json_reading import parse_number
from exactref.files.packing import Packed
from exactref.numbers.text import brief, fraction_text


def json_text(data: Any, indent: int | None = None, *, ascii_only: bool = True) -> str:
    """Write strict JSON.

    >>> json_text([Fraction(1, 3), Decimal("1e-400"), math.inf, np.arange(2)])
    '["1/3", 1E-400, "Infinity", [0, 1]]'
    """
    encode = _encoder(indent, ascii_only).encode
    try:
        return encode(data)
    except (ValueError, TypeError):  # It has no hook for inf, a very long int or a tuple key.
        return encode(_spelled_out(data))


def json_pieces(data: Mapping[str, Any]) -> Iterator[str]:
    """Write what `json_text` does, but each item of a packed list as a piece of its own."""
    if not any(isinstance(value, Packed) for value in data.values()):
        yield json_text(data)
        return
    for number, (key, value) in enumerate(data.items()):
        yield f"{', ' if number else '{'}{json_text(key)}: "
        if isinstance(value, Packed):
            yield from (f"{', ' if n else '['}{json_text(item)}" for n, item in enumerate(value))
        yield "]" if isinstance(value, Packed) else json_text(value)
    yield "}"


@cache
def _encoder(indent: int | None, ascii_only: bool) -> simplejson.JSONEncoder:
    return simplejson.JSONEncoder(
        indent=indent, ensure_ascii=ascii_only, use_decimal=False, default=_plain
    )


def _plain(value: Any) -> Any:
    """Turn a value that JSON lacks into one that it has."""
    if isinstance(value, Decimal):
        return RawJSON(str(value)) if value.is_finite() else str(value)
    if isinstance(value, Integral):
        return RawJSON(fraction_text(int(value)))
    if isinstance(value, Rational):
        return fraction_text(Fraction(int(value.numerator), int(value.denominator)))
    if isinstance(value, np.floating):
        return _spelled_out(parse_number(str(value)) if np.isfinite(value) else float(value))
    if isinstance(value, Mapping):
        return _spelled_out(dict(value))
    if isinstance(value, Packed | range):
        return _spelled_out(list(value))
    if isinstance(value, Set):
        return sorted(value)
    if isinstance(value, np.ndarray):
        return _spelled_out(list(np.asarray(value)) if value.ndim else value[()])
    if getattr(value, "is_Matrix", False) and 1 in value.shape:
        return list(value)
    if hasattr(value, "tolist"):
        return _spelled_out(value.tolist())
    if isinstance(value, PathLike):
        return str(value)
    raise InputError(f"{brief(value)} cannot be written as JSON. Use numbers, text and lists.")


def _spelled_out(value: Any) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        return str(Decimal(value))
    if type(value) is int:
        return _plain(value)
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key_text(key): _spelled_out(item) for key, item in value.items()}
    return [_spelled_out(item) for item in value] if isinstance(value, list | tuple) else value
