"""Which functions a test's calls are watched in: those of --target, or the project's own."""

import importlib
import inspect
import os
import sys
import unittest
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np
import pytest

from exactref.errors import InputError
from exactref.exercise import Home
from exactref.rechecking.questions import Snippet
from exactref.reference.modules import is_users

_TEST_FOLDERS = {"test", "tests", "testing"}
_CACHED = type(lru_cache(len))
_LENDERS = ("collections", "enum")
_LAZY = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


class Watched(NamedTuple):
    function: FunctionType
    home: Home
    cache: Any = None  # The lru_cache around it, which would hide a repeated call.


class Target(NamedTuple):
    source: str  # A module's name, a file or a folder.
    name: str

    @classmethod
    def of(cls, spec: str) -> "Target":
        source, _, name = spec.partition(":")
        return cls(source, name)

    @property
    def is_path(self) -> bool:
        return self.source.endswith(".py") or os.sep in self.source

    def holds(self, module: ModuleType) -> bool:
        if self.is_path:
            return _file(module).is_relative_to(Path(self.source).resolve())
        return f"{module.__name__}.".startswith(f"{self.source}.")


class Targets:
    def __init__(self, specs: Sequence[str], config: pytest.Config, ours: set[str]) -> None:
        """`ours` names the modules that were loaded before any of the project's."""
        self._targets, self._config, self._ours = [*map(Target.of, specs)], config, ours
        self._known: dict[int, tuple[ModuleType, list[Watched]]] = {}

    @staticmethod
    def folders(specs: Sequence[str]) -> Iterator[str]:
        """Give the folder that each target file can be imported from."""
        for source, _ in map(Target.of, specs):
            if source.endswith(".py"):
                above = Path(source).resolve().parents
                yield str(next(each for each in above if not (each / "__init__.py").exists()))

    def check(self) -> None:
        """Refuse a target that names nothing. A file may yet be imported by a test."""
        for target in self._targets:
            if target.is_path and not os.path.exists(target.source):
                raise InputError(f"--target {target.source}: no such file.")
            try:
                modules = [] if target.is_path else [importlib.import_module(target.source)]
            except Exception as error:
                raise InputError(
                    f"--target {target.source} cannot be imported: {error}. Give a module's name "
                    "or a file's path."
                ) from None
            modules += filter(target.holds, _loaded())
            if target.name and modules and not any(_named(m, target.name) for m in modules):
                raise InputError(f"--target {target.source} has no function {target.name!r}.")

    def of(self, item: pytest.Item) -> list[Watched]:
        if isinstance(item, Snippet):
            home = item.question.solution.home
            return [each._replace(home=home) for each in _defined_in(home.module)]
        own = getattr(item.getparent(pytest.Module), "_obj", None)  # A text file has none.
        # A module that was loaded by its path is known only to the test's own.
        nearby = [x for x in vars(own).values() if isinstance(x, ModuleType)] if own else []
        modules = [*_loaded(self._ours), *nearby]
        if self._targets:
            return [each for module in modules for each in self._watched_in(module)]
        is_tests = is_test_file(item.path, self._config)
        if own and not is_tests and (isinstance(item, pytest.DoctestItem) or _stands_alone(own)):
            return self._watched_in(own)
        found = [each for m in modules if m is not own for each in self._watched_in(m)]
        if own and _stands_alone(own) and (isinstance(item, pytest.DoctestItem) or not found):
            return _defined_in(own)
        return [each for each in found if not self._is_helper(each.home.module)] or found

    def _is_helper(self, module: ModuleType) -> bool:
        folders = Path(os.path.relpath(module.__file__ or "", self._config.rootpath)).parts
        return not _TEST_FOLDERS.isdisjoint([*folders, _file(module).parent.name])

    def _watched_in(self, module: ModuleType) -> list[Watched]:
        if id(module) not in self._known:
            self._known[id(module)] = module, [*self._chosen(module)]
        return self._known[id(module)][1]

    def _chosen(self, module: ModuleType) -> Iterator[Watched]:
        if not vars(module).get("__file__"):
            return
        is_tests = is_test_file(Path(module.__file__ or ""), self._config)
        if not self._targets and is_users(module.__name__, None) and not is_tests:
            yield from _defined_in(module)
        for target in filter(lambda target: target.holds(module), self._targets):
            if target.name:
                yield from _named(module, target.name)
            elif not is_tests or target.source in (module.__name__, *_spellings(module)):
                yield from _defined_in(module)


