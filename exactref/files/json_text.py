"""JSON that loses no digit, and single values as people type them."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Set
from contextlib import suppress
from decimal import Decimal, InvalidOperation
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
from exactref.limits import MAX_EXPONENT, MAX_NESTING
from exactref.numbers.text import brief, fraction_text

_WORDS = {"none": None, "null": None, "true": True, "false": False, "nan": math.nan} | {
    sign + word: float(sign + word) for sign in ("", "+", "-") for word in ("inf", "infinity")
}
_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_TOKEN = re.compile(r"""  "(?:[^"\\]|\\.?)*+"?  |  '[^']*'  |  [^][(){},:"']+  |  [()]  """, re.X)
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_DEPTH_CHANGE = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_FIXES = [  # By what stands at the place of a syntax error.
    (r"\s*\Z", "The text ends too early. Close its brackets"),
    (r"None|True|False", "JSON spells these null, true and false"),
    (r"[-+]?\.|\+\d", "JSON needs a digit on each side of a point, as in 0.5, and no plus sign"),
    (r"/\s*\d", 'Put a fraction in quotes, as "1/3"'),
    (r"/[/*]|#", "JSON has no comments"),
    ("['\u2018\u201c\u201d]", "JSON needs straight double quotes"),
    (r",?\s*[]}]", "Look for a trailing comma or an unmatched bracket"),
    (r"", "Look for a missing comma, quote or bracket"),
]


def parse_json(text: str, first_line: int = 1) -> Any:
    """Parse JSON. A number that a float would change becomes a Decimal.

    >>> parse_json("[1, 1.0, 0.10, 0.10000000000000000001]")
    [1, 1.0, 0.1, Decimal('0.10000000000000000001')]
    """
    _check_nesting(text)
    try:
        return _DECODER.decode(text)
    except simplejson.JSONDecodeError as error:
        fix = next(fix for start, fix in _FIXES if re.compile(start).match(text, error.pos))
        found = text[error.pos : error.pos + 20].partition("\n")[0]
        place = f"line {error.lineno + first_line - 1}, column {error.colno}"
        raise InputError(f"{place}: not valid JSON at {brief(found)}. {fix}.") from None


def parse_value(text: str) -> Any:
    """Read one typed value, in JSON's or Python's spelling. Anything else stays text.

    >>> parse_value("[.5, 1E-6, 1/3, None]"), parse_value("30")
    ([0.5, 1e-06, '1/3', None], 30)
    """
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if _NUMBER.fullmatch(text):
        return _whole(text) if text.lstrip("+-").isdigit() else _decimal(text)
    if not text.startswith(("[", "(", "{", '"', "'")):
        return _WORDS.get(text.lower(), text)
    _check_nesting(text.replace("(", "[").replace(")", "]"))
    with suppress(InputError):
        return parse_json(text)
    try:
        return parse_json(re.sub(r",\s*]", "]", _TOKEN.sub(_as_json, text)))
    except InputError:
        raise InputError(
            f"{brief(text)} is not a value. Check its brackets, commas and keys."
        ) from None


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


def _whole(text: str) -> int | Decimal:
    # 640 is the least that a host program can set Python's limit on int digits to.
    return int(text) if len(text) <= 640 else Decimal(text)


def _decimal(text: str) -> float | Decimal:
    value = float(text)
    # In the normal range a double keeps any 15 digits.
    if (len(text) <= 15 and 1e-300 < abs(value) < 1e300) or repr(value) == text:
        return value
    try:
        exact = Decimal(text)
    except InvalidOperation:
        raise InputError(
            f"a number is {brief(text)}, but an exponent must lie within ±{MAX_EXPONENT:,}."
        ) from None
    if exact == Decimal(repr(value)):
        return value
    # Bare digits would read as an int the next time.
    return Decimal(f"{exact}.0") if str(exact).lstrip("-").isdigit() else exact


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(key, _)] = Counter(name for name, _ in pairs).most_common(1)
        first, second, *_ = (value for name, value in pairs if name == key)
        raise InputError(
            f"duplicate key {brief(key)}, with values {brief(first)} and {brief(second)}. Keep one."
        )
    return fields


_DECODER = simplejson.JSONDecoder(
    parse_float=_decimal, parse_int=_whole, object_pairs_hook=_object, allow_nan=True
)


def _check_nesting(text: str) -> None:
    """Sum the brackets outside strings, before the decoder would recurse into them."""
    if text.count("[") + text.count("{") <= MAX_NESTING:
        return
    unescaped = text.encode(errors="replace").replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = unescaped.translate(_DEPTH_CHANGE, _NOT_STRUCTURE + b"\x01\xff").replace(b'""', b"")
    changes = np.frombuffer(re.sub(b'"[^"]*"?', b"", marks), np.int8)
    if changes.cumsum(dtype=np.int8).max(initial=0) > MAX_NESTING:
        raise InputError(f"brackets nest more than {MAX_NESTING} deep, the limit. Flatten them.")


def _as_json(match: re.Match[str]) -> str:
    token = match[0].strip()
    if token in ("(", ")"):
        return "[" if token == "(" else "]"
    if not token or token[0] == '"':
        return token
    value = token[1:-1] if token[0] == "'" else parse_value(token)
    return json_text(value)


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
        return _spelled_out(parse_value(str(value)))
    if isinstance(value, Mapping):
        return _spelled_out(dict(value))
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
