"""The ways in which a run ends early, and the place in the user's code where it does."""

import linecache
import sys
from typing import NamedTuple

from exactref.errors import BudgetError, InputError

USER_CODE = "__exact_user__"  # A name in the globals of every rewritten function of the user's.
RAISE_BUDGET = "Take fewer steps, or allow more with --budget."


class Line(NamedTuple):
    file: str
    line: int

    @property
    def source(self) -> str:
        return linecache.getline(self.file, self.line).strip()

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


Site = tuple[str, int]  # A Line as a plain tuple, which compiled code can hold as a constant.


class NotExact(InputError):
    """The function cannot be run exactly. The fault is not its input's."""


class Undecided(BudgetError):
    """A ball is too wide to tell. A run at a higher precision may."""


class Stop(BaseException):
    """Carries an ExactrefError out past the function's own `except Exception`."""


def users_place() -> tuple[Site, int] | None:
    """Find the line and the bytecode offset at which the user's code is running."""
    frame = sys._getframe(1)
    while USER_CODE not in frame.f_globals:
        if frame.f_back is None:
            return None
        frame = frame.f_back
    return (frame.f_code.co_filename, frame.f_lineno), frame.f_lasti


def dotted_name(function: object) -> str:
    name = getattr(function, "__qualname__", None) or getattr(function, "__name__", None)
    parts = (getattr(function, "__module__", None) or "builtins").split(".")
    public = [parts[0].lstrip("_"), *(part for part in parts[1:] if not part.startswith("_"))]
    public = public[public[0] == "builtins" :]
    return ".".join([*public, name or type(function).__name__])
