"""Calling a function as a grader calls a solution: on floats, with fresh arguments."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from exactref.answers import plain
from exactref.arithmetic.stops import Stop
from exactref.exercise import Exercise
from exactref.records import Answer, Args
from exactref.reference.guard import clock, silenced


def _called(exercise: Exercise, function: Callable[..., Any], args: Args) -> Any:
    named = exercise.received(args)
    for name in exercise.array_forms()[0]:
        if isinstance(named.get(name), list):
            named[name] = np.array(named[name])
    first = [named.pop(name) for name in exercise.signature.positional_only if name in named]
    return function(*first, **named)


def float_answer(
    exercise: Exercise, function: Callable[..., Any], args: Args, seconds: float = 10.0
) -> Answer:
    """Give what the function returns, or else the exception that it raises."""
    try:
        with silenced(), clock(seconds), warnings.catch_warnings(action="ignore"):
            return plain(_called(exercise, function, args))
    except Exception as error:
        return error
    except SystemExit:
        return RuntimeError("exits")
    except Stop:
        return TimeoutError("does not end")
