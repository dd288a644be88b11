"""Cases longer than a block of vector instructions, in which a library may run other code."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from math import ceil

from exactref.answers import leaves
from exactref.auditing.judging import Attempt
from exactref.exercise import Exercise
from exactref.generation import fair_results
from exactref.numbers.rounding import Precision
from exactref.records import Args, CaseResult

LENGTH = 100
MOST_STARTS, MOST_TRIED = 2, 6
DOUBLED, LONG = "doubled", "long"


def long_cases(
    exercise: Exercise, results: Sequence[CaseResult], precision: Precision
) -> Iterator[CaseResult]:
    """Repeat the lists of a few cases: first twice over, and then to a hundred entries or more."""
    starts = [r for r in results if 0 < _length(r.case.args) < LENGTH // 2]
    starts = sorted(starts, key=_novelty, reverse=True)[:MOST_TRIED]
    pairs = (_pair(exercise, start.case.args, precision) for start in starts)
    for number, pair in enumerate(islice(filter(None, pairs), MOST_STARTS), 1):
        for kind, result in zip((DOUBLED, LONG), pair, strict=True):
            case = result.case._replace(id=f"{kind}-{number}", notes={"repeats": kind})
            yield result._replace(case=case)


def _pair(exercise: Exercise, args: Args, precision: Precision) -> list[CaseResult]:
    doubled = fair_results(exercise, [_repeated(args, 2)], precision)
    long = doubled and fair_results(
        exercise, [_repeated(args, ceil(LENGTH / _length(args)))], precision
    )
    return long and doubled + long


def cases_that_count(attempts: Sequence[Attempt]) -> int:
    """Long cases come last, and the exercise may not mean to allow them.

    They count if the solution passes the doubled ones, so takes any length, and has no timeout.
    """
    kinds = [(a.result.case.notes.get("repeats"), a.verdict) for a in attempts]
    added = [(kind, verdict) for kind, verdict in kinds if kind in (DOUBLED, LONG)]
    is_excused = any(v == "timeout" or (kind == DOUBLED and v != "pass") for kind, v in added)
    return (
        len(attempts) - len(added) if is_excused and len(added) < len(attempts) else len(attempts)
    )


def _length(args: Args) -> int:
    """Give the commonest length of the flat lists."""
    lengths = Counter(len(value) for value in args.values() if _is_flat(value))
    return lengths.most_common(1)[0][0] if lengths else 0


def _is_flat(value: object) -> bool:
    return isinstance(value, list) and not any(isinstance(item, list | dict) for item in value)


def _repeated(args: Args, times: int) -> Args:
    length = _length(args)
    return {k: v * times if _is_flat(v) and len(v) == length else v for k, v in args.items()}


def _novelty(result: CaseResult) -> float:
    """Measure how far the answer is from the inputs, in tolerances: doing nothing must fail."""
    given = [x for x in leaves(dict(result.case.args)) if isinstance(x, int | float)]
    floats = [x for x in leaves(result.expected) if isinstance(x, float)]
    if not (given and floats and (tolerance := result.tolerance)):
        return 0.0
    return max(min(abs(x - y) for y in given) / (tolerance.allowed(x) or 1) for x in floats)
