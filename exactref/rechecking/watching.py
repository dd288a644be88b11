"""Stepping in at a test's own calls of the target, however it came by the functions.

Each function's code is swapped for code that calls a hook, so every reference to it is covered.
While a call runs, all have their own code back: calls within the target are its own business.
"""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from types import CodeType, FrameType
from typing import Any

from exactref.limits import MAX_RECHECK_CALLS
from exactref.rechecking.targets import Watched

Hook = Callable[[Watched, tuple[Any, ...], dict[str, Any], FrameType], Any]
_PLACEHOLDER = "hook"


class Watch:
    def __init__(self, watched: Sequence[Watched]) -> None:
        self.missed: str | None = None  # Why some calls of the last run went unseen.
        self._watched = [*{each.function: each for each in watched}.values()]
        self._own = [each.function.__code__ for each in self._watched]
        self._hooked = [*map(self._hooked_code, self._watched)]

    @contextmanager
    def calling(self, hook: Hook) -> Iterator[None]:
        self._hook, self._calls, self.missed = hook, 0, None
        for each in self._watched:
            if each.cache:
                each.cache.cache_clear()
        self._install(self._hooked)
        try:
            yield
        finally:
            self._install(self._own)

    def _install(self, codes: list[CodeType]) -> None:
        for each, code in zip(self._watched, codes, strict=True):
            each.function.__code__ = code  # type: ignore[misc]

    def _hooked_code(self, watched: Watched) -> CodeType:
        own = watched.function.__code__
        code, hook = _template(len(own.co_freevars)), partial(self._step_in, watched)
        constants = tuple(hook if each == _PLACEHOLDER else each for each in code.co_consts)
        return code.replace(co_consts=constants, co_name=own.co_name)

    def _step_in(self, watched: Watched, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        self._install(self._own)
        self._calls += 1
        if threading.current_thread() is not threading.main_thread():
            self.missed = "It calls the target from a thread."
        elif self._calls > MAX_RECHECK_CALLS:
            self.missed = f"Its calls past the first {MAX_RECHECK_CALLS:,} are not watched."
        caller = sys._getframe(2)
        try:
            # pytest calls __repr__ and __eq__ to explain a failure.
            if self.missed or caller.f_globals.get("__name__", "").startswith(_EXPLAINERS):
                return watched.function(*args, **kwargs)
            return self._hook(watched, args, kwargs, caller)
        finally:
            if not self.missed:
                self._install(self._hooked)


_EXPLAINERS = ("_pytest.assertion", "_pytest._io", "reprlib", "unittest.util")


@cache
def _template(free_variables: int) -> CodeType:
    """A function takes only code with as many free variables as its own."""
    names = [f"free{number}" for number in range(free_variables)]
    source = f"""
def outer({", ".join(names)}):
    def inner(*args, **kwargs):
        hook = {_PLACEHOLDER!r}
        return hook(args, kwargs)
        [{", ".join(names)}]
    return inner
"""
    exec(compile(source, "<exactref>", "exec"), namespace := dict[str, Any]())
    code: CodeType = namespace["outer"](*names).__code__
    return code
