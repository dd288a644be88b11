"""Comparing answers. Counts must be equal; floats get a tolerance."""

import math
from collections.abc import Iterator
from typing import Any

from exactref.records import Answer, Tolerance


def leaves(answer: Answer) -> Iterator[Any]:
    if isinstance(answer, list | tuple):
        for item in answer:
            yield from leaves(item)
    else:
        yield answer


def same_shape(expected: Answer, got: Answer) -> bool:
    """Tell whether the lists nest alike, whatever their leaves."""
    if not isinstance(expected, list | tuple):
        return not isinstance(got, list | tuple)
    return (
        isinstance(got, list | tuple)
        and len(got) == len(expected)
        and all(map(same_shape, expected, got))
    )


def agrees(expected: Answer, got: Answer, tolerance: Tolerance | None) -> bool:
    """Tell whether `got` passes. `True` and `3.0` are no counts; `3` is a fine float."""
    if isinstance(expected, list | tuple):
        return (
            isinstance(got, list | tuple)
            and len(got) == len(expected)
            and all(agrees(want, have, tolerance) for want, have in zip(expected, got, strict=True))
        )
    if not isinstance(expected, float):
        return type(got) is type(expected) and bool(got == expected)
    if isinstance(got, bool) or not isinstance(got, int | float):
        return False
    if tolerance is None or math.isinf(expected):
        return got == expected
    return abs(got) < 2**1024 and abs(got - expected) <= tolerance.allowed(expected)


def within(proved: Any, expected: Any, got: Any) -> bool:
    """Tell whether the leaf `got` lies in `proved`, one entry of `CaseResult.proved`."""
    if isinstance(expected, float):
        unbounded = proved == math.inf and isinstance(got, float)
        return unbounded or agrees(expected, got, Tolerance(0.0, proved))
    if got is not None and type(got) is not int:
        return False
    first, last, count = (math.inf if n is None else n for n in (*proved, got))
    return bool(first <= count <= last)


def rounded(answer: Answer, tolerance: Tolerance | None) -> Answer:
    """Round the floats of `answer` as a grader with `tolerance.decimals` does."""
    if tolerance is None or tolerance.decimals is None:
        return answer
    if isinstance(answer, list | tuple):
        return [rounded(item, tolerance) for item in answer]
    return round(answer, tolerance.decimals) + 0.0 if isinstance(answer, float) else answer
