"""Single values as people type them, in a table's cell or on the command line."""

import ast
import math
import re
import warnings
from contextlib import suppress
from typing import Any

from exactref.errors import InputError
from exactref.files.json_reading import parse_json, parse_number
from exactref.numbers.text import brief
from exactref.signatures import Kind, Signature

_WORDS = {"none": None, "null": None, "true": True, "false": False, "nan": math.nan} | {
    sign + word: float(sign + word) for sign in ("", "+", "-") for word in ("inf", "infinity")
}
_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_TYPOGRAPHY = str.maketrans("\N{MINUS SIGN}\N{NO-BREAK SPACE}", "- ")


def parse_value(text: str) -> Any:
    """Read one typed value, in JSON's or Python's spelling. Anything else stays text.

    >>> parse_value("[.5, 1E-6, 1/3, None]"), parse_value("30")
    ([0.5, 1e-06, '1/3', None], 30)
    """
    given = text.strip()
    text = given if "'" in given or '"' in given else given.translate(_TYPOGRAPHY)
    if _NUMBER.fullmatch(text):
        return parse_number(text)
    if not text.startswith(("[", "(", "{", '"', "'")):
        return _WORDS.get(text.lower(), given)
    if text[0] + text[-1] == "()" and _NUMBER.fullmatch(number := text[1:-1].strip()):
        raise InputError(
            f"{brief(text)} is ambiguous. Write -{number} for a negative, or [{number}] for a list."
        )
    with suppress(InputError):
        return parse_json(text)
    try:
        with warnings.catch_warnings(action="ignore"):  # Of escapes such as \d, which stay text.
            tree = ast.parse(text, mode="eval")
        return _value_of(tree.body, text.encode().splitlines())
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise InputError(
            f"{brief(text)} is not a value. Check its brackets, commas and keys, and their nesting."
        ) from None


def parse_argument(text: str, name: str, signature: Signature | None) -> Any:
    """Like `parse_value`, but for a parameter that takes text, 007 and none are text too."""
    if signature is None or signature.kinds.get(name) != Kind.TEXT or text[:1] in "\"'":
        return parse_value(text)
    # A default such as ord="fro" does not rule out ord=2.
    default = signature.defaults.get(name)
    is_number = isinstance(default, str) and default.isalpha() and _NUMBER.fullmatch(text)
    return parse_value(text) if is_number or text in ("None", "null") else text


def _value_of(node: ast.expr, lines: list[bytes]) -> Any:
    """Unlike `ast.literal_eval`, read a number from its spelling, so that no digit is lost."""
    match node:
        case ast.List(items) | ast.Tuple(items):
            return [_value_of(item, lines) for item in items]
        case ast.Dict(keys, items):
            pairs = zip(filter(None, keys), items, strict=True)
            fields = {_hashable(_value_of(k, lines)): _value_of(v, lines) for k, v in pairs}
            if len(fields) == len(items):
                return fields
        case ast.Constant(str(text)):
            return text
        case ast.Constant() | ast.Name() | ast.UnaryOp() | ast.BinOp():
            word = lines[node.lineno - 1][node.col_offset : node.end_col_offset].decode()
            if node.lineno == node.end_lineno and word[0] not in "[({\"'":
                return parse_value(word)
    raise ValueError("no plain value, or a key twice")


def _hashable(key: Any) -> Any:
    return tuple(map(_hashable, key)) if isinstance(key, list) else key
