"""The errors that exactref raises on purpose. The command line prints them as one line."""

from collections.abc import Iterator
from contextlib import contextmanager


class ExactrefError(Exception):
    """The work could not be done. The message gives the place, the value, the rule and the fix."""


class InputError(ExactrefError, ValueError):
    """Input that breaks a rule of an exercise, of a file format, or a stated limit."""


class BudgetError(ExactrefError):
    """Valid input whose exact answer needs more digits or work than the stated budget."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place` in front of the message of any ExactrefError that passes through."""
    try:
        yield
    except ExactrefError as error:
        raise type(error)(f"{place}: {error}") from None
    except RecursionError:
        raise InputError(f"{place}: lists or calls nest too deeply. Flatten them.") from None
