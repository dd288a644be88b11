"""An author's wrong functions, as the `Mistake` records that generation and audits use."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from exactref.answers import plain
from exactref.arithmetic.stops import Stop
from exactref.errors import InputError
from exactref.exercise import Exercise
from exactref.numbers.text import brief
from exactref.records import Answer, Args, Mistake
from exactref.reference.guard import clock, explained, silenced

Function = Callable[..., Any]
_FIRST_SECONDS = 3.0  # Of processor time for a call, which may import a large library.
_LATER_SECONDS = 0.1  # Once the mistake has been seen to loop forever.


def as_mistakes(
    reference: Exercise, given: Iterable[Function] | Mapping[str, Function]
) -> list[Mistake]:
    if callable(given):
        given = [given]
    named = given.items() if isinstance(given, Mapping) else ((_name(f), f) for f in given)
    mistakes: dict[str, Mistake] = {}
    for name, function in named:
        try:
            inspect.signature(function).bind(**reference.signature.kinds)
        except (TypeError, ValueError):
            raise InputError(
                f"the mistake {brief(name)} must be a function with the parameters of "
                f"{reference.name}: {', '.join(reference.signature.kinds)}."
            ) from None
        if name in mistakes:
            raise InputError(f"two mistakes are named {name!r}. Give a dict of names to functions.")
        doc = inspect.getdoc(function) if inspect.isroutine(function) else None
        sentence = " ".join(doc.split()) if doc else f"{name.replace('_', ' ').capitalize()}."
        mistakes[name] = Mistake(name, sentence, partial(_answers, reference, function))
    return list(mistakes.values())


def _name(function: Function) -> str:
    return getattr(function, "__name__", "unnamed")


def _answers(reference: Exercise, function: Function, cases: Sequence[Args]) -> list[Answer]:
    answers: list[Answer] = []
    seconds = _FIRST_SECONDS
    for args in cases:
        try:
            with silenced(), clock(seconds):
                answers.append(plain(_call(reference, function, args)))
        except (NameError, ImportError) as error:
            raise explained(error) from None  # A slip of the author's, which any case would catch.
        except (Exception, SystemExit) as error:
            answers.append(error if isinstance(error, Exception) else RuntimeError("exits"))
        except Stop:
            answers.append(TimeoutError("does not end"))
            seconds = _LATER_SECONDS
    return answers


def _call(reference: Exercise, function: Function, args: Args) -> Any:
    """Give lists, and like the reference, arrays if those will not do."""
    given = reference.received(args)
    try:
        return function(**reference.received(args))
    except (TypeError, AttributeError):
        return function(**{k: np.array(v) if isinstance(v, list) else v for k, v in given.items()})
