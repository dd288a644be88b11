"""What a number means as it enters: what was written, or the double that stores it."""

import math
import re
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any, Literal

import numpy as np
from flint import fmpz

from exactref.errors import InputError
from exactref.limits import MAX_DIGITS, MAX_EXPONENT, MAX_LENGTH
from exactref.numbers.rounding import nearest_float
from exactref.numbers.text import brief

Reading = Literal["written", "stored"]
OTHER_READING: dict[Reading, Reading] = {"written": "stored", "stored": "written"}
NON_FINITE = {"Infinity": math.inf, "-Infinity": -math.inf, "NaN": math.nan}  # As files spell them.

_DECIMAL = re.compile(r"([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?", re.ASCII)


def as_written(value: Any, name: str = "the value") -> Fraction:
    """Read `value` as the number that its author wrote. `name` is for messages.

    >>> as_written(0.1), as_written("1/3")
    (Fraction(1, 10), Fraction(1, 3))
    """
    if isinstance(value, float) and math.isfinite(value):
        return Fraction(*Decimal(float.__repr__(value)).as_integer_ratio())
    if isinstance(value, Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return as_written(value[()], name)
    if not isinstance(value, str | float | Decimal | np.floating):
        raise _not_a_number(value, name)
    # The str of a NumPy float follows the print options, which may drop digits.
    text = np.format_float_scientific(value) if isinstance(value, np.floating) else str(value)
    top, slash, bottom = text.replace("\N{MINUS SIGN}", "-").partition("/")
    divisor = _read_decimal(bottom, value, name) if slash else 1
    if not divisor:
        raise InputError(f"{name} is {brief(value)}, which divides by zero. Change the divisor.")
    return _read_decimal(top, value, name) / divisor


def as_stored(value: Any, name: str = "the value") -> Fraction:
    """Read `value` as the binary value that a float program receives.

    That is the nearest double, or the very value of a float32 or float16.

    >>> as_stored(0.1), as_stored(np.float16(0.1))
    (Fraction(3602879701896397, 36028797018963968), Fraction(819, 8192))
    """
    written = as_written(value, name)
    stored = float(value) if has_narrow_floats(value) else nearest_float(written)
    if math.isinf(stored):
        raise InputError(
            f"{name} is {brief(value)}, which no double can store. Read it as written."
        )
    return Fraction(stored)


def has_narrow_floats(value: Any) -> bool:
    """Tell whether `value` is or holds a float32 or float16, whose two readings lie far apart."""
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind != "O":
            return bool(value.dtype.kind == "f" and value.dtype.itemsize < 8)
        value = value.ravel().tolist()
    elif isinstance(value, Mapping):
        value = list(value.values())
    if not isinstance(value, list | tuple) or {*map(type, value)} <= {float, int}:
        return False
    return any(map(has_narrow_floats, value))


def read_number(value: Any, name: str, reading: Reading) -> Fraction:
    if reading == "written":
        return as_written(value, name)
    if reading == "stored":
        return as_stored(value, name)
    raise InputError(f"reading is {brief(reading)}, but must be 'written' or 'stored'.")


def entries(value: Any, name: str, length: int | None = None) -> list[Any]:
    """Unpack a list, tuple, array or sympy Matrix by its first axis."""
    if getattr(value, "is_Matrix", False):
        value = list(value) if 1 in value.shape else value.tolist()
    elif isinstance(value, np.ndarray) and value.ndim:
        # A float32 must stay one, to be read by its own shortest spelling.
        value = value.tolist() if value.dtype in (float, int) else list(np.asarray(value))
    if not isinstance(value, list | tuple | range):
        raise InputError(f"{name} is {brief(value)}, but must be a list, such as [1.0, 2.0].")
    if length is not None and len(value) != length:
        raise InputError(f"{name} is {brief(value)}, but must have exactly {length} entries.")
    if len(value) > MAX_LENGTH:
        raise InputError(f"{name} has {len(value):,} entries, over the limit of {MAX_LENGTH:,}.")
    return list(value)


def read_vector(
    value: Any, name: str, reading: Reading, length: int | None = None
) -> list[Fraction]:
    items = entries(value, name, length)
    return [read_number(item, f"{name}[{i}]", reading) for i, item in enumerate(items)]


def read_whole(value: Any, name: str, most: int) -> int:
    """Read a whole number from 0 to `most`. `30.0` and `"30"` are whole too."""
    number = as_written(value, name)
    if number.denominator != 1 or not 0 <= number <= most:
        raise InputError(
            f"{name} is {brief(value)}, but must be a whole number from 0 to {most:,}."
        )
    return number.numerator


def as_received(value: Any, *, text: bool = False) -> Any:
    """Copy arguments as a float program receives them: ints stay, other numbers become floats.

    A string that spells a number is one, unless `text` is set.
    """
    if type(value) in (float, int, bool, type(None)):
        return value
    if isinstance(value, dict):
        return {key: as_received(item, text=text) for key, item in value.items()}
    if isinstance(value, list | tuple | range) or len(getattr(value, "shape", ())) > 0:
        return [as_received(item, text=text) for item in entries(value, "an argument")]
    if isinstance(value, str):
        if text or not all(_DECIMAL.fullmatch(part.strip()) for part in value.split("/", 1)):
            return value if text else NON_FINITE.get(value, value)
    elif isinstance(value, np.generic | np.ndarray) and not (
        value.dtype.kind == "f" and np.isfinite(value)
    ):
        return value.item()
    elif not isinstance(value, Rational | Decimal | float | np.floating | np.ndarray):
        return value  # Such as a function.
    if has_narrow_floats(value):
        return float(value)
    number = as_written(value)
    spelled_whole = isinstance(value, Rational) or str(value).strip().lstrip("+-").isdigit()
    return number.numerator if spelled_whole and number.denominator == 1 else nearest_float(number)


def _read_decimal(text: str, value: Any, name: str) -> Fraction:
    if len(text) > MAX_DIGITS:
        raise InputError(f"{name} has {len(text):,} characters, over the limit of {MAX_DIGITS:,}.")
    match = _DECIMAL.fullmatch(text.strip())
    if not match:
        raise _not_a_number(value, name)
    sign, whole, decimals, exponent = match.groups("")
    power = fmpz(exponent.lstrip("+") or "0")
    if abs(power) > MAX_EXPONENT:
        raise InputError(
            f"{name} is {brief(value)}, but an exponent must lie within ±{MAX_EXPONENT:,}."
        )
    digits = int(fmpz(sign.lstrip("+") + whole + decimals))
    return digits * Fraction(10) ** (int(power) - len(decimals))


def _not_a_number(value: Any, name: str) -> InputError:
    return InputError(
        f'{name} is {brief(value)}, but must be a finite number, such as 0.5, 1e-6 or "1/3".'
    )
