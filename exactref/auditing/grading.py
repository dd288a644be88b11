"""Auditing solutions on one set of cases: the calls to make, and what their replies add up to."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice

from exactref.auditing.case_sets import CaseSet, golden_set
from exactref.auditing.diagnosis import Catalogue, precision_hint
from exactref.auditing.jobs import Job, Runner
from exactref.auditing.judging import FAILING, Attempt, Judge, worst, worst_attempt
from exactref.auditing.messages import hidden_outcome, open_outcome, with_evidence
from exactref.auditing.outcomes import CaseOutcome, SolutionOutcome
from exactref.auditing.protocol import Call, Reply
from exactref.auditing.shrinking import plainest, shrink
from exactref.auditing.solutions import Solution
from exactref.errors import ExactrefError
from exactref.generation import known_mistakes
from exactref.records import FAIR, CaseResult, Mistake

REPEATS = 3  # Cases that are called once more at the end, to find state kept between calls.
CASES_FOR_NAMING = range(8, 100)
STATEFUL = "It gives different answers to one input: it keeps state between calls, or is random."
ARRAYS_ONLY = "It fails only when given NumPy arrays, which the exercise allows."
LISTS_ONLY = "It fails only when given lists, which the exercise allows."
NO_FAIR_CASE = "No safe case was run, so rounding cannot be told from a bug. Add a safe case."

Replay = Callable[[Solution, CaseSet, CaseResult | None], str]


class Grader:
    def __init__(self, case_set: CaseSet, runner: Runner, replay: Replay, learner: bool) -> None:
        self.case_set, self._runner, self._replay, self._learner = case_set, runner, replay, learner
        self._judge = Judge(case_set.exercise, case_set.precision)
        self._calls = [self._judge.calls(r.case.args, r) for r in case_set.results]
        self._mistakes = known_mistakes(case_set.exercise, case_set.examples)
        self._catalogue = Catalogue(self._mistakes, [c[0].args for c in self._calls])
        self._hidden = [learner and not result.case.is_visible for result in case_set.results]
        # What is shown to a learner comes from a process that ran before any hidden input did.
        self._plan = [self._batch(hidden) for hidden in (False, True)]

    def job(self, solution: Solution) -> Job:
        batches = [[call for _, call in batch] for batch in self._plan]
        # With no visible case, an empty call still shows a learner why a file does not load.
        return Job(solution, [batches[0] or [Call(self.case_set.exercise.name, {})], batches[1]])

    def attempts(self, replies: Sequence[Reply]) -> list[list[Attempt]]:
        """Judge a job's replies, and sort them by case."""
        planned = [entry for batch in self._plan for entry in batch]
        by_case: list[list[Attempt]] = [[] for _ in self._calls]
        for (index, call), reply in zip(planned, replies[-len(planned) :], strict=True):
            by_case[index].append(self._judge.judge(self.case_set.results[index], call, reply))
        return by_case

    def outcome(self, solution: Solution, replies: list[Reply], deep: bool) -> SolutionOutcome:
        """Give a solution its verdict. With `deep`, spend more calls on a small example."""
        by_case = self.attempts(replies)
        attempts = [worst_attempt(case) for case in by_case]
        verdict = worst(attempt.verdict for attempt in attempts)
        cases = [
            hidden_outcome(attempt, index + 1) if self._hidden[index] else open_outcome(attempt)
            for index, attempt in enumerate(attempts)
        ]
        name, is_file = self.case_set.exercise.name, solution.path is not None
        outcome = SolutionOutcome(solution.name, name, verdict, cases, is_file=is_file)
        # The first reply comes from a process that saw no hidden input.
        outcome = outcome._replace(remarks=list(_loading_remarks(replies[0])))
        if verdict not in FAILING:
            if verdict == "pass" or any(result.verdict in FAIR for result in self.case_set.results):
                return outcome
            if self._golden:
                wider = self._on(self.case_set.extended(self._golden.case_set.results, "golden"))
                outcome = wider.outcome(solution, self._runner.run_job(wider.job(solution)), deep)
                own, added = outcome.cases[: len(cases)], outcome.cases[len(cases) :]
                return outcome._replace(cases=[*own, *(c._replace(added=True) for c in added)])
            return outcome._replace(verdict="undecided", remarks=[*outcome.remarks, NO_FAIR_CASE])

        mistake = self._mistake(solution, attempts)
        hint = precision_hint(attempts, explained=mistake is not None)
        remarks = [*_call_remarks(by_case), *filter(None, [hint]), *outcome.remarks]
        failure = plainest([attempt for attempt in attempts if attempt.verdict == verdict])
        if not self._learner:
            example, alone = self._example(solution, failure, deep, STATEFUL in remarks)
            if not (alone or failure.reply.loading or STATEFUL in remarks):
                remarks.append(STATEFUL)
            # Without `deep`, the command runs all the cases, and so shrinks the failure.
            replay = self._replay(solution, self.case_set, alone if deep else None)
            outcome = outcome._replace(example=example, replay=replay)
        elif replies[0].loading:
            remarks = [f"The file does not load: {replies[0].message}"]
        if mistake:
            remarks.insert(0, f"Known mistake, {mistake.name}: {mistake.sentence}")
        return outcome._replace(mistake=mistake.name if mistake else None, remarks=remarks)

    def _mistake(self, solution: Solution, attempts: Sequence[Attempt]) -> Mistake | None:
        replies = [attempt.reply for attempt in attempts if attempt.verdict in FAILING]
        if not (self._mistakes and any(r.is_from_function for r in replies)):
            return None
        suspects = None
        # Many mistakes fit few cases by chance, and many cases are slow. Then the golden cases
        # choose the suspects, and ours only confirm one.
        suits = len(attempts) in CASES_FOR_NAMING and self._catalogue.is_affordable
        if not suits and self._golden:
            golden = self._golden
            by_case = golden.attempts(self._runner.run_job(golden.job(solution)))
            suspects = list(islice(golden._catalogue.explaining([*map(worst_attempt, by_case)]), 3))
        return next(self._catalogue.explaining(attempts, suspects), None)

    def _batch(self, hidden: bool) -> list[tuple[int, Call]]:
        chosen = [index for index, is_hidden in enumerate(self._hidden) if is_hidden == hidden]
        calls = [(index, call) for index in chosen for call in self._calls[index]]
        return calls + [(index, self._calls[index][0]) for index in chosen[:REPEATS]]

    @cached_property
    def _golden(self) -> "Grader | None":
        try:
            return self._on(golden_set(self.case_set.exercise, self.case_set.precision).checked())
        except ExactrefError:  # An author's exercise may have no way to draw cases.
            return None

    def _on(self, case_set: CaseSet) -> "Grader":
        return Grader(case_set, self._runner, self._replay, self._learner)

    def _example(
        self, solution: Solution, failure: Attempt, deep: bool, stateful: bool
    ) -> tuple[CaseOutcome, CaseResult | None]:
        """Find a failure to show, and its case if it fails without the calls before it."""
        reply, run = failure.reply, partial(self._runner.run, solution)

        def fails_alone(attempt: Attempt) -> bool:
            [again] = run([attempt.call])
            return self._judge.judge(attempt.result, attempt.call, again).verdict in FAILING

        shown = failure
        if not stateful and reply.is_from_function:
            stateful = not fails_alone(failure)
            if deep and not stateful:
                smaller = shrink(failure, self._judge, run, self.case_set.examples)
                shown = smaller if fails_alone(smaller) else failure
        name = failure.result.id if shown is failure else f"{failure.result.id}, shrunk"
        example = open_outcome(shown)._replace(id=name)
        example = with_evidence(example, shown, self.case_set.exercise) if deep else example
        return example, None if stateful or reply.loading else shown.result


def _loading_remarks(reply: Reply) -> Iterator[str]:
    for error, line in reply.passed_over:
        place = f" (line {line})" if line else ""
        yield f"A top-level statement failed and was passed over: {' '.join(error.split())}{place}"


def _call_remarks(by_case: Sequence[Sequence[Attempt]]) -> list[str]:
    """Say what the order and the form of the calls have to do with a failure."""
    answered = [[a for a in case if not (a.reply.lost or a.reply.skipped)] for case in by_case]
    for case in answered:
        lists = [attempt for attempt in case if not attempt.call.arrays]
        differ = len({repr(attempt.reply.value) for attempt in lists}) > 1
        if differ and any(attempt.verdict in FAILING for attempt in lists):
            return [STATEFUL]
    forms = {bool(a.call.arrays) for case in answered for a in case}
    failed = {bool(a.call.arrays) for case in answered for a in case if a.verdict in FAILING}
    if len(forms) == 2 and len(failed) == 1:
        return [ARRAYS_ONLY if True in failed else LISTS_ONLY]
    return []
