"""Judging tests side by side, each in a fork of the process that has just run it."""

import gc
import importlib
import inspect
import multiprocessing
import os
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from exactref.rechecking.outcomes import RecheckedTest
from exactref.reference import sources
from exactref.reference.modules import is_users

# Gives a test's verdict, and the names of the modules that it ran exactly.
Judge = Callable[[], tuple[RecheckedTest, Iterable[str]]]
_LOADED_ON_DEMAND = {"sympy"}


class Fork(NamedTuple):
    process: BaseProcess
    test: RecheckedTest
    deadline: float


class Forks:
    def __init__(self, parent: Connection, jobs: int, seconds: float) -> None:
        self._parent, self._jobs, self._seconds = parent, jobs, seconds
        self._forks: dict[Any, Fork] = {}  # By the connection that each will answer on.
        self._prepared: set[ModuleType] = set()

    def start(self, test: RecheckedTest, judge: Judge) -> None:
        self.wait(self._jobs - 1)
        gc.freeze()  # A collection in the fork would copy every page.
        ours, theirs = multiprocessing.Pipe(duplex=False)
        process = multiprocessing.get_context("fork").Process(
            None, self._work, args=(theirs, judge)
        )
        process.start()
        theirs.close()
        self._forks[ours] = Fork(process, test, time.monotonic() + self._seconds)

    def wait(self, most: int) -> None:
        """Pass on the verdicts that are ready, and wait until at most so many forks are left."""
        while self._forks:
            ready = wait([*self._forks], 1 if len(self._forks) > most else 0)
            late = (key for key, fork in self._forks.items() if fork.deadline < time.monotonic())
            for connection in {*ready, *late}:
                self._parent.send(self._verdict(connection))
            if len(self._forks) <= most:
                return

    def prepare(self, module: ModuleType) -> None:
        """Rewrite a module and those that it imports here, once, and not in every fork."""
        if module in self._prepared:
            return
        self._prepared.add(module)
        with suppress(Exception):  # The fork will meet it again, and report it.
            sources.module_code(sources.module_source(module), None, True)
        kinds = (ModuleType, FunctionType, type)
        used = [inspect.getmodule(x) for x in vars(module).values() if isinstance(x, kinds)]
        for each in used:
            if each and is_users(each.__name__, module):
                self.prepare(each)

    def _work(self, answer: Connection, judge: Judge) -> None:
        self._parent.close()
        test, modules = judge()
        answer.send((test, [*modules], _LOADED_ON_DEMAND & sys.modules.keys()))
        os._exit(0)

    def _verdict(self, connection: Any) -> RecheckedTest:
        process, test, deadline = self._forks.pop(connection)
        late = f"Its repeats take over {self._seconds:g} s in all. Allow more with --timeout."
        is_late = deadline < time.monotonic()
        test = test._replace(reason=late if is_late else "It ends its process when it is repeated.")
        with connection, suppress(EOFError):
            if connection.poll():
                test, modules, libraries = connection.recv()
                for module in filter(None, map(sys.modules.get, modules)):
                    self.prepare(module)
                for name in libraries:
                    importlib.import_module(name)
        process.kill()
        process.join()
        return test
