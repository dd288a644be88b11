"""Real float runs of a user's function, in search of one that gives another answer."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from exactref.answers import plain
from exactref.arithmetic.float_runs import FLIPPED, MAGNIFIED, FloatRun, Variant, variants
from exactref.arithmetic.stops import NotExact, Stop
from exactref.collector import collector_paused
from exactref.errors import BudgetError, ExactrefError
from exactref.limits import MAX_SAMPLED_OPERATIONS
from exactref.numbers.rounding import FORMATS, working_precision
from exactref.records import Answer, Settings
from exactref.reference.arguments import Call
from exactref.reference.guard import clock
from exactref.reference.program import Program
from exactref.reference.results import exact_result
from exactref.verdicts.exact_runs import Reader, run_exactly, run_on
from exactref.verdicts.proofs import Gap, Proof

PLAIN_RUN = "the reference on floats"
STORED_READING = "the stored reading"
_OPERATIONS = 600_000  # For all the variants of one case, beyond the first few.
_FEWEST_VARIANTS = 3


class Failure(str):
    """What a run did in place of answering, such as "raises OverflowError"."""


ENDLESS = Failure("does not end")
NOT_RUN = Failure("could not be run")  # This says nothing about floats, so it is no witness.


class FloatRuns:
    def __init__(
        self,
        program: Program,
        call: Call,
        proof: Proof,
        settings: Settings,
        read: Reader = exact_result,
    ) -> None:
        self._program, self._call, self._read = program, call, read
        self._proof, self._settings = proof, settings
        self._operations = proof.bounds.operations + len(proof.run.comparisons)
        self._variants = variants(FORMATS[settings.precision])
        self._answers: dict[Variant, Answer] = {}
        self.are_too_long = self._operations > MAX_SAMPLED_OPERATIONS * settings.budget

    @cached_property
    def plain(self) -> Answer:
        """The answer of the untouched function."""
        # A run with a budget shows first whether floats end, since no clock works in a thread.
        obstacle = self._proof.obstacle
        if obstacle and obstacle.gap is Gap.COMPARISON and self.of(self._variants[0]) is ENDLESS:
            return ENDLESS if self._settings.precision == "float64" else NOT_RUN
        return plain_answer(self._program, self._call, 10 + self._operations * 1e-5)

    def named(self) -> Iterator[dict[str, Answer]]:
        """Give the runs that count as witnesses, a few at a time and the most telling first."""
        first, *others = self._variants
        if self.are_too_long:  # The caller may stop here.
            yield _that_ran({PLAIN_RUN: self.plain})
        yield _that_ran({PLAIN_RUN: self.plain, first.name: self.of(first)})
        if self._proof.unmodelled:
            yield _that_ran({variant.name: self.of(variant) for variant in FLIPPED})
        if self._settings.reading == "written":
            yield _that_ran({STORED_READING: self._stored})
        for variant in self._affordable(others):
            yield _that_ran({variant.name: self.of(variant)})

    def magnified(self) -> Iterator[Answer]:
        """Give runs with errors beyond the model's. They can cast doubt, but are no witnesses."""
        return map(self.of, self._affordable(MAGNIFIED))

    @collector_paused()
    def of(self, variant: Variant) -> Answer:
        if variant not in self._answers:
            form, budget = FORMATS[self._settings.precision], 20 * self._operations + 50_000
            try:
                with working_precision(192), clock(10 + budget * 1e-5):
                    run = FloatRun(variant, form, self._proof.merged, budget)
                    answer = run_on(self._program, self._call, run, self._read).answer
                    run.release()
            except (ExactrefError, Stop) as error:
                answer = _failure(error)
            self._answers[variant] = answer
        return self._answers[variant]

    @cached_property
    def _stored(self) -> Answer:
        try:
            settings = self._settings._replace(reading="stored")
            return run_exactly(self._program, self._call, settings, self._read).answer
        except ExactrefError as error:
            return NOT_RUN if isinstance(error, BudgetError) else _failure(error)

    def _affordable(self, choices: list[Variant]) -> list[Variant]:
        most = _OPERATIONS * self._settings.budget // (self._operations + 1)
        return choices[: max(_FEWEST_VARIANTS, most)]


def plain_answer(program: Program, call: Call, seconds: float) -> Answer:
    try:
        with clock(seconds):
            return plain(program.plain(call))
    except (Exception, Stop, SystemExit) as error:
        return _failure(error)


def _that_ran(runs: dict[str, Answer]) -> dict[str, Answer]:
    return {name: answer for name, answer in runs.items() if answer is not NOT_RUN}


def _failure(error: Any) -> Failure:
    cause = error.__cause__ or error if isinstance(error, ExactrefError) else error
    cause = cause.args[0] if isinstance(cause, Stop) else cause
    if type(cause) is BudgetError:
        return ENDLESS
    return (
        NOT_RUN
        if isinstance(cause, NotExact | BudgetError)
        else Failure(f"raises {type(cause).__name__}")
    )
