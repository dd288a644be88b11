"""Running one collected test, as often as is needed, and reading how it ended."""

import doctest
import os
import re
import signal
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any, Literal, NamedTuple

import pytest

from exactref.errors import ExactrefError
from exactref.rechecking.effects import Effects
from exactref.rechecking.fixtures import SharedFixtures
from exactref.rechecking.printed import tokens
from exactref.rechecking.questions import Snippet, WrongOutput

_LONGEST_MESSAGE = 300
_PYTESTS_DETAILS = re.compile(r"\n\s*(?:\+ +where|comparison failed)")
_CHECKS = (AssertionError, WrongOutput, doctest.DocTestFailure, pytest.fail.Exception)


class Ending(NamedTuple):
    kind: Literal["passed", "failed", "skipped", "broken", "endless"]
    message: str = ""
    line: int | None = None
    is_an_error: bool = False  # It failed by some exception, and not by a check.
    is_only_layout: bool = False  # A doctest printed the numbers that it expects, in another way.
    effect: str | None = None  # The first thing that it did outside its process.


class _TimeUp(BaseException):
    pass


class PytestRunner:
    """A pytest plugin, since a test's outcome comes in reports, some of them for subtests."""

    def __init__(self, scratch: Path, seconds: float) -> None:
        self.effects, self.fixtures, self.seconds = Effects(scratch), SharedFixtures(), seconds
        self._ending, self._is_late = Ending("passed"), False

    def run(self, item: pytest.Item) -> Ending:
        """Run the test with its own fixtures. Those of its class and module stay set up."""
        self._ending, self._is_late = Ending("passed"), False
        # pytest would spend far longer on a traceback than most tests take.
        vars(item)["repr_failure"] = lambda caught, **_: str(caught.type)
        try:
            with _fresh_names(item), self.effects.noted() as effects, self._on_the_clock():
                item.ihook.pytest_runtest_protocol(item=item, nextitem=item.parent)
        except BaseException as error:  # Such as pytest.exit.
            self._ending = Ending("broken", _message(error))
        ending = Ending("endless") if self._is_late else self._ending
        return ending._replace(effect=next(iter(effects), None))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Any:
        report = yield
        if report.passed or self._ending.kind in ("failed", "broken"):
            return report
        error = call.excinfo.value if call.excinfo else AssertionError(report.longrepr)
        error = (
            getattr(error, "failures", [error])[0]
            if isinstance(item, pytest.DoctestItem)
            else error
        )
        if report.skipped:
            self._ending = Ending("skipped")
        elif call.when == "call":
            line, is_a_check = _failing_line(item, error), isinstance(error, _CHECKS)
            is_only_layout = isinstance(error, doctest.DocTestFailure) and (
                tokens(error.example.want) == tokens(error.got)
            )
            self._ending = Ending("failed", _message(error), line, not is_a_check, is_only_layout)
        else:
            self._ending = Ending("broken", f"Its {call.when} fails: {_message(error)}")
        return report

    @contextmanager
    def _on_the_clock(self) -> Iterator[None]:
        def expire(*_: object) -> None:
            self._is_late = True
            raise _TimeUp

        signal.signal(signal.SIGALRM, expire)
        signal.setitimer(signal.ITIMER_REAL, self.seconds, 1)  # Repeats, in case it is swallowed.
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)


@contextmanager
def off_the_clock() -> Iterator[None]:
    """Exact runs have a budget of their own."""
    left = signal.setitimer(signal.ITIMER_REAL, 0)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *left)


@contextmanager
def _fresh_names(item: pytest.Item) -> Iterator[None]:
    """A doctest clears its globals as it ends."""
    names = item.dtest.globs if isinstance(item, pytest.DoctestItem) else {}
    before = dict(names)
    try:
        yield
    finally:
        names.clear()
        names.update(before)


def place_of(item: pytest.Item) -> tuple[str, int | None]:
    path, line, _ = item.reportinfo()
    return os.path.relpath(path), None if line is None or line < 0 else line + 1


def calling_line(item: pytest.Item, frame: FrameType) -> int | None:
    """Find the line of the test's own file that is running."""
    lines = (_line_in(item, *each) for each in traceback.walk_stack(frame))
    return next(filter(None, lines), None)


def _line_in(item: pytest.Item, frame: FrameType, line: int) -> int | None:
    file = frame.f_code.co_filename
    if isinstance(item, pytest.DoctestItem):
        example = re.fullmatch(r"<doctest .*\[(\d+)\]>", file)
        return example and _example_line(item.dtest, item.dtest.examples[int(example[1])])
    return line if file == str(item.path) and not isinstance(item, Snippet) else None


def _example_line(test: doctest.DocTest, example: doctest.Example) -> int | None:
    return None if test.lineno is None else test.lineno + example.lineno + 1


def _failing_line(item: pytest.Item, error: BaseException) -> int | None:
    if isinstance(error, doctest.DocTestFailure | doctest.UnexpectedException):
        return _example_line(error.test, error.example)
    frames = [*traceback.walk_tb(error.__traceback__)]
    return next(filter(None, (_line_in(item, *each) for each in reversed(frames))), None)


def _message(error: BaseException) -> str:
    if isinstance(error, doctest.UnexpectedException):
        error = error.exc_info[1]
    if isinstance(error, doctest.DocTestFailure):
        error = WrongOutput(error.example.want, error.got)
    if isinstance(error, WrongOutput):
        expected, printed = (_shortened(text) or "nothing" for text in error.args)
        return f"it expects {expected} and gets {printed}"
    if isinstance(error, pytest.FixtureLookupError):
        return f"there is no fixture {error.argname!r}."
    text = _shortened(_PYTESTS_DETAILS.split(str(error))[0])
    is_plain = text and isinstance(error, AssertionError | ExactrefError)
    return text if is_plain else f"{type(error).__name__}: {text}".removesuffix(": ")


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_MESSAGE else f"{text[:_LONGEST_MESSAGE]}..."
