"""Claimed answers. Whether "1" is text or a number in quotes, only the exact answer can tell."""

from decimal import Decimal
from typing import Any

from flint import fmpz

from exactref.answers import key_text
from exactref.errors import InputError
from exactref.files.typed_values import parse_value
from exactref.numbers.reading import as_written
from exactref.numbers.rounding import nearest_float
from exactref.records import UNCLAIMED, Answer, CaseResult


class Cell(str):
    """The text of a table's cell. Having no quotes, it says nothing about its type."""

    __slots__ = ()


def read_claim(value: Any) -> Answer:
    """Read an expected value. Its floats are doubles, and its strings stay strings."""
    if isinstance(value, list):
        return [item if type(item) in (int, float) else read_claim(item) for item in value]
    if isinstance(value, dict):
        return {key: read_claim(item) for key, item in value.items()}
    return _number(value) if isinstance(value, Decimal) else value


def unquoted(claim: Answer, like: Answer = None) -> Answer:
    """Read the strings of `claim` as the values that they spell, except where `like` has text.

    >>> unquoted(["1", "1", "1/4", "-inf", "ok"], like=["2", 2, 0.5, 0.5, 0.5])
    ['1', 1, 0.25, -inf, 'ok']
    """
    if isinstance(claim, list):
        likes = like if isinstance(like, list | tuple) and len(like) == len(claim) else None
        return list(map(unquoted, claim, likes or [None] * len(claim)))
    if isinstance(claim, dict):
        by_text = {key_text(k): item for k, item in like.items()} if isinstance(like, dict) else {}
        return {key: unquoted(item, by_text.get(key_text(key))) for key, item in claim.items()}
    if not isinstance(claim, str):
        return claim
    if isinstance(like, str):
        return str(claim)
    try:
        value = read_claim(parse_value(claim))
        return _number(value) if isinstance(value, str) else unquoted(value, like)
    except InputError:
        return str(claim)


def with_typed_claim(result: CaseResult) -> CaseResult:
    """Give the strings of a case's claim the types of its exact answer."""
    case = result.case
    if case.claimed is UNCLAIMED or result.verdict == "unchecked":
        return result
    claimed = unquoted(case.claimed, result.expected)
    same = claimed == case.claimed and not isinstance(case.claimed, Cell)
    return result if same else result._replace(case=case._replace(claimed=claimed))


def _number(value: str | Decimal) -> int | float:
    if (text := str(value)).isascii() and text.removeprefix("-").isdigit():
        return int(fmpz(text))  # int() refuses more than 4,300 digits.
    return nearest_float(as_written(value, "expected"))
