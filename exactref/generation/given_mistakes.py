"""An author's wrong functions, as the `Mistake` records that generation and audits use."""

import inspect
from collections.abc import Mapping, Sequence
from functools import partial

from exactref.errors import InputError
from exactref.exercise import Exercise, Function
from exactref.generation.float_calls import float_answer
from exactref.numbers.text import brief
from exactref.records import Answer, Args, Mistake
from exactref.reference.guard import explained
from exactref.reference.modules import importing_from

_FIRST_SECONDS = 3.0  # Of processor time for a call, which may import a large library.
_LATER_SECONDS = 0.1  # Once the mistake has been seen to loop forever.


def as_mistakes(exercise: Exercise) -> list[Mistake]:
    given = [exercise.mistakes] if callable(exercise.mistakes) else exercise.mistakes
    named = given.items() if isinstance(given, Mapping) else ((_name(f), f) for f in given)
    mistakes: dict[str, Mistake] = {}
    for name, function in named:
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
        mistakes[name] = Mistake(name, sentence, partial(answers_of, exercise, function))
    return list(mistakes.values())


def _name(function: Function) -> str:
    return getattr(function, "__name__", "unnamed")


def answers_of(exercise: Exercise, function: Function, cases: Sequence[Args]) -> list[Answer]:
    answers: list[Answer] = []
    seconds = _FIRST_SECONDS
    for args in cases:
        with importing_from(exercise.home):
            answers.append(answer := float_answer(exercise, function, args, seconds))
        if isinstance(answer, NameError | ImportError):
            raise explained(answer)  # A slip of the author's, which any case would catch.
        seconds = _LATER_SECONDS if isinstance(answer, TimeoutError) else seconds
    return answers
