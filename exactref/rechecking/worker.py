"""The process in which pytest runs.

Each test runs once in its turn, with nothing watched, just as under pytest. A fork of the process
then repeats it, so that no other result and no state of a repeat reaches the tests that follow.
"""

import os
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import pytest

from exactref.errors import ExactrefError
from exactref.limits import MAX_OWN_SECONDS
from exactref.rechecking.collecting import Collecting
from exactref.rechecking.fixtures import may_end_before_the_session
from exactref.rechecking.forks import Forks
from exactref.rechecking.judging import judge
from exactref.rechecking.outcomes import STOPPED, Began, Collected, RecheckedTest, Request
from exactref.rechecking.pytest_runs import Ending, PytestRunner, place_of
from exactref.rechecking.reruns import Reruns
from exactref.rechecking.targets import Targets, Watched


class Plugin:
    def __init__(
        self,
        parent: Connection,
        request: Request,
        done: Mapping[str, RecheckedTest],
        runner: PytestRunner,
    ) -> None:
        self._parent, self._request, self._done, self._runner = parent, request, done, runner
        self._ours = set(sys.modules)
        seconds = 10 * (request.timeout + MAX_OWN_SECONDS * request.budget)
        self._forks = Forks(parent, request.jobs, seconds)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Any:
        """Undo those of the project's own options that would stop, spread or report the run."""
        vars(config.option).update(maxfail=0, usepdb=False, xmlpath=None)
        vars(config.option).update(numprocesses=0, dist="no", tx=[])
        config.option.doctestmodules = True
        self._targets = Targets(self._request.targets, config, self._ours)
        return (yield)

    def pytest_runtestloop(self, session: pytest.Session) -> None:
        self._parent.send(Began(None, None))
        try:
            self._targets.check()
        except ExactrefError as error:
            self._parent.send(error)
            os._exit(0)
        self._parent.send(Collected([item.nodeid for item in session.items]))
        items = self._left(session.items)
        for item, following in zip(items, [*items[1:], None], strict=False):
            self._runner.effects.forbidden = item.nodeid in self._done
            self._take_turn(item)
            # A fork still needs what the fixtures of its class or module keep on disk.
            leaves_them = following and following.parent is not item.parent
            if following is None or (leaves_them and may_end_before_the_session(item)):
                self._forks.wait(0)
            with suppress(Exception, pytest.fail.Exception):
                session._setupstate.teardown_exact(following)
        os._exit(0)  # Before any plugin writes its report.

    def _left(self, items: list[pytest.Item]) -> list[pytest.Item]:
        """After a restart, a test may still count on those before it in its file."""
        files = {item.path for item in items if item.nodeid not in self._done}
        stopped = {name for name, test in self._done.items() if test.cause == STOPPED}
        return [item for item in items if item.path in files and item.nodeid not in stopped]

    def _take_turn(self, item: pytest.Item) -> None:
        test = RecheckedTest(item.nodeid, "unchecked", *place_of(item))
        self._parent.send(Began(test, 1.5 * self._request.timeout + 2))
        ending = self._runner.run(item)
        self._parent.send(Began(None, None))
        if item.nodeid in self._done:
            return
        if reason := self._unfit(ending):
            cause = STOPPED if ending.kind == "endless" else None
            self._parent.send(test._replace(reason=reason, cause=cause))
            return
        watched = self._targets.of(item)
        if len(homes := {each.home.module for each in watched}) == 1:
            self._forks.prepare(*homes)
        self._forks.start(test, partial(self._judged, item, test, ending, watched))

    def _unfit(self, ending: Ending) -> str | None:
        if ending.kind == "endless":
            return f"It does not end within {self._request.timeout:g} s. Allow more with --timeout."
        if ending.kind in ("skipped", "broken"):
            return ending.message or "It is skipped, or expected to fail."
        return ending.effect and f"It has side effects: it {ending.effect}, so it ran only once."

    def _judged(
        self, item: pytest.Item, test: RecheckedTest, ending: Ending, watched: list[Watched]
    ) -> tuple[RecheckedTest, set[str]]:
        self._runner.effects.forbidden = True
        reruns = Reruns(item, self._runner, watched, self._request.budget)
        try:
            test = judge(test, ending, reruns, self._request.records)
        except Exception as error:
            test = test._replace(reason=f"It cannot be judged: {type(error).__name__}: {error}")
        return test, reruns.modules_run


def main(parent: Connection) -> None:
    os.set_inheritable(parent.fileno(), False)
    request, done, folder = parent.recv()
    scratch = Path(tempfile.mkdtemp(dir=folder)).resolve()
    tempfile.tempdir = os.environ["TMPDIR"] = tempfile.mkdtemp(dir=scratch)
    runner = PytestRunner(scratch, request.timeout)
    plugin = Plugin(parent, request, done, runner)
    sys.path.insert(0, os.getcwd())  # As under python -m pytest.
    sys.path.extend(Targets.folders(request.targets))
    # Forks would share the file that pytest captures into by default.
    options = ["--capture=sys", "--tb=short", f"--basetemp={scratch}/pytest"]
    options += ["-o", f"cache_dir={scratch}/cache", "--continue-on-collection-errors"]
    collecting = Collecting(parent, done, request.timeout)
    sys.exit(pytest.main([*options, *request.paths], [plugin, collecting, runner, runner.fixtures]))


if __name__ == "__main__":
    main(Connection(int(sys.argv.pop())))
