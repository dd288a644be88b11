"""From `file.py:name`, `module:name` or a function to an `Exercise`."""

import importlib.util
import linecache
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from exactref.arithmetic.stops import Stop
from exactref.errors import InputError
from exactref.exercise import Exercise, Home
from exactref.numbers.text import brief
from exactref.reference.guard import clock, explained, silenced
from exactref.reference.modules import importing_from
from exactref.reference.sources import SOURCE_TEXT

_MODULE_NAME = "__exercise__"
_LOAD_SECONDS = 60  # Enough to import a large library.


def load_exercise(spec: str | Callable[..., Any]) -> Exercise:
    """Find a user's exercise. A function that its file wraps in an `Exercise` gives that."""
    if not isinstance(spec, str):
        return Exercise(spec)
    source, _, name = spec.replace("::", ":").rpartition(":")  # As pytest names a test.
    if not source or not name.isidentifier():
        raise InputError(f"the exercise is {brief(spec)}, but must be file.py:name or module:name.")
    home = load_home(source)
    names = vars(home.module)
    found = names.get(name)
    if not (callable(found) or isinstance(found, Exercise)):
        known = ", ".join(key for key, value in names.items() if _is_candidate(value, names))
        raise InputError(
            f"{source} has no function or Exercise {name!r}. It has: {known or 'none'}."
        )
    if not isinstance(found, Exercise):
        wrappers = [e for e in names.values() if isinstance(e, Exercise) and e.reference is found]
        found = wrappers[0] if len(wrappers) == 1 else Exercise(found)
    wanted = next((key for key, value in names.items() if value is found.reference), None)
    return found if found.hooks else replace(found, home=home._replace(name=wanted))


def _is_candidate(value: Any, names: dict[str, Any]) -> bool:
    return isinstance(value, Exercise) or getattr(value, "__module__", None) == names["__name__"]


def load_home(source: str) -> Home:
    """Run a file, or import a module, with its prints dropped."""
    is_file = source.endswith(".py")
    if is_file and not Path(source).is_file():
        raise InputError(f"{source}: no such file.")
    linecache.checkcache()
    importlib.invalidate_caches()
    try:
        with silenced(), clock(_LOAD_SECONDS):
            if is_file:
                return _run_file(source)
            if (folder := str(Path.cwd())) not in sys.path:
                sys.path.append(folder)
            return Home(importlib.import_module(source))
    except (Exception, Stop, SystemExit) as error:
        raise explained(error) from None


def _run_file(file: str) -> Home:
    folder, package = Path(file).resolve().parent, list[str]()
    text = Path(file).read_bytes()
    while (folder / "__init__.py").is_file() and folder.name.isidentifier():
        package.insert(0, folder.name)
        folder = folder.parent
    module = ModuleType(".".join([*package, _MODULE_NAME]))
    module.__file__, module.__package__ = file, ".".join(package)
    try:
        # A later run must see this very text, wherever it runs and whatever the file then holds.
        vars(module)[SOURCE_TEXT] = decoded = importlib.util.decode_source(text)
    except (SyntaxError, UnicodeDecodeError):
        raise InputError(f"{file}: Python cannot decode it. Save it as UTF-8.") from None
    lines = [f"{line}\n" for line in decoded.split("\n")]
    linecache.cache[file] = len(text), None, lines, file
    folders = tuple(dict.fromkeys(map(str, [Path(file).resolve().parent, folder])))
    home = Home(module, None, folders, {module.__name__: module})
    with importing_from(home):
        exec(compile(text, file, "exec", dont_inherit=True), vars(module))
    return home
