"""Naming the known mistake behind a solution's answers, once fresh inputs have confirmed it."""

import time
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import islice
from random import Random

from exactref.answers import agrees, is_finite, leaves_of_each, rounded, same_shape
from exactref.auditing.case_sets import CaseSet
from exactref.auditing.judging import FAILING, FEW_STEPS, Ask, Attempt
from exactref.errors import ExactrefError
from exactref.generation import fair_results, known_mistakes
from exactref.generation.float_calls import float_answer
from exactref.records import Answer, Args, Case, CaseResult, Mistake, Tolerance

# A mistake's floats come from another order of operations than a solution's, so they match
# when they are far closer to each other than to the right answer.
CLOSER = 1e-3
MOST_CASES = 100  # Of the audit's own, to choose the suspects by.
MOST_SECONDS = 20  # To run every mistake on those cases, of which one may have a million steps.
POOL = 40  # Fresh inputs drawn for a user's own exercise.
FEWEST_CONFIRMING, MOST_CONFIRMING = 2, 6  # Fresh inputs on which a mistake must show.
MOST_RIVALS, MOST_ROUNDS = 30, 4
_ROUGH = Tolerance(1e-9, 0)
_OF_THE_ARRAY = ("container", "dtype")  # Faults with the right values.


class Namer:
    def __init__(self, case_set: CaseSet) -> None:
        self._case_set, self._exercise = case_set, case_set.exercise
        self._on_pool = cache(lambda mistake: mistake.answers(self._pool_inputs))
        inputs = cache(lambda places: self._inputs([case_set.results[i] for i in places]))
        self._on_cases = cache(lambda mistake, places: mistake.answers(inputs(places)))
        self._judged = cache(self._judge)
        # A class makes the same few mistakes again and again.
        self._errs, self._differences = cache(self._find_errs), cache(self._find_differences)

    @cached_property
    def mistakes(self) -> Sequence[Mistake]:
        return known_mistakes(self._exercise, self._case_set.examples)

    def mistake(self, attempts: Sequence[Attempt], ask: Ask, mutants: bool) -> Mistake | None:
        """Name the likeliest mistake that gives these answers, one a case, and those of `ask`."""
        rivals, suspects = self._fitting(attempts, mutants)
        asked: dict[int, Attempt] = {}
        for _ in range(MOST_ROUNDS):
            if not suspects:
                break
            first = suspects[0]
            showing = self._fair(self._errs(first), MOST_CONFIRMING)
            if len(showing) < FEWEST_CONFIRMING:
                suspects.remove(first)
                continue
            chosen = sorted({*showing, *self._parting(first, rivals)} - asked.keys())
            asked |= zip(chosen, ask([self._judged(i)[0] for i in chosen]), strict=True)
            suspects = [
                suspect
                for suspect in suspects[:MOST_RIVALS]
                if all(_gives(each, self._on_pool(suspect)[i]) for i, each in asked.items())
            ]
            if first in suspects:
                return first
        return None

    def _fitting(
        self, attempts: Sequence[Attempt], mutants: bool
    ) -> tuple[list[Mistake], list[Mistake]]:
        """List the rivals, which give the wrong answers, and the suspects, which give all."""
        failed = [i for i, a in enumerate(attempts) if a.verdict in FAILING]
        failed = [i for i in failed if attempts[i].fault not in _OF_THE_ARRAY][: MOST_CASES // 2]
        if not (failed and all(attempts[i].reply.is_from_function for i in failed)):
            return [], []
        places = sorted({*range(min(len(attempts), MOST_CASES)), *failed})
        quick = tuple(i for i in places if attempts[i].steps == FEW_STEPS)
        # One case rules out most mutants. A built-in's mistakes run many cases at once.
        first = () if self._exercise.hooks else (failed[0],)
        stages = [*filter(None, [first, quick, tuple(i for i in places if i not in quick)])]
        rivals, suspects = [], []
        deadline = time.process_time() + MOST_SECONDS
        for mistake in (each for each in self.mistakes if mutants or not each.mutation):
            if time.process_time() > deadline:
                return [], []
            answers: dict[int, Answer] = {}
            for stage in stages:
                answers.update(zip(stage, self._on_cases(mistake, stage), strict=True))
                if not all(_gives(attempts[i], answers[i]) for i in failed if i in stage):
                    break
            else:
                rivals.append(mistake)
                if all(_gives(attempts[i], answers[i]) for i in places):
                    suspects.append(mistake)
        return rivals, suspects

    def _parting(self, suspect: Mistake, rivals: Sequence[Mistake]) -> set[int]:
        """For each rival, choose an input for each way in which it differs from the suspect."""
        chosen: set[int] = set()
        for rival in rivals[:MOST_RIVALS]:
            for places in self._differences(suspect, rival):
                chosen.update(self._fair(places, 1) if chosen.isdisjoint(places) else ())
        return chosen

    def _find_errs(self, mistake: Mistake) -> list[int]:
        pairs = enumerate(zip(self._pool, self._on_pool(mistake), strict=True))
        return [place for place, (result, answer) in pairs if not _is_right(result, answer)]

    def _find_differences(self, suspect: Mistake, rival: Mistake) -> list[list[int]]:
        """Group the inputs on which only the rival errs, only the suspect, or both unalike."""
        ways = defaultdict(list)
        answers = zip(self._pool, self._on_pool(suspect), self._on_pool(rival), strict=True)
        for place, (result, ours, theirs) in enumerate(answers):
            if ours != theirs and not _alike(result, ours, theirs):
                ways[_is_right(result, ours), _is_right(result, theirs)].append(place)
        return list(ways.values())

    @cached_property
    def _pool(self) -> list[CaseResult]:
        """Inputs that the audit has not used. A built-in's are many, so are judged when needed."""
        exercise = self._exercise
        if exercise.hooks:
            inputs = [draft.args for draft in exercise.hooks.construct(Random("naming"))]
            pool = [
                CaseResult(Case("", args), answer, "unproven", tolerance=_ROUGH)
                for args in inputs
                if not isinstance(
                    answer := float_answer(exercise, exercise.reference, args), Exception
                )
            ]
        else:
            try:
                pool = self._case_set.fresh(POOL, -1)
            except ExactrefError:  # There may be no way to draw so many.
                pool = []
        used = {repr(result.case.args) for result in self._case_set.results[:MOST_CASES]}
        Random(0).shuffle(pool)
        return [result for result in pool if repr(result.case.args) not in used]

    def _fair(self, places: Sequence[int], most: int) -> list[int]:
        return list(islice(filter(self._judged, places), most))

    def _judge(self, place: int) -> list[CaseResult]:
        result, precision = self._pool[place], self._case_set.settings.precision
        if not self._exercise.hooks:
            return [result]
        return fair_results(self._exercise, [result.case.args], precision)

    @cached_property
    def _pool_inputs(self) -> list[Args]:
        return self._inputs(self._pool)

    def _inputs(self, results: Sequence[CaseResult]) -> list[Args]:
        return [self._exercise.received(result.case.args) for result in results]


def _is_right(result: CaseResult, answer: Answer) -> bool:
    return agrees(result.expected, rounded(answer, result.tolerance), result.tolerance)


def _gives(attempt: Attempt, answer: Answer) -> bool:
    if attempt.verdict in ("rounding", "undecided"):
        return True  # Here the answer hangs on the order of operations, so it tells nothing.
    if isinstance(answer, BaseException) or attempt.reply.failure:
        return attempt.reply.exception_name == type(answer).__name__
    return _alike(attempt.result, answer, attempt.reply.value)


def _alike(result: CaseResult, theirs: Answer, got: Answer) -> bool:
    if isinstance(theirs, BaseException) or isinstance(got, BaseException):
        return type(theirs) is type(got)
    if not same_shape(theirs, got):
        return False
    if not same_shape(result.expected, theirs):
        return all(_near(0.0, a, b, None) for a, b in leaves_of_each(theirs, got))
    answers = result.expected, rounded(theirs, result.tolerance), rounded(got, result.tolerance)
    return all(_near(a, b, c, result.tolerance) for a, b, c in leaves_of_each(*answers))


def _near(want: Answer, theirs: Answer, have: Answer, tolerance: Tolerance | None) -> bool:
    if isinstance(theirs, range) and type(have) is int:
        return have in theirs
    if not (isinstance(theirs, float) and isinstance(want, float)):
        return type(theirs) is type(have) and bool(theirs == have)
    if type(have) not in (int, float):
        return False
    if agrees(want, have, tolerance) and agrees(want, theirs, tolerance):
        return True
    if not (is_finite(theirs) and is_finite(have)):
        return is_finite(theirs) == is_finite(have)
    return bool(abs(have - theirs) <= CLOSER * abs(theirs - want))
