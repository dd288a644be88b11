"""The frozen records that an audit returns."""

from collections.abc import Sequence
from typing import NamedTuple

from exactref.auditing.judging import FAILING, Verdict, worst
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


class SolutionOutcome(NamedTuple):
    path: str
    exercise: str
    verdict: Verdict
    cases: Sequence[CaseOutcome]
    mistake: str | None = None  # The name of the known mistake that gives its answers.
    remarks: Sequence[str] = ()  # On the solution as a whole, the mistake's sentence first.
    example: CaseOutcome | None = None  # A small input that it fails on.
    replay: str | None = None
    is_file: bool = False


class Audit(NamedTuple):
    solutions: Sequence[SolutionOutcome]
    warnings: Sequence[str] = ()  # About the cases themselves.

    @property
    def verdict(self) -> Verdict:
        return worst(solution.verdict for solution in self.solutions)

    @property
    def ok(self) -> bool:
        return self.exit_status() == 0

    def exit_status(self, strict: bool = False) -> int:
        verdicts = {solution.verdict for solution in self.solutions}
        if verdicts & {*FAILING} or (strict and "rounding" in verdicts):
            return 1
        return 2 if "undecided" in verdicts else 0
