"""The proved error of each float in an answer, and what follows from it."""

import math
from itertools import chain

from exactref.answers import agrees, error_of, leaves, leaves_of_each, rounded, same_shape, within
from exactref.arithmetic.kinds import format_of, kind_of
from exactref.arithmetic.operations import is_double
from exactref.arithmetic.real import Real
from exactref.exercise import Exercise
from exactref.numbers.rounding import FORMATS, SLACK, Format
from exactref.records import Answer, Case, CaseResult, Tolerance
from exactref.verdicts import tolerances
from exactref.verdicts.exact_runs import ExactRun
from exactref.verdicts.proofs import Proof
from exactref.verdicts.witnesses import NOT_RUN, PLAIN_RUN, FloatRuns

LUCK = 100  # How many times smaller than the plain run's the errors of others may happen to be.
# One in so many differing entries may stay unexplained: a few runs cannot hit each of many ties.
_ONE_MISSED_IN = 10


def sets_tolerance(exercise: Exercise, case: Case) -> bool:
    return bool(case.tolerance) or exercise.rtol is not None or exercise.atol is not None


def with_errors(result: CaseResult, proof: Proof, exercise: Exercise) -> CaseResult:
    """Add the tolerance in force, and each leaf's proved error."""
    given, form = result.case.tolerance, narrowest_format(proof.exact)
    sizes = [abs(leaf) for leaf in leaves(result.expected) if isinstance(leaf, float)]
    usual = tolerances.default_tolerance(sizes, form, exercise.rtol, exercise.atol)
    result = result._replace(tolerance=(given or usual) if sizes else None)
    if proof.obstacle:
        return result
    proved = proved_errors(proof.exact, proof, result.expected, given or usual)
    result = result._replace(proved=proved)
    is_left_to_errors = form.is_16_bit and not sets_tolerance(exercise, result.case)
    if is_left_to_errors and (pairs := tolerances.sized_errors(result)):
        return result._replace(tolerance=tolerances.from_errors(pairs, form) or usual)
    return result


def proved_errors(
    exact: ExactRun, proof: Proof, expected: Answer, tolerance: Tolerance
) -> list[float | None]:
    """Bound each float of an answer, no more tightly than the tolerance needs."""

    def error(leaf: Answer, near: Answer) -> float | None:
        if type(leaf) is not Real or type(leaf.value) is float:
            return 0.0 if type(near) is float else None
        last = 0 if is_double(leaf.value, near) else math.ulp(near)
        return proof.error(leaf, tolerance.allowed(near) - last) + last

    return [*map(error, leaves(exact.result), leaves(expected))]


def narrowest_format(exact: ExactRun) -> Format:
    """Find the format that the precision, or a cast in the function, holds numbers in."""
    kinds = {kind_of(float, True), *(x.kind for x in exact.run.tape)}
    narrowest = min((format_of(kind, exact.run.precision) for kind in kinds), key=lambda f: f.bits)
    return FORMATS[narrowest.name]


def passes(result: CaseResult, got: Answer) -> bool:
    return agrees(result.expected, rounded(got, result.tolerance), result.tolerance)


def fits(answer: Answer, result: CaseResult) -> bool:
    """Tell whether each float has a proved range whose ends pass, and so all between."""
    if result.proved is None:
        return False
    tolerance = result.tolerance or Tolerance(0, 0)
    for near, error in zip(leaves(answer), result.proved, strict=True):
        if error and tolerance.decimals is None:
            if not error * SLACK <= tolerance.allowed(near):
                return False
        elif error:
            ends = [near - 2 * error, near + 2 * error]
            if not agrees(rounded([near, near], tolerance), rounded(ends, tolerance), tolerance):
                return False
    return True


def is_within_bounds(result: CaseResult, answer: Answer, got: Answer) -> bool:
    errors = result.proved or ()
    return same_shape(answer, got) and all(map(within, errors, leaves(answer), leaves(got)))


def is_explained(runs: FloatRuns, result: CaseResult, answer: Answer) -> bool:
    """Tell whether the plain run is the exact one but for rounding."""
    if result.proved is not None:
        return is_within_bounds(result, answer, runs.plain)
    # Python raises at some overflows, past which the other float runs carry on with inf.
    if runs.plain in (NOT_RUN, "raises OverflowError") or passes(result, runs.plain):
        return True
    named = (got for each in runs.named() for name, got in each.items() if name != PLAIN_RUN)
    others = (got for got in chain(named, runs.magnified()) if not passes(result, got))
    if not same_shape(answer, runs.plain):
        return any(True for _ in others)
    # Each entry that the plain run misses must be missed, by a like amount, in some other run.
    gaps = _errors(answer, runs.plain)
    pairs = leaves_of_each(result.expected, rounded(runs.plain, result.tolerance))
    left = [place for place, (a, b) in enumerate(pairs) if not agrees(a, b, result.tolerance)]
    spared = len(left) // _ONE_MISSED_IN
    for got in others:
        if not same_shape(answer, got):
            return True
        errors = _errors(answer, got)
        left = [place for place in left if gaps[place] > LUCK * errors[place]]
        if len(left) <= spared:
            return True
    return False


def _errors(answer: Answer, got: Answer) -> list[float]:
    """Measure each float's error. Any other difference is infinite."""
    return [
        error_of(want, have) if type(want) is float else 0 if agrees(want, have, None) else math.inf
        for want, have in leaves_of_each(answer, got)
    ]
