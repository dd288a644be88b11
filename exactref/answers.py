"""Comparing answers. Counts must be equal; floats get a tolerance."""

import math
import sys
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from exactref.numbers.rounding import nearest_float
from exactref.records import Answer, Tolerance


def plain(result: Any) -> Answer:
    """Turn what a float function returns, such as an array, into lists of built-in values."""
    if hasattr(result, "tolist"):
        result = result.tolist()
    if isinstance(result, list | tuple):
        return [plain(item) for item in result]
    return nearest_float(result) if isinstance(result, Fraction) else result


def leaves(answer: Answer) -> Iterator[Any]:
    if isinstance(answer, list | tuple):
        for item in answer:
            yield from leaves(item)
    else:
        yield answer


def leaves_of_each(*answers: Answer) -> Iterator[tuple[Any, ...]]:
    """Walk answers of one shape side by side."""
    return zip(*map(leaves, answers), strict=True)


def is_finite(leaf: Any) -> bool:
    """Tell whether `leaf` is a number in the float range. `math.isfinite` raises on a huge int."""
    return isinstance(leaf, int | float) and abs(leaf) <= sys.float_info.max


def error_of(expected: float, got: Any) -> float:
    """Give |got - expected|, which is infinite for NaN and for what is no number."""
    if got == expected:
        return 0.0
    return float(abs(got - expected)) if is_finite(got) else math.inf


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
    return is_finite(got) and abs(got - expected) <= tolerance.allowed(expected)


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
