"""Comparing answers. Counts must be equal; floats get a tolerance."""

import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import chain
from typing import Any

from exactref.numbers.rounding import nearest_float
from exactref.records import Answer, Tolerance


def plain(result: Any) -> Answer:
    """Turn what a float function returns, such as an array, into lists of built-in values."""
    if hasattr(result, "tolist"):
        result = result.tolist()
    if isinstance(result, list | tuple):
        return [item if type(item) is float else plain(item) for item in result]
    if isinstance(result, Mapping):
        return {_plain_key(key): plain(item) for key, item in result.items()}
    if isinstance(result, set | frozenset):
        return sorted(map(plain, result), key=set_order)
    if isinstance(result, Decimal):
        return float(result)
    return nearest_float(result) if isinstance(result, Fraction) else result


def set_order(item: Answer) -> tuple[float, str]:
    """Give the place of a set's item in an answer, which is a list: numbers first, by size."""
    return (item, "") if isinstance(item, int | float) else (math.inf, key_text(item))


def _plain_key(key: Any) -> Any:
    return tuple(map(_plain_key, key)) if isinstance(key, tuple) else plain(key)


def key_text(key: Any) -> str:
    """Spell a dict's key as JSON does. Keys are compared so, since files hold no other kind."""
    return key if isinstance(key, str) else json.dumps(key, default=str)


def _children(answer: Answer) -> list[Answer] | tuple[Answer, ...] | None:
    """Give the items of a list, or a dict's values in the order of their keys."""
    if isinstance(answer, dict):
        return [answer[key] for key in sorted(answer, key=key_text)]
    return answer if isinstance(answer, list | tuple) else None


def paired_children(expected: Answer, got: Answer) -> Iterator[tuple[Answer, Answer]] | None:
    """Match the items of two lists or two dicts, or give None if they do not match."""
    wanted, had = _children(expected), _children(got)
    if wanted is None or had is None or len(wanted) != len(had):
        return None
    if isinstance(expected, dict) != isinstance(got, dict):
        return None
    if isinstance(got, dict) and {*map(key_text, expected)} != {*map(key_text, got)}:
        return None
    return zip(wanted, had, strict=True)


def _is_flat(items: Iterable[Answer]) -> bool:
    """Tell whether all are leaves. A long list is then quick to walk."""
    return not any(issubclass(kind, list | tuple | dict) for kind in set(map(type, items)))


def leaves(answer: Answer) -> Iterator[Any]:
    if (children := _children(answer)) is None:
        return iter([answer])
    return iter(children) if _is_flat(children) else chain.from_iterable(map(leaves, children))


def leaf_paths(answer: Answer, above: tuple[Any, ...] = ()) -> Iterator[tuple[Any, ...]]:
    """Give the keys and indices that lead to each leaf, in the order of `leaves`.

    >>> list(leaf_paths({"b": [1.5, 2.5], "a": 3}))
    [('a',), ('b', 0), ('b', 1)]
    """
    if not isinstance(answer, list | tuple | dict):
        yield above
        return
    for key in sorted(answer, key=key_text) if isinstance(answer, dict) else range(len(answer)):
        yield from leaf_paths(answer[key], (*above, key))


def mapped(change: Callable[[Any], Any], answer: Answer) -> Answer:
    """Copy an answer with each leaf changed."""
    if isinstance(answer, dict):
        return {key: mapped(change, item) for key, item in answer.items()}
    if isinstance(answer, list | tuple):
        return [*map(change if _is_flat(answer) else partial(mapped, change), answer)]
    return change(answer)


def leaves_of_each(*answers: Answer) -> Iterator[tuple[Any, ...]]:
    """Walk answers of one shape side by side."""
    return zip(*map(leaves, answers), strict=True)


def is_finite(leaf: Any) -> bool:
    """Tell whether `leaf` is a number in the float range. `math.isfinite` raises on a huge int."""
    return isinstance(leaf, int | float) and abs(leaf) <= sys.float_info.max


def error_of(expected: float, got: Any) -> float:
    """Give |got - expected|, which is infinite for NaN and for what is no number."""
    if got == expected or (got != got and expected != expected):
        return 0.0
    return float(abs(got - expected)) if is_finite(got) and is_finite(expected) else math.inf


def same_shape(expected: Answer, got: Answer) -> bool:
    """Tell whether the lists and dicts nest alike, whatever their leaves."""
    if not isinstance(expected, list | tuple | dict):
        return not isinstance(got, list | tuple | dict)
    if type(expected) is type(got) is list and _is_flat(expected):
        return len(expected) == len(got) and _is_flat(got)
    pairs = paired_children(expected, got)
    return pairs is not None and all(same_shape(want, have) for want, have in pairs)


def agrees(expected: Answer, got: Answer, tolerance: Tolerance | None) -> bool:
    """Tell whether `got` passes. `True` and `3.0` are no counts; `3` is a fine float."""
    if isinstance(expected, list | tuple | dict):
        pairs = paired_children(expected, got)
        return pairs is not None and all(agrees(want, have, tolerance) for want, have in pairs)
    if not isinstance(expected, float):
        return type(got) is type(expected) and bool(got == expected)
    if isinstance(got, bool) or not isinstance(got, int | float):
        return False
    if math.isnan(expected):
        return got != got
    if tolerance is None or math.isinf(expected):
        return got == expected
    return is_finite(got) and abs(got - expected) <= tolerance.allowed(expected)


def within(proved: Any, expected: Any, got: Any) -> bool:
    """Tell whether the leaf `got` lies in `proved`, one entry of `CaseResult.proved`."""
    if type(expected) is type(got) is float and abs(got - expected) <= proved < math.inf:
        return True
    if isinstance(expected, float):
        unbounded = proved == math.inf and isinstance(got, float)
        return unbounded or agrees(expected, got, Tolerance(0.0, proved))
    if proved is None:  # The proof fixes the leaf's value.
        return agrees(expected, got, None)
    if got is not None and type(got) is not int:
        return False
    first, last, count = (math.inf if n is None else n for n in (*proved, got))
    return bool(first <= count <= last)


def rounded(answer: Answer, tolerance: Tolerance | None) -> Answer:
    """Round the floats of `answer` as a grader with `tolerance.decimals` does."""
    if tolerance is None or tolerance.decimals is None:
        return answer
    decimals = tolerance.decimals
    return mapped(lambda x: round(x, decimals) + 0.0 if isinstance(x, float) else x, answer)
