"""Starting the worker, and starting it again past a test that hangs or kills it."""

import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Generator, Mapping
from contextlib import closing, suppress
from pathlib import Path

from exactref.errors import ExactrefError, InputError
from exactref.progress import Progress
from exactref.rechecking.outcomes import STOPPED, Began, Collected, RecheckedTest, Request

_START_SECONDS = 120  # For pytest to load its plugins and the project's conftest.py.
_DEFAULTS = {"MPLBACKEND": "Agg", "OMP_NUM_THREADS": "1"}  # No windows, and no threads to fork.


class Interrupted(KeyboardInterrupt):
    """Holds the tests that were judged by then."""

    def __init__(self, tests: list[RecheckedTest]) -> None:
        self.tests = tests


def rechecked_tests(request: Request, progress: Progress) -> list[RecheckedTest]:
    """Give the files that could not be collected, then the tests in pytest's order."""
    tests: dict[str, RecheckedTest] = {}
    try:
        with tempfile.TemporaryDirectory(prefix="exactref-", ignore_cleanup_errors=True) as scratch:
            order = _gather(request, tests, Path(scratch), progress)
    except KeyboardInterrupt as stop:
        raise Interrupted([*tests.values()]) from stop
    return sorted(tests.values(), key=lambda test: order.get(test.id, -1))


def _gather(
    request: Request, tests: dict[str, RecheckedTest], scratch: Path, progress: Progress
) -> dict[str, int]:
    """Fill in `tests`, and give the place of each in pytest's order."""
    order: dict[str, int] | None = None
    while order is None or order.keys() - tests.keys():
        before = dict(tests), order
        with closing(_messages(request, tests, scratch)) as messages:
            for message in messages:
                if isinstance(message, Collected):
                    order = {name: place for place, name in enumerate(message.ids)}
                    total = len(order.keys() | tests.keys())
                elif message.id not in tests or message.cause == STOPPED:
                    tests[message.id] = message
                if order:
                    progress(len(tests), total)
        if before == (tests, order):
            raise InputError(f"pytest could not run the tests: {_complaint(scratch)}")
    return order


def _messages(
    request: Request, done: Mapping[str, RecheckedTest], scratch: Path
) -> Generator[RecheckedTest | Collected, None, None]:
    ours, theirs = multiprocessing.Pipe()
    with theirs, open(scratch / "stderr", "wb") as log:
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", "exactref.rechecking.worker", str(theirs.fileno())],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
            pass_fds=[theirs.fileno()],
            start_new_session=True,
            env=_DEFAULTS | os.environ | _environment(),
        )
    running, reason = Began(None, _START_SECONDS), "It ends the process that runs it."
    try:
        with suppress(EOFError, ConnectionError):
            ours.send((request, done, scratch))
            while ours.poll(running.seconds):
                if isinstance(message := ours.recv(), ExactrefError):
                    raise message
                if isinstance(message, Began):
                    running = message
                else:
                    yield message
            reason = f"It does not end within {request.timeout:g} s. Allow more with --timeout."
        if running.test:
            yield running.test._replace(reason=reason, cause=STOPPED)
    finally:
        ours.close()
        with suppress(ProcessLookupError, PermissionError):  # All have ended.
            os.killpg(worker.pid, signal.SIGKILL)
        worker.wait()


def _environment() -> dict[str, str]:
    """Import what this process would, and leave no __pycache__ among the user's files."""
    paths = os.pathsep.join(map(os.path.abspath, sys.path))
    return {"PYTHONPATH": paths, "PYTHONDONTWRITEBYTECODE": "1"}


def _complaint(scratch: Path) -> str:
    lines = (scratch / "stderr").read_text(errors="replace").strip().splitlines()
    return " ".join(" ".join(lines[-6:]).split())[-600:] or "it stopped, or did not start in time."
