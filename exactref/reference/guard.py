"""Running users' code: silenced, on a clock, and with its errors placed at its own lines."""

import io
import linecache
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from exactref.errors import BudgetError, ExactrefError, InputError
from exactref.reference.run import FaultyReference, Stop

_LIBRARIES = {"exactref", "flint", "numpy", *sys.stdlib_module_names} - {"__main__"}
_STDOUT_LOCK = threading.RLock()
_NUMPY_FIX = (
    " Exact numbers cannot do this: use exactref.array, zeros, sqrt, exp and log, or write it out."
)


class Line(NamedTuple):
    file: str
    line: int

    @property
    def source(self) -> str:
        return linecache.getline(self.file, self.line).strip()

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


def _is_users(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__", "").partition(".")[0] not in _LIBRARIES


def users_frame() -> FrameType:
    """Find the innermost frame that runs the user's code."""
    frame = sys._getframe(2)
    while not _is_users(frame) and frame.f_back:
        frame = frame.f_back
    return frame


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
            BudgetError(
                f"still running after the budget of {seconds:.3g} s. "
                "Give the loop a limit on its steps, or take fewer."
            )
        )

    handler = signal.signal(signal.SIGPROF, expire)
    signal.setitimer(signal.ITIMER_PROF, seconds, 0.1)  # Repeats, in case it is swallowed.
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, handler)


def explained(error: BaseException) -> ExactrefError:
    """Restate what users' code raised as one line, which starts with the place in that code."""
    lines = [
        Line(frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if _is_users(frame)
    ]
    if isinstance(error, SyntaxError) and error.filename:
        return FaultyReference(f"{error.filename}:{error.lineno}: SyntaxError: {error.msg}.")
    place = f"{lines[-1]}: " if lines else ""
    cause = error.args[0] if isinstance(error, Stop) else error
    if isinstance(cause, ExactrefError):
        return type(cause)(f"{place}{cause}")
    text = " ".join(str(error).split()) or (lines[-1].source if lines else "")
    message = f"{place}{type(error).__name__}: {text.rstrip('.')}."
    if isinstance(error, TypeError | AttributeError) and ("ufunc" in text or "'Number'" in text):
        message += _NUMPY_FIX
    # These are how a reference turns down an input, or meets one outside its domain.
    refusal = isinstance(error, ValueError | AssertionError | ArithmeticError)
    return InputError(message) if refusal else FaultyReference(message)