def is_test_file(path: Path, config: pytest.Config) -> bool:
    # Some projects let pytest look for tests in every module.
    patterns = [each for each in config.getini("python_files") if each != "*.py"]
    return any(map(path.match, ["conftest.py", *patterns]))


def _stands_alone(module: ModuleType) -> bool:
    """Tell a module that holds its own tests from a file of tests for other modules."""
    used = (x for x in vars(module).values() if isinstance(x, ModuleType | FunctionType | type))
    homes = (home for home in map(inspect.getmodule, used) if home and home is not module)
    return not any(is_users(home.__name__, None) for home in homes)


def _spellings(module: ModuleType) -> tuple[str, ...]:
    return str(_file(module)), os.path.relpath(_file(module))


def _loaded(but: set[str] | None = None) -> list[ModuleType]:
    modules = (sys.modules[name] for name in sorted(sys.modules.keys() - (but or set())))
    return [m for m in modules if type(m) is ModuleType and vars(m).get("__file__")]


def _file(module: ModuleType) -> Path:
    return Path(module.__file__ or "").resolve()


def _defined_in(module: ModuleType) -> list[Watched]:
    return [
        each
        for name, value in [*vars(module).items()]
        if isinstance(value, FunctionType | type | _CACHED | np.vectorize)
        if getattr(value, "__module__", None) == module.__name__ or _is_a_users_closure(value)
        if not (name.startswith(("test_", "Test")))
        for each in _functions(value, module)
    ]


def _is_a_users_closure(value: Any) -> bool:
    """Such as what another module's decorator has made of a function."""
    return "<locals>" in getattr(value, "__qualname__", "") and is_users(value.__module__, None)


def _named(module: ModuleType, dotted: str) -> list[Watched]:
    value: Any = module
    for name in dotted.split("."):
        value = inspect.getattr_static(value, name, None)
    return [*_functions(value, module)]


def _functions(value: Any, module: ModuleType, cache: Any = None) -> Iterator[Watched]:
    if isinstance(value, FunctionType):
        code = value.__code__
        # A generator works after its call has returned, and a dataclass's methods have no source.
        written = getattr(inspect.unwrap(value), "__code__", code)
        if not (code.co_flags & _LAZY or written.co_filename.startswith("<")):
            is_here = value.__module__ == module.__name__
            home = module if is_here else sys.modules.get(value.__module__, module)
            is_loaded = sys.modules.get(home.__name__) is home
            yield Watched(
                value, Home(home, neighbours=None if is_loaded else {home.__name__: home}), cache
            )
    elif isinstance(value, type) and not issubclass(value, unittest.TestCase):
        for kind in value.__mro__:
            if kind is value or is_users(kind.__module__, module):
                members = (x for x in vars(kind).values() if not isinstance(x, type))
                found = (each for member in members for each in _functions(member, module))
                # Python lends its own methods to an enum or a named tuple, and pytest calls them.
                yield from (x for x in found if x.function.__module__ not in _LENDERS)
    elif isinstance(value, property | cached_property | np.vectorize):
        inner = (getattr(value, name, None) for name in ("fget", "fset", "func", "pyfunc"))
        yield from (each for function in inner for each in _functions(function, module))
    elif isinstance(value, staticmethod | classmethod | _CACHED):
        cache = value if isinstance(value, _CACHED) else None
        yield from _functions(value.__wrapped__, module, cache)
