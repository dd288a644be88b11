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

from exactref.rechecking.targets import Watched

Hook = Callable[[Watched, tuple[Any, ...], dict[str, Any], FrameType], Any]
_PLACEHOLDER = "hook"
_EXPLAINERS = ("_pytest.assertion", "_pytest._io", "reprlib", "unittest.util")


class Watch:
    def __init__(self, watched: Sequence[Watched], most_calls: int) -> None:
        self.most_calls = most_calls
        self.missed: str | None = None  # Why some calls of the last run went unseen.
        self._caches = [each.cache for each in watched if each.cache]
        self._own = {each.function: each.function.__code__ for each in watched}
        self._hooked = {each.function: self._hooked_code(each) for each in watched}
        self._called: set[Any] = set()

    @property
    def is_overrun(self) -> bool:
        """Tell whether the last run made more calls than are watched."""
        return self._calls > self.most_calls

    def narrow(self) -> None:
        """Keep to the functions called so far, since each call swaps the code of all."""
        self._own = {function: self._own[function] for function in self._called}
        self._hooked = {function: self._hooked[function] for function in self._called}

    @contextmanager
    def calling(self, hook: Hook) -> Iterator[None]:
        self._hook, self._calls, self.missed = hook, 0, None
        for each in self._caches:
            each.cache_clear()
        _install(self._hooked)
        try:
            yield
        finally:
            _install(self._own)

    def _hooked_code(self, watched: Watched) -> CodeType:
        own = watched.function.__code__
        code, hook = _template(len(own.co_freevars)), partial(self._step_in, watched)
        constants = tuple(hook if each == _PLACEHOLDER else each for each in code.co_consts)
        return code.replace(co_consts=constants, co_name=own.co_name)

    def _step_in(self, watched: Watched, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        _install(self._own)
        self._calls += 1
        self._called.add(watched.function)
        if threading.current_thread() is not threading.main_thread():
            self.missed = "It calls the target from a thread."
        elif self.is_overrun:
            self.missed = f"Only its first {self.most_calls:,} calls are watched. Raise --budget."
        caller = sys._getframe(2)
        try:
            # pytest calls __repr__ and __eq__ to explain a failure.
            if self.missed or caller.f_globals.get("__name__", "").startswith(_EXPLAINERS):
                return watched.function(*args, **kwargs)
            return self._hook(watched, args, kwargs, caller)
        finally:
            if not self.missed:
                _install(self._hooked)


def _install(codes: dict[Any, CodeType]) -> None:
    for function, code in codes.items():
        function.__code__ = code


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
