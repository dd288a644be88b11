"""The general path: any function's exact answer, its proof, and the plain run's check on it."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial
from itertools import chain, islice

from flint import fmpq

from exactref.answers import agrees, leaves, mapped, plain, rounded
from exactref.arithmetic.blocks import AnswerRun, BlockRun
from exactref.arithmetic.real import Real
from exactref.arithmetic.stops import NotExact
from exactref.collector import collector_paused
from exactref.errors import ExactrefError, located
from exactref.exercise import Exercise
from exactref.numbers.reading import Reading
from exactref.numbers.rounding import FORMATS, Precision
from exactref.numbers.text import brief, decimal_text, float_if_it_fits, significant
from exactref.records import (
    Answer,
    Args,
    Case,
    CaseResult,
    Doubt,
    LossyLine,
    Settings,
    Tolerance,
    case_place,
)
from exactref.reference.arguments import Call, call_of
from exactref.reference.program import Program
from exactref.signatures import Kind
from exactref.verdicts import tolerances
from exactref.verdicts.answer_bounds import (
    fits,
    is_explained,
    is_within_bounds,
    narrowest_format,
    passes,
    sets_tolerance,
    with_errors,
)
from exactref.verdicts.blame import lossy_lines
from exactref.verdicts.causes import cause_of, nearby_changes
from exactref.verdicts.closest import Closest, closest_comparison, midpoint
from exactref.verdicts.exact_runs import ExactRun, run_exactly
from exactref.verdicts.proofs import OVER_BUDGET, Gap, Proof
from exactref.verdicts.whole_numbers import by_annotations, typed_like
from exactref.verdicts.witnesses import PLAIN_RUN, Failure, FloatRuns, plain_answer

_TOO_WIDE = (
    "The error bound, which is for the worst case, exceeds the tolerance. "
    "In a case file, rtol and atol can widen that."
)
_NOT_SAMPLED = " Float variants were not tried, since the run is long; --budget allows them."


class GeneralProver:
    def __init__(self, exercise: Exercise) -> None:
        self._exercise, self._program = exercise, Program(exercise.reference, exercise.home)

    def prove(self, cases: Sequence[Case], settings: Settings) -> Iterator[CaseResult | Doubt]:
        settings = self._budgeted(settings)
        for case in cases:
            with located(case_place(case)):
                call = self._call(case.args)
            if FORMATS[settings.precision].is_16_bit:
                call = self._with_float_lists(call)
            yield self._prove(case, call, settings)

    @collector_paused()
    def exact_answer(self, args: Args, reading: Reading) -> Answer:
        call, settings = self._call(args), self._budgeted(Settings(reading=reading))
        exact = run_exactly(self._program, call, settings, on_blocks=AnswerRun)
        exact.run.release()
        # Only where the plain run differs does it take a proof to tell whether rounding is why.
        if not agrees(exact.answer, plain_answer(self._program, call, 10), Tolerance(1e-9, 0)):
            result = self._prove(Case("", args), call, settings)
            result = result.result if isinstance(result, Doubt) else result
            if result.verdict == "unchecked":
                raise NotExact(result.reason)
            return result.expected
        return self._typed(exact.answer, call)

    def float_answers(self, args: Args, precision: Precision) -> dict[str, Answer]:
        call, settings = self._call(args), self._budgeted(Settings(precision))
        proof = Proof(run_exactly(self._program, call, settings))
        named = FloatRuns(self._program, call, proof, settings).named()
        return {n: got for runs in named for n, got in runs.items() if not isinstance(got, Failure)}

    def lossy_lines(self, args: Args, settings: Settings) -> list[LossyLine]:
        settings = self._budgeted(settings)
        exact = run_exactly(self._program, self._call(args), settings)
        return lossy_lines(Proof(exact, settings.budget))

    def evidence(self, result: CaseResult, got: Answer) -> list[str]:
        settings = Settings(budget=self._exercise.budget)
        call = self._call(result.case.args)
        exact = run_exactly(self._program, call, settings, on_blocks=AnswerRun)
        closest = closest_comparison(exact.run.comparisons)
        if closest is None:
            return []
        a, b = (decimal_text(midpoint(value)) for value in (closest.a, closest.b))
        return [
            f"The reference's closest comparison is of {a} with {b}, "
            f"at line {closest.line.line}: {closest.line.source}"
        ]

    def _budgeted(self, settings: Settings) -> Settings:
        return settings._replace(budget=self._exercise.budget)

    def _place(self) -> str:
        code = getattr(self._exercise.reference, "__code__", None)
        return f"{code.co_filename}:{code.co_firstlineno}: " if code else ""

    def _call(self, args: Args) -> Call:
        return call_of(self._exercise.signature, args, self._exercise.array_parameters)

    def _with_float_lists(self, call: Call) -> Call:
        """A tensor rounds the 257 in a list of floats, though Python would keep it an exact int."""
        for name, value in call.named.items():
            if type(value) is not list or int not in map(type, leaves(value)):
                continue
            kind = self._exercise.signature.kinds[name] & (Kind.FLOAT | Kind.INT)
            floats = mapped(lambda x: float(x) if type(x) is int and abs(x) <= 2**53 else x, value)
            changed = call._replace(named={**call.named, name: floats})
            # With no annotation, ints stand for floats if floats give the same answer.
            answers = (plain_answer(self._program, each, 10) for each in (call, changed))
            if kind == Kind.FLOAT or (not kind and _are_alike(*answers)):
                call = changed
        return call

    def _unchecked(self, case: Case, call: Call, error: ExactrefError) -> CaseResult:
        result = CaseResult(case, None, "unchecked", reason=str(error), model="formula")
        raised = error.__cause__
        if not isinstance(raised, Exception) or isinstance(raised, ExactrefError):
            return result
        on_floats = plain_answer(self._program, call, 10)
        if not isinstance(on_floats, Failure):
            aside = f" Only the exact run raises this: on floats the answer is {brief(on_floats)}."
            return result._replace(reason=f"{error}{aside}")
        return result._replace(is_rejected=isinstance(raised, ValueError | AssertionError))

    @collector_paused()  # Or it would walk the whole tape several times.
    def _prove(self, case: Case, call: Call, settings: Settings) -> CaseResult | Doubt:
        try:
            exact = run_exactly(self._program, call, settings, on_blocks=BlockRun)
            if exact.run.has_blocks:
                if safe := self._proved_on_blocks(case, call, settings, exact):
                    return safe
                exact = run_exactly(self._program, call, settings)
        except ExactrefError as error:
            return self._unchecked(case, call, error)
        proof = Proof(exact, settings.budget)
        runs, form = FloatRuns(self._program, call, proof, settings), narrowest_format(exact)
        result = self._unjudged(case, call, proof, settings)
        answer, is_set = result.expected, sets_tolerance(self._exercise, case)
        # With 16 bits, real runs set a default tolerance where the proof could not.
        is_left_to_runs = form.is_16_bit and settings.witnesses and not is_set
        if is_left_to_runs and result.tolerance and not fits(answer, result):
            seen = [got for each in runs.named() for got in each.values()]
            result = result._replace(tolerance=tolerances.from_runs(result, seen))
        result = result._replace(expected=rounded(answer, result.tolerance))
        if not is_explained(runs, result, answer):
            reason = (
                f"{self._place()}{self._exercise.name} cannot be run exactly: it gives "
                f"{brief(runs.plain)} on floats and {brief(answer)} on exact numbers, and rounding "
                "is not why. It may keep state, catch an error, or read a float's bits, such as "
                "the sign of a zero."
            )
            return CaseResult(case, None, "unchecked", reason=reason, model="formula")
        if fits(answer, result):
            exact.run.release()
            return result._replace(verdict="safe", floats={PLAIN_RUN: runs.plain})
        gap, reason, *_ = proof.obstacle or (
            (Gap.BUDGET, OVER_BUDGET) if proof.is_loose else (None, _TOO_WIDE)
        )
        result = result._replace(reason=reason + _NOT_SAMPLED * runs.are_too_long)

        def searched() -> Iterator[dict[str, Answer]]:
            each = islice(runs.named(), 1 if runs.are_too_long else None)
            return (rounded(answers, result.tolerance) for answers in each)

        def changes() -> Iterator[Args | Tolerance]:
            args, operations = self._exercise.received(case.args), len(exact.run.tape)
            return iter(()) if runs.are_too_long else nearby_changes(result, args, operations)

        def without_witness() -> CaseResult:
            if runs.are_too_long or gap not in (Gap.BUDGET, Gap.UNMODELLED):
                return result
            sampled = chain(
                (got for each in runs.named() for got in each.values()), runs.magnified()
            )
            is_steady = all(passes(result, got) for got in sampled)
            return result._replace(verdict="likely-safe") if is_steady else result

        cause = partial(cause_of, result, proof, form)
        return Doubt(result, searched, cause, changes, without_witness)

    def _proved_on_blocks(
        self, case: Case, call: Call, settings: Settings, exact: ExactRun
    ) -> CaseResult | None:
        result = self._unjudged(case, call, Proof(exact, settings.budget), settings)
        exact.run.release()
        if not fits(answer := result.expected, result):
            return None
        on_floats = plain_answer(self._program, call, 10)
        if not is_within_bounds(result, answer, on_floats):
            return None
        expected = rounded(answer, result.tolerance)
        return result._replace(expected=expected, verdict="safe", floats={PLAIN_RUN: on_floats})

    def _unjudged(self, case: Case, call: Call, proof: Proof, settings: Settings) -> CaseResult:
        answer = self._typed(proof.exact.answer, call)
        if case.tolerance:  # A claim of 6.0 with a tolerance asks for a float.
            answer = typed_like(plain(case.claimed), answer)
        return with_errors(_described(case, answer, proof.exact, settings), proof, self._exercise)

    def _typed(self, answer: Answer, call: Call) -> Answer:
        return by_annotations(answer, self._exercise.signature, self._program, call)


def _are_alike(answer: Answer, other: Answer) -> bool:
    return not isinstance(answer, Failure) and agrees(answer, other, Tolerance(1e-12, 0))


def _described(case: Case, answer: Answer, exact: ExactRun, settings: Settings) -> CaseResult:
    closest = closest_comparison(exact.run.comparisons)
    margin, line = _margin(closest), closest and closest.line
    at = {"file": line.file, "line": line.line, "source": line.source} if line else None
    near = margin is not None and margin < settings.near
    remarks = [
        f"The exact answer holds the whole number {x.value}, which no double does. "
        "Return an int, with // for /, if every digit matters."
        for x in leaves(exact.result)
        if type(x) is Real and type(x.value) is fmpq and x.value.q == 1
        if abs(x.value) < 10**40 and int(x.estimate()) != x.value
    ]
    result = CaseResult(case, answer, "unproven", margin, at, near)
    return result._replace(model="formula", remarks=remarks[:1])


def _margin(closest: Closest | None) -> float | Decimal | None:
    return closest and float_if_it_fits(significant(midpoint(closest.gap), 3))
