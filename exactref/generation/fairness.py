"""Which inputs may stand in a golden file, and with what tolerance."""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import TypeGuard

from exactref import verdicts
from exactref.answers import agrees, leaves, rounded
from exactref.checking import claim_is_wrong
from exactref.errors import ExactrefError, InputError
from exactref.exercise import Exercise
from exactref.numbers.rounding import FORMATS, Precision
from exactref.numbers.text import brief
from exactref.records import FAIR, Args, Case, CaseResult, Settings, Tolerance, case_place

ROOM = 4  # Times the proved error, for right solutions outside the proof's model.
# Relative to a weight, or else to the largest.
LOOSEST = {"float64": 1e-8, "float32": 0.1, "float16": 0.1, "bfloat16": 0.1}
CLEARANCE = 0.1  # From a rounding boundary, in units of the last decimal kept.


def fair_results(
    exercise: Exercise, inputs: Sequence[Args], precision: Precision = "float64"
) -> list[CaseResult]:
    """Keep the inputs that are valid and fair, with tight tolerances."""
    cases = [Case("candidate", args) for args in inputs]
    return [result for result in judge_cases(exercise, cases, precision) if is_fair(result)]


def judge_cases(
    exercise: Exercise, cases: list[Case], precision: Precision, decimals: int | None = None
) -> list[CaseResult | None]:
    """Give a result for each case, or None if it is invalid or too loose to be useful."""
    settings = Settings(precision, witnesses=False)
    results = _assess(exercise, cases, settings)
    for index, result in enumerate(results):
        if result and result.tolerance:
            if decimals is None:
                tolerance = (_tight if exercise.hooks else _with_room)(result, precision)
            else:
                tolerance = rounding_tolerance(_floats(result), decimals)
            if tolerance != result.tolerance:
                case = result.case._replace(tolerance=tolerance)
                results[index] = _assess(exercise, [case], settings)[0] if tolerance else None
    return results


def is_fair(result: CaseResult | None) -> TypeGuard[CaseResult]:
    return result is not None and result.verdict in FAIR


def refuse_unfit(results: Iterable[CaseResult], consequence: str) -> None:
    """Refuse an author's cases if one is unfair or claims a wrong value."""
    faults = [(result, fault) for result in results if (fault := _fault(result))]
    if faults:
        result, fault = faults[0]
        more = f" ({len(faults):,} cases are unfit in all)" if faults[1:] else ""
        raise InputError(
            f"{case_place(result.case)} {fault}{more}. {consequence}."
            " `exactref check` says what to change."
        )


def _fault(result: CaseResult) -> str | None:
    if result.verdict == "unchecked":
        return f"is unchecked, so it has no exact answer: {str(result.reason).rstrip('.')}"
    if claim_is_wrong(result):
        return f"claims {brief(result.claimed)}, but the answer is {brief(result.expected)}"
    return None if result.verdict in FAIR else f"is {result.verdict}, so a right solution may fail"


def _assess(exercise: Exercise, cases: list[Case], settings: Settings) -> list[CaseResult | None]:
    try:
        return list(verdicts.assess(exercise, cases, settings))
    except ExactrefError:
        if len(cases) == 1:
            return [None]
    return [result for case in cases for result in _assess(exercise, [case], settings)]


def _floats(result: CaseResult) -> list[float]:
    return [leaf for leaf in leaves(result.expected) if isinstance(leaf, float)]


def _tight(result: CaseResult, precision: Precision) -> Tolerance | None:
    """Use rtol where it can be tight, and atol for the weights near a zero crossing."""
    if result.proved is None:
        return result.tolerance
    sizes, loosest = [abs(value) for value in _floats(result)], LOOSEST[precision]
    unit = FORMATS[precision].unit  # Where a loop does not round at all, a closed form still does.
    proved = zip(result.proved, sizes, strict=True)
    pairs = [(ROOM * max(error, unit * size), size) for error, size in proved]
    rtol = max((error / size for error, size in pairs if error < loosest * size), default=0)
    atol = max((error for error, size in pairs if not error < loosest * size), default=0)
    if not atol <= loosest * max(sizes, default=0) < math.inf:
        return None
    return Tolerance(round_up(rtol), round_up(atol))


def _with_room(result: CaseResult, precision: Precision) -> Tolerance | None:
    """Widen the tolerance of a user's own exercise where the proved error comes near it."""
    tolerance, values = result.tolerance, _floats(result)
    if result.proved is None or tolerance is None:
        return tolerance
    pairs = zip(leaves(result.expected), result.proved, strict=True)
    needs = [(ROOM * error, leaf) for leaf, error in pairs if isinstance(leaf, float)]
    atol = max((need for need, leaf in needs if need > tolerance.allowed(leaf)), default=0)
    if atol > max(LOOSEST[precision] * max(map(abs, values)), 10 * tolerance.atol):
        return None
    return tolerance._replace(atol=max(tolerance.atol, round_up(atol)))


def rounding_tolerance(values: list[float], decimals: int) -> Tolerance | None:
    """Give None unless every value is clear of a boundary, and rounding leaves something."""
    unit, tolerance = float(f"1e-{decimals}"), Tolerance.of_rounding(decimals)
    kept = rounded(values, tolerance)
    clear = agrees(kept, values, Tolerance(0.0, (0.5 - CLEARANCE) * unit))
    return tolerance if clear and (any(kept) or not any(values)) else None


def round_up(value: float) -> float:
    """Give the least of 1, 2 or 5 times a power of ten that is at least `value`."""
    power = Decimal(value).adjusted()
    return next(up for n in (0, 1, 2, 5, 10) if (up := float(f"{n}e{power}")) >= value)
