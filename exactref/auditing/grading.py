"""Auditing solutions on one set of cases: the calls to make, and what their replies add up to."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from shlex import quote
from typing import NamedTuple

from exactref.auditing.case_sets import FRESH, CaseSet, golden_set
from exactref.auditing.diagnosis import Finding, Inquiry
from exactref.auditing.hints import decimals_hint, errs_as_float32, narrow_format, size_hint
from exactref.auditing.jobs import Job, Runner
from exactref.auditing.judging import FAILING, Attempt, Judge, returns_nothing, worst, worst_attempt
from exactref.auditing.long_cases import cases_that_count
from exactref.auditing.messages import hidden_outcome, open_outcome, with_evidence
from exactref.auditing.naming import Namer
from exactref.auditing.outcomes import SolutionOutcome
from exactref.auditing.protocol import Call, Reply
from exactref.auditing.shrinking import shrink
from exactref.auditing.solutions import Solution
from exactref.errors import ExactrefError
from exactref.generation import EXTREME_TAGS
from exactref.numbers.rounding import FORMATS
from exactref.records import FAIR, CaseResult, Mistake

REPEATS = 3  # Cases that are called once more at the end, to find state kept between calls.
STATEFUL = "It gives different answers to one input: it keeps state between calls, or is random."
ARRAYS_ONLY = "It fails only when given NumPy arrays, which the exercise allows."
LISTS_ONLY = "It fails only when given lists, which the exercise allows."
NO_RETURN = "It returns None. It must return its answer: printing it is not enough."
NO_FAIR_CASE = "No safe case was run, so rounding cannot be told from a bug. Add a safe case."

Replay = Callable[[Solution, CaseSet, CaseResult | None], str]


class Graded(NamedTuple):
    """A solution with its verdict, before any failure is explained."""

    grader: "Grader"  # Whose cases these are.
    outcome: SolutionOutcome
    by_case: Sequence[Sequence[Attempt]]
    first_reply: Reply
    inquiry: Inquiry


class Grader:
    def __init__(self, case_set: CaseSet, runner: Runner, replay: Replay, learner: bool) -> None:
        self.case_set, self._runner, self._replay, self._learner = case_set, runner, replay, learner
        self._judge = Judge(case_set.exercise, case_set.settings)
        self._calls = [self._judge.calls(r.case.args, r) for r in case_set.results]
        self._namer, self._form = Namer(case_set), FORMATS[case_set.settings.precision]
        self._hidden = [learner and not result.case.is_visible for result in case_set.results]
        # What is shown to a learner comes from a process that ran before any hidden input did.
        self._plan = [self._batch(hidden) for hidden in (False, True)]

    def job(self, solution: Solution) -> Job:
        batches = [[call for _, call in batch] for batch in self._plan]
        # With no visible case, an empty call still shows a learner why a file does not load.
        return Job(solution, [batches[0] or [Call(self.case_set.exercise.name, {})], batches[1]])

    def graded(self, solution: Solution, replies: list[Reply]) -> Graded:
        by_case = self._by_case(replies)
        attempts = [worst_attempt(case) for case in by_case]
        del attempts[cases_that_count(attempts) :], by_case[len(attempts) :]
        verdict = worst(attempt.verdict for attempt in attempts)
        cases = [
            hidden_outcome(each, index + 1)
            if self._hidden[index]
            else open_outcome(each, self._form)
            for index, each in enumerate(attempts)
        ]
        outcome = SolutionOutcome(
            solution.name,
            self.case_set.exercise.name,
            verdict,
            cases,
            # The first reply comes from a process that saw no hidden input.
            remarks=list(_loading_remarks(replies[0])),
            is_file=solution.path is not None,
            precision=self._form.name,
        )
        has_fair_case = any(result.verdict in FAIR for result in self.case_set.results)
        if verdict in ("rounding", "undecided") and not has_fair_case:
            if self._golden:
                return self._with_added(solution, self._golden)
            # Inputs that only resemble the author's may be invalid, so they fail nobody.
            if self._lookalikes:
                wider = self._with_added(solution, self._lookalikes)
                if all(case.verdict == "pass" for case in wider.outcome.cases if case.added):
                    return wider
            outcome = outcome._replace(
                verdict="undecided", remarks=[*outcome.remarks, NO_FAIR_CASE]
            )
        inquiry = Inquiry.of(solution, self._judge, attempts, self._hidden)
        return Graded(self, outcome, by_case, replies[0], inquiry)

    def explained(
        self, graded: Graded, finding: Finding, diagnose: Callable[[Inquiry], Finding], deep: bool
    ) -> SolutionOutcome:
        """Say why a solution fails. With `deep`, spend more calls on a small example."""
        outcome, solution = graded.outcome, graded.inquiry.solution
        attempts = [worst_attempt(case) for case in graded.by_case]
        remarks = [*_call_remarks(graded.by_case), *outcome.remarks]
        failure = min(
            (a for a in attempts if a.verdict == outcome.verdict), key=lambda a: a.plainness
        )
        quoted = [a for a, hidden in zip(attempts, self._hidden, strict=False) if not hidden]
        if returns_nothing(attempts):
            remarks.append(NO_RETURN)
        elif not solution.command:
            remarks += self._other_form(solution, failure)
        if not self._learner:
            is_called = failure.reply.is_from_function and STATEFUL not in remarks
            if is_called and not self._fails_alone(solution, failure):
                remarks.append(STATEFUL)
            elif is_called and deep and (smaller := self._shrunk(solution, failure)):
                # The numbers that a report quotes must be those of the input that it shows.
                its = finding.diagnosis and diagnose(graded.inquiry._replace(shown=[smaller]))
                if not its or its.diagnosis == finding.diagnosis:
                    failure, quoted, finding = smaller, [smaller], its or finding
            example = open_outcome(failure, self._form)
            example = with_evidence(example, failure, self.case_set.exercise) if deep else example
            # Without `deep`, the command runs the whole file, and so shrinks the failure.
            is_whole = (self.case_set.file and not deep) or STATEFUL in remarks
            alone = None if is_whole or failure.reply.loading else failure.result
            replay = self._replay(solution, self.case_set, alone)
            outcome = outcome._replace(example=example, replay=replay)
        remarks[:0] = filter(None, [finding.sentence, *self._hints(attempts, quoted, finding)])
        if self._learner and graded.first_reply.loading:
            remarks = [f"The file does not load: {graded.first_reply.message}"]
        if mistake := self._mistake(solution, attempts, finding):
            name = mistake.kind if mistake.mutation else mistake.name  # A mutant's has a number.
            remarks.insert(0, f"Known mistake, {name}: {mistake.sentence}")
            outcome = outcome._replace(mistake=name)
        return outcome._replace(remarks=remarks, diagnosis=finding.diagnosis, line=finding.line)

    def _by_case(self, replies: Sequence[Reply]) -> list[list[Attempt]]:
        """Judge a job's replies, and sort them by case."""
        planned = [entry for batch in self._plan for entry in batch]
        by_case: list[list[Attempt]] = [[] for _ in self._calls]
        for (index, call), reply in zip(planned, replies[-len(planned) :], strict=True):
            by_case[index].append(self._judge.judge(self.case_set.results[index], call, reply))
        return by_case

    def _with_added(self, solution: Solution, added: Sequence[CaseResult]) -> Graded:
        case_set = self.case_set.extended(added, "golden")
        wider = Grader(case_set, self._runner, self._replay, self._learner)
        graded = wider.graded(solution, self._runner.submit(wider.job(solution)).result())
        own = len(self.case_set.results)
        cases = [c._replace(added=index >= own) for index, c in enumerate(graded.outcome.cases)]
        return graded._replace(outcome=graded.outcome._replace(cases=cases))

    def _hints(
        self, attempts: Sequence[Attempt], quoted: Sequence[Attempt], finding: Finding
    ) -> Iterator[str]:
        if finding.diagnosis in ("formula", None):
            yield from filter(None, [decimals_hint(attempts)])
        if finding.diagnosis is None:
            yield from filter(None, [size_hint(quoted, self._form)])
            if form := narrow_format(attempts, self._form):
                yield f"Each of its results is a {form.name} number."
        tags = [a.result.case.tags & EXTREME_TAGS for a in attempts if a.verdict in FAILING]
        if all(tags) and len(tags) < len(attempts) and not self._learner:
            kinds = ", ".join(sorted(frozenset[str]().union(*tags)))
            yield f"It fails only on extreme cases ({kinds}), which generate leaves out by default."

    def _mistake(
        self, solution: Solution, attempts: Sequence[Attempt], finding: Finding
    ) -> Mistake | None:
        ask = partial(self._ask, solution, any(attempt.call.arrays for attempt in attempts))
        # A mutant's sentence blames the formula, so it would mislead where that is right.
        is_typing = all(a.fault == "type" for a in attempts if a.verdict in FAILING)
        mutants = finding.diagnosis == "formula" or not (finding.diagnosis or is_typing)
        if mistake := self._namer.mistake(attempts, ask, mutants):
            return mistake
        # Two float32 runs seldom give the same digits, but the exact run or the dtype shows one.
        if not (self._form.name == "float64" and self.case_set.exercise.hooks):
            return None
        if finding.form == "float32" or (not finding.diagnosis and errs_as_float32(attempts)):
            return next((each for each in self._namer.mistakes if each.name == "float32"), None)
        return None

    def _ask(
        self, solution: Solution, arrays: bool, results: Sequence[CaseResult]
    ) -> list[Attempt]:
        form = -1 if arrays else 0  # The call with arrays comes last.
        calls = [self._judge.calls(result.case.args, result)[form] for result in results]
        replies = self._runner.submit(Job(solution, [calls])).result()
        return list(map(self._judge.judge, results, calls, replies))

    def _batch(self, hidden: bool) -> list[tuple[int, Call]]:
        chosen = [index for index, is_hidden in enumerate(self._hidden) if is_hidden == hidden]
        calls = [(index, call) for index in chosen for call in self._calls[index]]
        return calls + [(index, self._calls[index][0]) for index in chosen[:REPEATS]]

    @cached_property
    def _golden(self) -> Sequence[CaseResult]:
        exercise, settings = self.case_set.exercise, self.case_set.settings
        try:
            results = golden_set(exercise, settings.precision, settings.reading).results
        except ExactrefError:  # An author's exercise may have no ranges.
            return []
        return [result for result in results if result.verdict in FAIR]

    @cached_property
    def _lookalikes(self) -> Sequence[CaseResult]:
        try:
            return self.case_set.with_fresh(FRESH, 0).results[len(self.case_set.results) :]
        except ExactrefError:
            return []

    def _other_form(self, solution: Solution, failure: Attempt) -> Iterator[str]:
        """Tell if a solution takes arrays for granted where it gets lists, or the reverse."""
        call, reply = failure.call, failure.reply
        lists = tuple(name for name, value in call.args.items() if isinstance(value, list))
        is_telling = failure.verdict == "error" or failure.fault == "shape"
        if self.case_set.exercise.hooks or not (lists and is_telling and reply.is_from_function):
            return
        other = call._replace(arrays=() if call.arrays == lists else lists)
        [again] = self._runner.submit(Job(solution, [[other]])).result()
        if self._judge.judge(failure.result, other, again).verdict == "pass":
            wanted, given = ("NumPy arrays", "lists") if other.arrays else ("lists", "NumPy arrays")
            option = f"--arrays {quote(','.join(other.arrays))}"
            advice = "" if self._learner else f" If the task promises those, give {option}."
            yield f"It is given {given}, but needs {wanted}.{advice}"

    def _fails_alone(self, solution: Solution, failure: Attempt) -> bool:
        [again] = self._ask(solution, bool(failure.call.arrays), [failure.result])
        return again.verdict in FAILING

    def _shrunk(self, solution: Solution, failure: Attempt) -> Attempt | None:
        ask = partial(self._ask, solution, bool(failure.call.arrays))
        smaller = shrink(failure, self.case_set, ask)
        if smaller is failure or not self._fails_alone(solution, smaller):
            return None
        case = smaller.result.case._replace(id=f"{failure.result.id}-shrunk")
        return smaller._replace(result=smaller.result._replace(case=case))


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
