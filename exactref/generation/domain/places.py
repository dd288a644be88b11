"""Naming the parts of a case's arguments, and editing them in place.

A pattern is a path from a parameter's name, in which `...` stands for each entry:
("X", ...) names the rows of X, and ("X", ..., 0) its first column.
"""

import math
from collections.abc import Mapping
from random import Random
from types import EllipsisType
from typing import Any

Pattern = tuple[str | int | EllipsisType, ...]
Values = dict[str, Any]  # Arguments as a solution gets them, and open to edits.
Place = tuple[Any, Any]  # A list or dict, and a key in it.


def places(args: Mapping[str, Any], pattern: Pattern) -> list[Place]:
    found: list[Place] = []
    holders: list[Any] = [args]
    for step in pattern:
        found = []
        for holder in holders:
            if isinstance(holder, list | dict):
                keys = range(len(holder)) if isinstance(holder, list) else holder
                found += [(holder, key) for key in keys if step is ... or key == step]
        holders = [holder[key] for holder, key in found]
    return found


def values_at(args: Mapping[str, Any], pattern: Pattern) -> list[Any]:
    return [holder[key] for holder, key in places(args, pattern)]


def lists_at(args: Mapping[str, Any], pattern: Pattern) -> list[list[Any]]:
    return [value for value in values_at(args, pattern) if isinstance(value, list)]


def number_places(args: Mapping[str, Any], pattern: Pattern) -> list[Place]:
    return [(holder, key) for holder, key in places(args, pattern) if is_number(holder[key])]


def numbers_at(args: Mapping[str, Any], pattern: Pattern) -> list[float]:
    return [value for value in values_at(args, pattern) if is_number(value)]


def length_at(args: Mapping[str, Any], pattern: Pattern) -> int | None:
    """Give the one length of the lists at `pattern`, or None if there are none or it varies."""
    lengths = {len(each) for each in lists_at(args, pattern)}
    return lengths.pop() if len(lengths) == 1 else None


def resize(args: Values, pattern: Pattern, length: int, rng: Random) -> None:
    """Cut each list, or extend it with copies of its own entries."""
    for each in lists_at(args, pattern):
        del each[length:]
        each += [copied(rng.choice(each)) for _ in range(length - len(each)) if each]


def is_number(value: Any) -> bool:
    """Leave out those near the ends of the float range, which no edit could safely scale."""
    return type(value) in (int, float) and (1e-300 < abs(value) < 1e300 or not value)


def is_binary(value: float) -> bool:
    """Tell whether a number has so few bits that sums and products of such do not round."""
    return (math.frexp(value)[0] * 2**10).is_integer()


def copied(value: Any) -> Any:
    if type(value) is list:
        return [copied(item) for item in value]
    return {key: copied(item) for key, item in value.items()} if type(value) is dict else value


def short(value: float, digits: int = 12) -> float:
    """Round to so many digits, which by default only clears the noise of float arithmetic."""
    return value if type(value) is int else float(f"{value:.{digits}g}") + 0.0


def label(pattern: Pattern) -> str:
    """Spell a pattern for a reader.

    >>> label(("X", ..., 0)), label(("p", "rate"))
    ('X[i][0]', "p['rate']")
    """
    letters = iter("ijklmn" * len(pattern))
    steps = (next(letters) if step is ... else repr(step) for step in pattern[1:])
    return f"{pattern[0]}{''.join(f'[{step}]' for step in steps)}"
