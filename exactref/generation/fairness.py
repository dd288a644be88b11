"""Which inputs may stand in a golden file, and with what tolerance."""

import math
from collections.abc import Sequence
from decimal import Decimal

from exactref import verdicts
from exactref.answers import agrees, leaves, rounded
from exactref.errors import ExactrefError
from exactref.exercise import Exercise
from exactref.numbers.rounding import Precision
from exactref.records import FAIR, Args, Case, CaseResult, Settings, Tolerance

ROOM = 4  # Times the proved error, for right solutions outside the proof's model.
LOOSEST = {"float64": 1e-8, "float32": 1e-1}  # Relative to a weight, or else to the largest.
CLEARANCE = 0.1  # From a rounding boundary, in units of the last decimal kept.


def fair_results(
    exercise: Exercise, inputs: Sequence[Args], precision: Precision = "float64"
) -> list[CaseResult]:
    """Keep the inputs that are valid and fair, with tight tolerances."""
    return [result for result in judge_inputs(exercise, inputs, precision) if result]


def judge_inputs(
    exercise: Exercise, inputs: Sequence[Args], precision: Precision, decimals: int | None = None
) -> list[CaseResult | None]:
    """Give a result for each input, or None if it is invalid, unfair or too loose to be useful."""
    settings = Settings(precision, witnesses=False)
    results = _assess(exercise, [Case("candidate", args) for args in inputs], settings)
    for index, result in enumerate(results):
        if result and result.tolerance:
            tolerance = _tight(result, precision) if decimals is None else _round(result, decimals)
            if tolerance != result.tolerance:
                case = result.case._replace(tolerance=tolerance)
                results[index] = _assess(exercise, [case], settings)[0] if tolerance else None
    return [result if result and result.verdict in FAIR else None for result in results]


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
    pairs = [(ROOM * error, size) for error, size in zip(result.proved, sizes, strict=True)]
    rtol = max((error / size for error, size in pairs if error < loosest * size), default=0)
    atol = max((error for error, size in pairs if not error < loosest * size), default=0)
    if not atol <= loosest * max(sizes, default=0) < math.inf:
        return None
    return Tolerance(_round_up(rtol), _round_up(atol))


def _round(result: CaseResult, decimals: int) -> Tolerance | None:
    unit = float(f"1e-{decimals}")
    tolerance, values = Tolerance.of_rounding(decimals), _floats(result)
    kept = rounded(values, tolerance)
    clear = agrees(kept, values, Tolerance(0.0, (0.5 - CLEARANCE) * unit))
    return tolerance if clear and (any(kept) or not any(values)) else None


def _round_up(value: float) -> float:
    """Give the least of 1, 2 or 5 times a power of ten that is at least `value`."""
    power = Decimal(value).adjusted()
    return next(up for n in (0, 1, 2, 5, 10) if (up := float(f"{n}e{power}")) >= value)
