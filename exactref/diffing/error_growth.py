"""Telling whether a float answer's error has grown, though it may still pass."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from exactref.accuracy import LeafError, leaf_errors
from exactref.answers import is_finite, mapped
from exactref.numbers.rounding import Format

GROWTH = 10
ROUNDING_ULPS = 16  # What any formula may lose, even where the reference's loses nothing.
# A proved bound is a worst case, far over real errors. Luck seldom moves those so many times.
LUCK = 100


class Growth(NamedTuple):
    old: float  # In ulps.
    new: float


def error_growth(old: Mapping[str, Any], new: Mapping[str, Any], form: Format) -> Growth | None:
    """Find the entry whose error grew most, if tenfold or more and past what rounding explains.

    Each side has a case's "expected" and "got", and may have the "proved" bounds of its entries.
    """
    before, after = (_errors(side, form) for side in (old, new))
    if [each.place for each in before] != [each.place for each in after]:
        return None
    bounds = new.get("proved") or old.get("proved")
    # With no bound, an entry that cancels is judged on the scale of the largest.
    widest = max((each.ulp for each in after), default=0)

    def rounding(was: LeafError) -> float:
        bound = bounds[was.place : was.place + 1] if isinstance(bounds, list) else []
        if not (bound and is_finite(bound[0])):
            return ROUNDING_ULPS * widest
        least, proved = ROUNDING_ULPS * was.ulp, float(bound[0])
        return max(least, min(proved, max(LUCK * max(was.error, least), proved / LUCK)))

    grown = [
        Growth(was.ulps, now.ulps)
        for was, now in zip(before, after, strict=True)
        if was.error < math.inf and now.error >= GROWTH * was.error and now.error > rounding(was)
    ]
    return max(grown, key=lambda each: each.new / max(each.old, 1), default=None)


def _errors(facts: Mapping[str, Any], form: Format) -> list[LeafError]:
    def as_float(leaf: Any) -> Any:
        return leaf if isinstance(leaf, int | str | None) else float(leaf)

    expected, got = (mapped(as_float, facts.get(key)) for key in ("expected", "got"))
    return list(leaf_errors(expected, got, form))
