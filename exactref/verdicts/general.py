"""The verdict on one case of a user's own exercise. It rests on evidence, never on proof."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import chain
from typing import Any, NamedTuple

from exactref.answers import agrees, leaves, plain, rounded
from exactref.errors import BudgetError, ExactrefError, InputError, located
from exactref.exercise import Exercise
from exactref.numbers.reading import OTHER_READING, Reading
from exactref.numbers.rounding import Precision
from exactref.numbers.text import decimal_text, float_if_it_fits, significant
from exactref.records import (
    Answer,
    Args,
    Case,
    CaseResult,
    Fragility,
    Settings,
    Tolerance,
    Verdict,
    case_place,
)
from exactref.reference.calling import Reference
from exactref.reference.exact import Closest, midpoint
from exactref.reference.guard import clock
from exactref.reference.run import Stop
from exactref.reference.sampling import LANES, MAGNIFIED, sampled_answers
from exactref.verdicts.tracing import Trace, exact_trace

# One float32 slip in a float64 solution costs about 1e-8; honest rounding stays near 1e-15.
DEFAULT_RTOL = {"float64": 1e-10, "float32": 1e-4}
_REAL_RUN = "the reference on floats"
_SAMPLED = "random rounding"
_CLOSE = {"float64": 1e-12, "float32": 1e-4}  # A margin that a few roundings can cross.


class Failed(NamedTuple):
    """A run that gave no answer. Where that is the fault of rounding, it is a witness too."""

    text: str
    by_rounding: bool


def array_parameters(exercise: Exercise, cases: Sequence[Case]) -> tuple[str, ...]:
    reference = Reference(exercise.reference)
    for case in cases[:20]:
        with suppress(ExactrefError):
            if any(hasattr(value, "__len__") for value in case.args.values()):
                exact_trace(reference, case.args)
    return reference.array_parameters()


class GeneralProver:
    """Sets the exact run of a reference beside its float runs."""

    def __init__(self, exercise: Exercise) -> None:
        self.reference = Reference(exercise.reference)
        self.rtol, self.atol = exercise.rtol, exercise.atol

    def prove(self, cases: Sequence[Case], settings: Settings) -> Iterator[CaseResult]:
        return (self.assess(case, settings) for case in cases)

    def exact_answer(self, args: Args, reading: Reading) -> Answer:
        return exact_trace(self.reference, args, reading).answer

    def float_answers(self, args: Args, precision: Precision) -> dict[str, Answer]:
        runs = self._float_runs(args, exact_trace(self.reference, args), precision)
        return {name: got for name, got in runs if name and not isinstance(got, Failed)}

    def assess(self, case: Case, settings: Settings) -> CaseResult:
        with located(case_place(case)):
            trace = exact_trace(self.reference, case.args, settings.reading)
        runs = self._float_runs(case.args, trace, settings.precision)
        real = next(runs)
        answer = _typed_like(real[1], trace.answer)
        tolerance = self._tolerance(case, answer, settings.precision)
        expected = rounded(answer, tolerance)
        margin = _margin(trace.closest)
        verdict: Verdict = "likely-safe"
        fragility = None
        floats = {}
        for name, got in chain([real, self._other_reading(case.args, settings.reading)], runs):
            sampled = not name or name.startswith(_SAMPLED)
            if fragility and sampled:
                break
            failed = isinstance(got, Failed)
            shown = got.text if failed else rounded(got, tolerance)
            if not (failed or sampled):
                floats[name] = shown
            if fragility or (not failed and agrees(expected, shown, tolerance)):
                continue
            verdict = "unproven"
            if name and (not failed or got.by_rounding):
                verdict = "fragile"
                fragility = Fragility(name, shown, *_cause(name, got, margin, trace, settings))
        near = margin is not None and margin < settings.near
        line = trace.closest and trace.closest.line
        at = {"file": line.file, "line": line.line, "source": line.source} if line else None
        return CaseResult(
            case, expected, verdict, margin, at, near, None, tolerance, fragility, floats
        )

    def evidence(self, result: CaseResult, got: Answer) -> list[str]:
        closest = exact_trace(self.reference, result.case.args).closest
        if closest is None:
            return []
        a, b = (decimal_text(midpoint(value)) for value in (closest.a, closest.b))
        return [
            f"The reference's closest comparison is of {a} with {b}, "
            f"at line {closest.line.line}: {closest.line.source}"
        ]

    def _tolerance(self, case: Case, answer: Answer, precision: Precision) -> Tolerance | None:
        sizes = [abs(leaf) for leaf in leaves(answer) if isinstance(leaf, float)]
        if not sizes:
            return None
        if case.tolerance:
            return case.tolerance
        rtol = DEFAULT_RTOL[precision] if self.rtol is None else self.rtol
        if self.atol is not None:
            return Tolerance(rtol, self.atol)
        # An entry that cancels to nothing is judged on the scale of the largest one.
        scale = max((size for size in sizes if 0 < size < math.inf), default=0.01)
        return Tolerance(rtol, float(f"{rtol * scale / 100:.0e}"))

    def _other_reading(self, args: Args, reading: Reading) -> tuple[str, Any]:
        other = OTHER_READING[reading]
        try:
            answer = self.exact_answer(args, other)
        except ExactrefError as error:
            answer = _failure(error)
        return f"the {other} reading", answer

    def _float_runs(
        self, args: Args, trace: Trace, precision: Precision
    ) -> Iterator[tuple[str, Any]]:
        """Give each run's name and answer. One with no name can cast doubt, but is no witness."""
        answered = 0
        for answers in sampled_answers(
            self.reference, args, trace.operations, trace.arrays, precision
        ):
            if not answered:
                # Lane 0 has shown, on a budget, whether floats come to an end.
                ends = not isinstance(answers[0], BudgetError)
                yield _REAL_RUN, self._real_run(args, trace) if ends else _failure(answers[0])
            answered += len(answers)
            for lane, answer in answers.items():
                name = f"{_SAMPLED}, seed {lane}" if lane else f"{precision}, to nearest"
                got = _failure(answer) if isinstance(answer, ExactrefError) else answer
                yield "" if lane in MAGNIFIED else name, got
        if answered < LANES:
            yield "", Failed("was not run", by_rounding=False)

    def _real_run(self, args: Args, trace: Trace) -> Any:
        try:
            with clock(2 + trace.operations * 1e-5):
                return plain(self.reference.call(args, None, trace.arrays))
        except (Exception, Stop, SystemExit) as error:
            return _failure(error)


