"""From `file.py:name`, `module:name` or a function to an `Exercise`."""

import importlib
import linecache
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from exactref.errors import InputError
from exactref.exercise import Exercise
from exactref.numbers.text import brief
from exactref.reference.guard import clock, explained, silenced
from exactref.reference.run import Stop

_MODULE_NAME = "__exercise__"
_LOAD_SECONDS = 60  # Enough to import a large library.


def load_exercise(spec: str | Callable[..., Any]) -> Exercise:
    """Find a user's exercise. A function that its file wraps in an `Exercise` gives that."""
    if not isinstance(spec, str):
        return Exercise(spec)
    source, _, name = spec.rpartition(":")
    if not source or not name.isidentifier():
        raise InputError(f"the exercise is {brief(spec)}, but must be file.py:name or module:name.")
    names = _names_in(source)
    found = names.get(name)
    if isinstance(found, Exercise):
        return found
    if not callable(found):
        known = ", ".join(key for key, value in names.items() if _is_candidate(value, names))
        raise InputError(
            f"{source} has no function or Exercise {name!r}. It has: {known or 'none'}."
        )
    wrappers = [e for e in names.values() if isinstance(e, Exercise) and e.reference is found]
    return wrappers[0] if len(wrappers) == 1 else Exercise(found)


def _is_candidate(value: Any, names: dict[str, Any]) -> bool:
    return isinstance(value, Exercise) or getattr(value, "__module__", None) == names["__name__"]


def _names_in(source: str) -> dict[str, Any]:
    is_file = source.endswith(".py")
    if is_file and not Path(source).is_file():
        raise InputError(f"{source}: no such file.")
    # Siblings can be imported, as from a script. Coming last, they hide no installed package.
    folder = str((Path(source).parent if is_file else Path()).resolve())
    if folder not in sys.path:
        sys.path.append(folder)
    linecache.checkcache(source)
    try:
        with silenced(), clock(_LOAD_SECONDS):
            if is_file:
                return runpy.run_path(source, run_name=_MODULE_NAME)
            return vars(importlib.import_module(source))
    except (Exception, Stop, SystemExit) as error:
        raise explained(error) from None
