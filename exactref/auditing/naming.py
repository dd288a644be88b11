"""Naming the known mistake behind a solution's answers, once fresh inputs have confirmed it."""

import time
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from random import Random

from exactref.answers import agrees, is_finite, leaves_of_each, rounded, same_shape
from exactref.auditing.case_sets import CaseSet
from exactref.auditing.judging import FAILING, Attempt
from exactref.auditing.shrinking import args_text
from exactref.errors import ExactrefError
from exactref.generation import fair_results, fresh_cases, known_mistakes
from exactref.records import Answer, CaseResult, Mistake, Tolerance

# A mistake's floats come from another order of operations than a solution's, so they match
# when they are far closer to each other than to the right answer.
CLOSER = 1e-3
MOST_CASES = 48  # Of the audit's own, half of them failures, to choose the suspects by.
MOST_SECONDS = 10  # For all mistakes on those. A case may have a million steps.
POOL = 60  # Fresh inputs of an own exercise.
FEWEST_CONFIRMING, MOST_CONFIRMING = 2, 8  # Fresh inputs on which a mistake must show.
MOST_RIVALS, MOST_ROUNDS = 40, 4
_OF_THE_ARRAY = ("container", "dtype")  # Faults with the right values.

Ask = Callable[[Sequence[CaseResult]], list[Attempt]]


class Namer:
    def __init__(self, case_set: CaseSet) -> None:
        self._case_set = case_set
        self._known: dict[tuple[str, int], Answer] = {}
        self._on_pool = cache(lambda mistake: self._answers(mistake, self._pool))

    @cached_property
    def mistakes(self) -> Sequence[Mistake]:
        return known_mistakes(self._case_set.exercise, self._case_set.examples)

    def mistake(self, attempts: Sequence[Attempt], ask: Ask) -> Mistake | None:
        """Name the likeliest mistake that gives all these answers, and those that `ask` gets."""
        attempts = [attempt for attempt in attempts if attempt.reply.is_from_function]
        failed = [a for a in attempts if a.verdict in FAILING and a.fault not in _OF_THE_ARRAY]
        failed, passed = failed[: MOST_CASES // 2], [a for a in attempts if a.verdict == "pass"]
        # A rival explains the failures. A suspect explains the rest as well.
        rivals = self._fitting(self.mistakes, failed) if failed else []
        suspects = self._fitting(rivals, passed[: MOST_CASES // 2])
        asked: dict[int, Attempt] = {}
        for _ in range(MOST_ROUNDS):
            if not (suspects and self._pool):
                return None
            suspect = suspects[0]
            showing = self._showing(suspect)
            chosen = {*showing[:MOST_CONFIRMING], *self._parting(suspect, rivals)} - asked.keys()
            asked |= zip(sorted(chosen), ask([self._pool[i] for i in sorted(chosen)]), strict=True)
            suspects = self._fitting(suspects, list(asked.values()))
            if suspect in suspects:
                if len(showing) >= FEWEST_CONFIRMING:
                    return suspect
                suspects.remove(suspect)
        return None

    @cached_property
    def _pool(self) -> list[CaseResult]:
        """Fair inputs that the audit has not used."""
        exercise, precision = self._case_set.exercise, self._case_set.settings.precision
        try:
            if exercise.hooks:
                drafts = exercise.hooks.construct(Random("naming"))
                pool = fair_results(exercise, [draft.args for draft in drafts], precision)
            else:
                pool = fresh_cases(exercise, POOL, -1, precision, self._case_set.examples)
        except ExactrefError:  # An author's exercise may have no way to draw cases.
            return []
        used = {args_text(result.case.args) for result in self._case_set.results[:1000]}
        Random(0).shuffle(pool)
        return [result for result in pool if args_text(result.case.args) not in used]

    def _showing(self, mistake: Mistake) -> list[int]:
        pairs = enumerate(zip(self._pool, self._on_pool(mistake), strict=True))
        return [i for i, (result, answer) in pairs if not _is_right(result, answer)]

    def _parting(self, suspect: Mistake, rivals: Sequence[Mistake]) -> set[int]:
        """For each rival, find inputs on which only it errs, only the suspect, or both unalike."""
        chosen: set[int] = set()
        for rival in rivals[:MOST_RIVALS]:
            ways: dict[tuple[bool, bool], list[int]] = {}
            answers = zip(self._pool, self._on_pool(suspect), self._on_pool(rival), strict=True)
            for index, (result, ours, theirs) in enumerate(answers):
                if not _alike(result, ours, theirs):
                    way = _is_right(result, ours), _is_right(result, theirs)
                    ways.setdefault(way, []).append(index)
            chosen |= {found[0] for found in ways.values() if chosen.isdisjoint(found)}
        return chosen

    def _fitting(self, mistakes: Sequence[Mistake], attempts: Sequence[Attempt]) -> list[Mistake]:
        """Keep those that give these answers. One look at the first rules out most."""
        deadline, fitting = time.process_time() + MOST_SECONDS, []
        parts = [attempts] if self._case_set.exercise.hooks else [attempts[:1], attempts[1:]]
        for mistake in mistakes:
            if time.process_time() > deadline:
                return []
            if all(
                all(map(_gives, part, self._answers(mistake, [a.result for a in part])))
                for part in parts
            ):
                fitting.append(mistake)
        return fitting

    def _answers(self, mistake: Mistake, results: Sequence[CaseResult]) -> list[Answer]:
        keys = [(mistake.name, id(result)) for result in results]
        new = {key: r for key, r in zip(keys, results, strict=True) if key not in self._known}
        inputs = [self._case_set.exercise.received(result.case.args) for result in new.values()]
        self._known |= zip(new, mistake.answers(inputs) if new else [], strict=True)
        return [self._known[key] for key in keys]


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
