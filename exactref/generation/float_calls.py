"""Calling a function as a grader calls a solution: on floats, with fresh arguments."""

import inspect
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from exactref.answers import plain
from exactref.arithmetic.stops import Stop
from exactref.exercise import Exercise, Function
from exactref.records import Answer, Args
from exactref.reference.guard import clock, silenced
from exactref.reference.state import restored


@contextmanager
def leaving_no_trace(exercise: Exercise) -> Iterator[None]:
    """Drop prints and warnings, and put back all that the reference can reach.

    A mutant shares the reference's globals, and may write to a table that the reference only reads.
    """
    reference, module = inspect.unwrap(exercise.reference), exercise.home and exercise.home.module
    with silenced(), warnings.catch_warnings(action="ignore"), restored(reference, module):
        yield


def float_answer(exercise: Exercise, function: Function, args: Args, seconds: float = 10) -> Answer:
    """Give what the function returns, or else the exception that it raises."""
    with leaving_no_trace(exercise):
        return unguarded_answer(exercise, function, args, seconds)


def unguarded_answer(exercise: Exercise, function: Function, args: Args, seconds: float) -> Answer:
    """Do so inside `leaving_no_trace`, which takes longer than most calls and can hold many."""
    named = exercise.received(args)
    try:
        with clock(seconds * exercise.budget):
            for name in () if exercise.hooks else exercise.array_parameters:
                if isinstance(named.get(name), list):
                    named[name] = np.array(named[name])
            first = [named.pop(n) for n in exercise.signature.positional_only if n in named]
            return plain(function(*first, **named))
    except Exception as error:
        return error
    except SystemExit:
        return RuntimeError("exits")
    except Stop as stop:
        return TimeoutError(str(stop))