def _typed_like(real: Any, exact: Answer) -> Answer:
    """Make floats of the ints that are floats in a float run, such as those from np.sign."""
    if isinstance(exact, list) and isinstance(real, list) and len(exact) == len(real):
        return list(map(_typed_like, real, exact))
    return real if type(exact) is int and type(real) is float and real == exact else exact


def _failure(error: BaseException) -> Failed:
    if isinstance(error, BudgetError | Stop):
        return Failed("does not end", by_rounding=False)
    cause = error.__cause__ or error if isinstance(error, ExactrefError) else error
    numeric = isinstance(cause, ArithmeticError | ValueError | AssertionError)
    return Failed(f"raises {type(cause).__name__}", numeric and not isinstance(cause, InputError))


def _margin(closest: Closest | None) -> float | Decimal | None:
    if closest is None:
        return None
    return float_if_it_fits(significant(midpoint(closest.gap), 3))


def _cause(
    witness: str, got: Any, margin: float | Decimal | None, trace: Trace, settings: Settings
) -> tuple[str, str]:
    if trace.closest and margin is not None and margin < _CLOSE[settings.precision]:
        how = f"within {margin:g} of each other" if margin else "exactly equal"
        cause = "near tie" if margin else "tie"
        return cause, f"The sides of a comparison at {trace.closest.line} are {how}."
    if witness.endswith("reading"):
        return "reading", "The answer changes when the inputs are rounded to doubles."
    if got == Failed("raises OverflowError", True) or any(map(_not_finite, leaves(got))):
        return "overflow", "Floats leave their range, or divide by a zero that rounding made."
    return "rounding", "Rounding errors grow, or terms cancel, until the answer changes."


def _not_finite(leaf: Any) -> bool:
    return isinstance(leaf, float) and not math.isfinite(leaf)
