"""An author's right and wrong functions as `Mistake` records, and the cases that they fail."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from exactref.answers import agrees
from exactref.errors import InputError
from exactref.exercise import Exercise, Function
from exactref.generation.float_calls import leaving_no_trace, unguarded_answer
from exactref.numbers.text import brief
from exactref.records import Answer, Args, CaseResult, Mistake
from exactref.reference.guard import explained
from exactref.reference.modules import importing_from

T = TypeVar("T")

_FIRST_SECONDS = 5.0  # Of processor time for a call, which may import a large library.
_LATER_SECONDS = 0.1  # Once the function has been seen to loop forever.


class SolutionFile(NamedTuple):
    """A solution that runs elsewhere. It is told the exercise once its arrays are settled."""

    name: str
    answers: Callable[[Exercise, Sequence[Args]], list[Answer]]


Solutions = Mapping[str, Function] | Sequence[Function | SolutionFile]


def as_records(exercise: Exercise, given: Solutions) -> list[Mistake]:
    """Wrap what `generate` gets as `right` or `wrong`."""
    return [
        Mistake(each.name, "", partial(each.answers, exercise))
        if isinstance(each, SolutionFile)
        else Mistake(name, "", partial(_answers, exercise, each))
        for name, each in _named(given)
    ]


def listed_mistakes(exercise: Exercise) -> list[Mistake]:
    """Wrap those that an `Exercise` lists. Each has a sentence for the learner who made it."""
    mistakes: dict[str, Mistake] = {}
    given = exercise.mistakes
    for name, function in _named([given] if callable(given) else given):
        try:
            inspect.signature(function).bind(**exercise.signature.kinds)
        except (TypeError, ValueError):
            raise InputError(
                f"the mistake {brief(name)} must be a function with the parameters of "
                f"{exercise.name}: {', '.join(exercise.parameters)}."
            ) from None
        if name in mistakes:
            raise InputError(f"two mistakes are named {name!r}. Give a dict of names to functions.")
        doc = inspect.getdoc(function) if inspect.isroutine(function) else None
        sentence = " ".join(doc.split()) if doc else f"{name.replace('_', ' ').capitalize()}."
        mistakes[name] = Mistake(name, sentence, partial(_answers_but_no_typo, exercise, function))
    return list(mistakes.values())


def failures(
    exercise: Exercise, solutions: Sequence[Mistake], results: Sequence[CaseResult]
) -> NDArray[np.bool_]:
    """Tell which case fails which solution. Index the table by [case, solution]."""
    inputs = [exercise.received(result.case.args) for result in results]
    table = np.zeros((len(results), len(solutions)), bool)
    for column, solution in enumerate(solutions if results else ()):
        table[:, column] = [
            not agrees(result.expected, answer, result.tolerance)
            for result, answer in zip(results, solution.answers(inputs), strict=True)
        ]
    return table


def _named(given: Mapping[str, T] | Iterable[T]) -> Iterable[tuple[str, T]]:
    if isinstance(given, Mapping):
        return given.items()
    return ((getattr(each, "__name__", "unnamed"), each) for each in given)


def _answers(exercise: Exercise, function: Function, cases: Sequence[Args]) -> list[Answer]:
    answers, seconds = [], _FIRST_SECONDS
    with importing_from(exercise.home), leaving_no_trace(exercise):
        for args in cases:
            answers.append(answer := unguarded_answer(exercise, function, args, seconds))
            seconds = _LATER_SECONDS if isinstance(answer, TimeoutError) else seconds
    return answers


def _answers_but_no_typo(
    exercise: Exercise, function: Function, cases: Sequence[Args]
) -> list[Answer]:
    """Refuse a misspelt name or import. Any case would catch it, and miss the mistake meant."""
    answers = _answers(exercise, function, cases)
    for answer in answers:
        if type(answer) is NameError or isinstance(answer, ImportError):
            raise explained(answer)
    return answers
