"""On a case that is not safe: is a wrong value one that rounding can give there?"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from exactref.accuracy import spacing
from exactref.answers import agrees, error_of, is_finite, leaves, rounded, same_shape, within
from exactref.numbers.rounding import Format
from exactref.records import Answer, CaseResult

SPREAD = 16  # Times the largest error of the named variants, which are only a sample.
CLOSER = 1e-6  # Two runs that took one wrong branch are so much nearer each other than the answer.


class Excuse(NamedTuple):
    verdict: Literal["rounding", "undecided"]
    witness: str | None = None  # For `rounding`: the faithful variant that gives the same.


def excuse(
    result: CaseResult, got: Answer, variants: Mapping[str, Answer], form: Format
) -> Excuse | None:
    """Give None if the answer is wrong, whatever the rounding."""
    variants = {name: rounded(answer, result.tolerance) for name, answer in variants.items()}
    if not same_shape(result.expected, got):  # A count may decide a list's length.
        names = [name for name, its in variants.items() if agrees(its, got, result.tolerance)]
        is_lost = any(isinstance(x, float) and not is_finite(x) for x in leaves(got))
        return Excuse("rounding", names[0]) if names and not is_lost else None
    found = list(_of_each_leaf(result, got, variants, form))
    return None if None in found else max(filter(None, found), key=lambda e: e.witness is None)


def _of_each_leaf(
    result: CaseResult, got: Answer, variants: Mapping[str, Answer], form: Format
) -> Iterator[Excuse | None]:
    alike = {n: list(leaves(its)) for n, its in variants.items() if same_shape(got, its)}
    wanted = list(leaves(result.expected))
    scale = max((abs(x) for x in wanted if isinstance(x, float) and is_finite(x)), default=0)
    for index, (want, have) in enumerate(zip(wanted, leaves(got), strict=True)):
        if agrees(want, have, result.tolerance):
            continue
        theirs = {name: its[index] for name, its in alike.items()}
        if isinstance(want, float) and is_finite(form.round(want)) and not is_finite(have):
            yield None
        elif twins := [name for name, its in theirs.items() if _is_twin(want, its, have)]:
            yield Excuse("rounding", twins[0])
        else:
            seen = list(theirs.values())
            if isinstance(want, float):
                reach = _float_reach(result, index, want, seen, scale, form)
                is_near = error_of(want, have) <= reach
            else:
                is_near = _is_count_near(result, index, want, have, seen)
            yield Excuse("undecided") if is_near else None


def _is_twin(want: Any, theirs: Any, have: Any) -> bool:
    if all(isinstance(x, float) and math.isfinite(x) for x in (want, theirs, have)):
        return bool(abs(theirs - have) <= CLOSER * abs(theirs - want))
    return agrees(theirs, have, None)


def _float_reach(
    result: CaseResult, index: int, want: float, seen: Sequence[Any], scale: float, form: Format
) -> float:
    """A proved bound may be far too wide to mean much, so real runs must bear out a wide one."""
    if not math.isfinite(want):
        return 0.0
    errors = [error_of(want, each) for each in seen if is_finite(each)]
    reach = SPREAD * max([*errors, spacing(abs(want), form)])
    proved = result.proved[index] if result.proved else math.inf
    if proved < math.inf:
        reach = min(proved, max(reach, math.sqrt(form.unit) * scale))
    decimals = result.tolerance and result.tolerance.decimals
    # Rounding to decimals can part two floats by one more unit.
    return float(reach + (0 if decimals is None else 10.0**-decimals))


def _is_count_near(result: CaseResult, index: int, want: Any, have: Any, seen: list[Any]) -> bool:
    if result.proved is not None:
        return within(result.proved[index], want, have)
    others = [each for each in seen if each != want]
    if not (others or result.verdict == "unproven"):
        return False
    if not (type(want) is int and type(have) is int):
        return True
    # A variant that never ends, or ends with no count, leaves any count open.
    gaps = [abs(each - want) if type(each) is int else math.inf for each in others]
    return abs(have - want) <= 2 * max(gaps, default=0.5)
