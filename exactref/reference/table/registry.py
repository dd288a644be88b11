"""The table itself: from a callee to its exact version."""

import inspect
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import numpy as np

from exactref.arithmetic.run import current_run

Version = Callable[..., Any]
F = TypeVar("F", bound=Version)

STAND_INS: dict[int, Any] = {}  # For objects that are used by subscript, such as np.r_.
_NOT_GIVEN = np._NoValue
_BY_ID: dict[int, Version] = {}
_KEPT: list[object] = []  # So that no id is used again.
_BY_NAME: dict[str, dict[str, Version]] = {}  # For modules that are not imported yet.


def exact(*callees: object) -> Callable[[F], F]:
    """Enter a function as the exact version of callees, each an object or a dotted name."""

    def enter(function: F) -> F:
        for callee in callees:
            if isinstance(callee, str):
                module, _, name = callee.rpartition(".")
                _BY_NAME.setdefault(module, {})[name] = _checked(function)
            else:
                _enter(callee, _checked(function))
        return function

    return enter


def entry_for(callee: object) -> Version | None:
    if id(callee) not in _BY_ID:
        for module in _BY_NAME.keys() & sys.modules.keys():
            for name, version in _BY_NAME.pop(module).items():
                if hasattr(sys.modules[module], name):  # Not every release has every function.
                    _enter(getattr(sys.modules[module], name), version)
    return _BY_ID.get(id(callee))


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Drop the options that NumPy's own code passes on as not given."""
    return {key: value for key, value in options.items() if value is not _NOT_GIVEN}


def _enter(callee: object, version: Version) -> None:
    _BY_ID[id(callee)] = version
    _KEPT.append(callee)


def _checked(function: Version) -> Version:
    """Serve `out=`, and refuse an option that the exact version lacks: it must not be ignored."""

    @wraps(function)
    def version(*args: Any, **kwargs: Any) -> Any:
        kwargs = given(kwargs)
        kwargs.pop("device", None)  # It can only be the CPU.
        out = kwargs.pop("out", None)
        try:
            result = function(*args, **kwargs)
        except TypeError:
            try:
                inspect.signature(function).bind(*args, **kwargs)
            except TypeError:
                current_run.get().refuse_callee(" with these arguments")
            raise
        if out is None:
            return result
        out[...] = result
        return out

    version.__module__ = __name__  # So that it is never taken for a library's function.
    return version
