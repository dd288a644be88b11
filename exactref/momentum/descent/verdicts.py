"""Proving that every faithful run ends within a case's tolerance, or showing one that does not."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from exactref.answers import agrees, rounded
from exactref.errors import InputError, located
from exactref.momentum.descent.floats import float_weights
from exactref.momentum.descent.inputs import Inputs, read_inputs
from exactref.momentum.descent.weights import error_upper, is_never_rounded, rounded_weights
from exactref.momentum.nearby import short_neighbours
from exactref.numbers.reading import OTHER_READING
from exactref.numbers.rounding import FORMATS, Format
from exactref.numbers.text import rounded_up
from exactref.records import Answer, Args, Case, CaseResult, Doubt, Settings, Tolerance, case_place

DEFAULT_TOLERANCE = {"float64": Tolerance(1e-9, 1e-12), "float32": Tolerance(1e-3, 1e-4)}
COMPARISON_SLACK = 1 + 2.0**-20  # A grader evaluates the tolerance in floats too.


def prove(cases: Sequence[Case], settings: Settings) -> Iterator[CaseResult | Doubt]:
    for case in cases:
        with located(case_place(case)):
            yield _prove_one(case, settings)


def _prove_one(case: Case, settings: Settings) -> CaseResult | Doubt:
    form, inputs = FORMATS[settings.precision], read_inputs(case.args)
    tolerance = case.tolerance or DEFAULT_TOLERANCE[form.name]
    written = expected = rounded_weights(inputs)
    if settings.reading != "written":
        expected = rounded_weights(read_inputs(case.args, settings.reading))
    expected = rounded(expected, tolerance)
    errors = _errors(inputs, form, written, expected, tolerance)
    result = CaseResult(case, expected, "safe", proved=errors, tolerance=tolerance)
    if _all_allowed(errors, expected, tolerance):
        return result
    result = result._replace(verdict="unproven", reason="The error bound exceeds the tolerance.")

    def float_runs() -> Iterator[dict[str, Answer]]:
        floats, other = float_weights(inputs, form.name), OTHER_READING[settings.reading]
        with suppress(InputError):  # No double stores some numbers.
            floats[f"the {other} reading"] = rounded_weights(read_inputs(case.args, other))
        yield floats

    def cause(witness: str, answer: Answer) -> tuple[str, str]:
        pairs = enumerate(zip(expected, answer, strict=True))
        index = next(i for i, (want, have) in pairs if not agrees(want, have, tolerance))
        return _cause(inputs, index, expected[index], answer[index], witness, result, form)

    return Doubt(result, float_runs, cause, lambda: _changes(inputs, result), lambda: result)


def _errors(
    inputs: Inputs, form: Format, written: list[float], expected: list[float], tolerance: Tolerance
) -> list[float]:
    errors = []
    for block, weight, target in zip(inputs.blocks(), written, expected, strict=True):
        error = error_upper(block, inputs.steps, form, weight, target)
        if not _all_allowed([error], [target], tolerance) and weight == target:
            error = 0.0 if is_never_rounded(block, inputs.steps, form) else error
        errors.append(error)
    return errors


def _all_allowed(errors: list[float], expected: list[float], tolerance: Tolerance) -> bool:
    return all(
        error < math.inf and error * COMPARISON_SLACK <= tolerance.allowed(weight)
        for error, weight in zip(errors, expected, strict=True)
    )


def _cause(
    inputs: Inputs, index: int, want: float, have: float, witness: str, of: CaseResult, form: Format
) -> tuple[str, str]:
    weight = f"weight {index}"
    if not (math.isfinite(want) and math.isfinite(have)):
        return "overflow", f"The run of {weight} overflows the float range."
    if (
        of.tolerance
        and of.tolerance.decimals is not None
        and abs(have - want) < 1.01 * of.tolerance.atol
    ):
        return "tie", f"It is a tie: {weight} lies on a rounding boundary."
    if witness.endswith("reading"):
        return "reading", f"The numbers as written and as stored give {weight} different values."
    sizes = (Fraction(want), inputs.lr, inputs.curvature[index], inputs.w0[index])
    if any(0 < abs(size) < form.tiny * 2**form.bits for size in sizes):
        return "underflow", f"Values underflow and lose their digits, which moves {weight}."
    if abs(have - want) < 10 * form.unit * (inputs.steps + 1) * abs(want):
        return "tolerance", f"The tolerance is tighter than ordinary rounding in {weight}."
    return "cancellation", f"Cancellation leaves rounding noise in {weight} beyond the tolerance."


def _changes(inputs: Inputs, result: CaseResult) -> Iterator[Args | Tolerance]:
    """Widen the tolerance if that leaves it meaningful; else move lr, or stop earlier."""
    assert result.proved is not None and result.tolerance is not None
    tolerance, worst = result.tolerance, max(result.proved)
    if tolerance.decimals is None and worst < 1e-3 * max(map(abs, result.expected)):
        yield tolerance._replace(atol=rounded_up(worst * COMPARISON_SLACK**2, 1))
    yield from ({"lr": rate} for _, rate in short_neighbours(inputs.lr)[:8])
    yield from ({"steps": inputs.steps // 10**n} for n in range(1, len(str(inputs.steps)) + 1))
