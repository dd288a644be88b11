"""Reading JSON with no digit lost, and saying what is wrong with broken JSON."""

import re
from collections import Counter
from decimal import Decimal, InvalidOperation
from typing import Any

import simplejson
from simplejson.decoder import JSONArray, JSONObject  # type: ignore[attr-defined]

from exactref.errors import InputError
from exactref.files.packing import Packed
from exactref.limits import MAX_EXPONENT
from exactref.numbers.text import brief

_LIST_OF_OBJECTS = re.compile(r"\[\s*{")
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
    return _decode(_DECODER, text, first_line)


def parse_json_file(text: str) -> Any:
    """Like `parse_json`, but a long list of objects at the top, or one key down, comes packed."""
    return _decode(_PACKING_DECODER, text, 1)


def parse_number(text: str) -> int | float | Decimal:
    return _whole(text) if text.lstrip("+-").isdigit() else _decimal(text)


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


def _scan_top(text: str, idx: int) -> tuple[Any, int]:
    if text.startswith("{", idx):
        fields, end = JSONObject((text, idx + 1), "utf-8", True, _scan_packing, None, _object)
        return fields, end
    return _scan_packing(text, idx)


def _scan_packing(text: str, idx: int) -> tuple[Any, int]:
    if not _LIST_OF_OBJECTS.match(text, idx):
        return _DECODER.raw_decode(text, idx)
    items = Packed[Any]()

    def scan_item(text: str, idx: int) -> tuple[None, int]:
        item, end = _DECODER.raw_decode(text, idx)
        items.append(item)
        return None, end

    _, end = JSONArray((text, idx + 1), scan_item)
    return items.finished(), end


_PACKING_DECODER = simplejson.JSONDecoder()
_PACKING_DECODER.scan_once = _scan_top


def _decode(decoder: simplejson.JSONDecoder, text: str, first_line: int) -> Any:
    try:
        return decoder.decode(text)
    except RecursionError:
        raise InputError("brackets nest too deeply. Flatten them.") from None
    except simplejson.JSONDecodeError as error:
        fix = next(fix for start, fix in _FIXES if re.compile(start).match(text, error.pos))
        found = text[error.pos : error.pos + 20].partition("\n")[0]
        place = f"line {error.lineno + first_line - 1}, column {error.colno}"
        raise InputError(f"{place}: not valid JSON at {brief(found)}. {fix}.") from None
