"""Fair cases with what they catch, on their way into a suite."""

import hashlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from exactref import verdicts
from exactref.answers import agrees, rounded
from exactref.errors import ExactrefError
from exactref.exercise import Exercise, Function
from exactref.files.json_text import json_text
from exactref.generation.float_calls import float_answer
from exactref.numbers.reading import as_received
from exactref.records import Args, CaseResult, Draft, Mistake

Array = Any

CATCHES_LISTED = 8


class Candidate(NamedTuple):
    draft: Draft
    result: CaseResult

    @property
    def id(self) -> str:
        return f"{self.draft.name}-{digest(self.draft.args)}"


def digest(args: Args) -> str:
    """Name a case by its arguments alone, so that no other case can move its id."""
    return hashlib.sha256(json_text(args).encode()).hexdigest()[:8]


def as_solution(exercise: Exercise, name: str, function: Function) -> Mistake:
    """Wrap a float function, right or wrong, so that it answers many cases."""
    return Mistake(name, "", lambda cases: [float_answer(exercise, function, a) for a in cases])


def failures(solutions: Sequence[Mistake], results: Sequence[CaseResult]) -> Array:
    """Tell which case fails which solution. Index the table by [case, solution]."""
    inputs = [as_received(dict(result.case.args)) for result in results]
    table = np.zeros((len(results), len(solutions)), bool)
    for column, solution in enumerate(solutions if results else ()):
        table[:, column] = [
            not agrees(result.expected, answer, result.tolerance)
            for result, answer in zip(results, solution.answers(inputs), strict=True)
        ]
    return table


def confirm(exercise: Exercise, result: CaseResult) -> None:
    """Check a built-in's answer against a whole exact run, which shares nothing with its filter."""
    if not exercise.hooks:
        return
    exact = rounded(verdicts.exact_answer(exercise, result.case.args), result.tolerance)
    if exact != result.expected:
        raise ExactrefError(
            f"internal fault: {json_text(result.case.args)} gave {result.expected} and {exact}. "
            "Nothing was written. Please report this."
        )


def rarest_catches(mistakes: Sequence[Mistake], caught: Array) -> list[list[str]]:
    """For each case, name the kinds of mistake that it catches and the fewest others do."""
    kinds = [mistake.kind for mistake in mistakes]
    order = np.argsort(caught.sum(0), kind="stable")
    return [
        list(dict.fromkeys(kinds[column] for column in order[row[order]].tolist()))[:CATCHES_LISTED]
        for row in caught
    ]
