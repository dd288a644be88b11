"""Running users' code: silenced, on a clock, and with its errors placed at its own lines."""

import io
import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from types import FrameType
from typing import Any

import numpy as np

from exactref.arithmetic.stops import RAISE_BUDGET, USER_CODE, Line, NotExact, Site, Stop
from exactref.errors import BudgetError, ExactrefError, InputError
from exactref.reference.modules import is_users

_STDOUT_LOCK = threading.RLock()


def _is_users(frame: FrameType) -> bool:
    return is_users(frame.f_globals.get("__name__"), None) or USER_CODE in frame.f_globals


class _Discard(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


@contextmanager
def silenced() -> Iterator[None]:
    """Drop prints, which would corrupt a report, and NumPy's warnings of overflow."""
    with _STDOUT_LOCK, redirect_stdout(_Discard()), np.errstate(all="ignore"):
        yield


@contextmanager
def clock(seconds: float) -> Iterator[None]:
    """Stop code that has used so much processor time, even if it counts no operation."""
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return

    def expire(*_: Any) -> None:
        raise Stop(
            BudgetError(f"still running after the budget of {seconds:.3g} s. {RAISE_BUDGET}")
        )

    handler = signal.signal(signal.SIGPROF, expire)
    signal.setitimer(signal.ITIMER_PROF, seconds, 0.1)  # Repeats, in case it is swallowed.
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)


def explained(error: BaseException, last: Site = ("", 0)) -> ExactrefError:
    """Restate what users' code raised as one line, which starts with the place in that code.

    `last` is the last line that ran, for an error that comes after the function has returned.
    """
    lines = [
        Line(frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if _is_users(frame)
    ]
    lines = lines or [Line(*last)] * bool(last[0])
    if isinstance(error, SyntaxError) and error.filename:
        return NotExact(f"{error.filename}:{error.lineno}: SyntaxError: {error.msg}.")
    place = f"{lines[-1]}: " if lines else ""
    cause = error.args[0] if isinstance(error, Stop) else error
    if isinstance(cause, ExactrefError):
        return type(cause)(f"{place}{cause}")
    text = " ".join(str(error).split()) or (lines[-1].source if lines else "")
    message = f"{place}{type(error).__name__}: {text.rstrip('.')}."
    # These are how a reference turns down an input, or meets one outside its domain.
    refusal = isinstance(error, ValueError | AssertionError | ArithmeticError)
    return InputError(message) if refusal else NotExact(message)
