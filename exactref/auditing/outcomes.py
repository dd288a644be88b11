"""The frozen records that an audit returns."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from exactref.auditing.diagnosis import Diagnosis
from exactref.auditing.judging import FAILING, Verdict, worst
from exactref.numbers.rounding import Precision
from exactref.records import Answer, Args


class CaseOutcome(NamedTuple):
    id: str
    verdict: Verdict
    message: str = ""  # What went wrong, on one line.
    details: Sequence[str] = ()
    line: int | None = None  # Of the solution's file, where it raised.
    # In a learner's view a hidden case has no args, expected or got.
    hidden: bool = False
    args: Args | None = None
    expected: Answer = None
    got: Answer = None
    added: bool = False  # A golden case, run only to tell rounding from a bug. It earns no points.
    # The largest error of its floats, and for each leaf how far the reference's formula may err.
    ulps: float | None = None
    share: float | None = None  # Of the tolerance.
    proved: Sequence[Any] | None = None


class WorstError(NamedTuple):
    """The two may come from different cases."""

    ulps: float
    share: float


class SolutionOutcome(NamedTuple):
    path: str
    exercise: str
    verdict: Verdict
    cases: Sequence[CaseOutcome]
    mistake: str | None = None  # The name of the known mistake that gives its answers.
    remarks: Sequence[str] = ()  # On the solution as a whole, the mistake and diagnosis first.
    example: CaseOutcome | None = None  # A small input that it fails on.
    replay: str | None = None
    is_file: bool = False
    diagnosis: Diagnosis | None = None  # Of a failure, if the solution can be run exactly.
    line: int | None = None  # Of its file, where digits are lost.
    precision: Precision = "float64"

    @property
    def worst_error(self) -> WorstError | None:
        """Over the cases whose answers hold floats, less those hidden from a learner."""
        errors = [(c.ulps, c.share) for c in self.cases if c.ulps is not None and not c.added]
        return WorstError(*map(max, zip(*errors, strict=True))) if errors else None


class Omission(NamedTuple):
    """A file or a case that was not judged."""

    name: str
    reason: str


class Audit(NamedTuple):
    solutions: Sequence[SolutionOutcome]
    warnings: Sequence[str] = ()  # About the cases themselves.
    unread: Sequence[Omission] = ()  # Files and folders that may be somebody's work.
    set_aside: Sequence[Omission] = ()  # Those that are not, such as helpers and tests.
    unchecked: Sequence[Omission] = ()  # Cases that have no exact answer.

    @property
    def verdict(self) -> Verdict:
        verdict = worst(solution.verdict for solution in self.solutions)
        return worst([verdict, "undecided"]) if self.unread or self.unchecked else verdict

    @property
    def ok(self) -> bool:
        return self.exit_status() == 0

    def exit_status(self, strict: bool = False) -> int:
        verdicts = {solution.verdict for solution in self.solutions}
        if verdicts & {*FAILING} or (strict and "rounding" in verdicts):
            return 1
        return 2 if self.verdict == "undecided" else 0

    def as_one_submission(self) -> "Audit":
        """Take all the files as one learner's, and keep the best for each exercise."""
        best: dict[str, SolutionOutcome] = {}
        for solution in sorted(self.solutions, key=_merit, reverse=True):
            best.setdefault(solution.exercise, solution)
        kept = {solution.path for solution in best.values()}
        others = dict.fromkeys(s.path for s in self.solutions if s.path not in kept)
        spare = [Omission(path, "it scores no higher") for path in others]
        return self._replace(solutions=list(best.values()), set_aside=[*self.set_aside, *spare])


def _merit(solution: SolutionOutcome) -> tuple[int, bool]:
    passed = sum(c.verdict in ("pass", "rounding") for c in solution.cases if not c.added)
    return passed, solution.verdict != "error"
