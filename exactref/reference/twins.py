"""Twins: copies of the user's modules, functions and data for one run, with Reals for floats."""

import ast
import builtins
import functools
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import starmap
from types import CellType, CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from exactref.arithmetic.complexes import Complex
from exactref.arithmetic.stops import USER_CODE
from exactref.exercise import Home
from exactref.reference import constants, copying, sources
from exactref.reference.modules import is_users, package_of
from exactref.reference.rewriting import RUNTIME

if TYPE_CHECKING:
    from exactref.reference.runtime import Runtime

Namespace = dict[str, Any]


class Twins:
    """A module is executed again, rewritten. Anything else is copied from the live object."""

    def __init__(self, runtime: "Runtime", home: Home | None) -> None:
        self.runtime, self._home = runtime, home
        self._modules: dict[str, ModuleType] = {}
        self._copies: dict[int, tuple[object, Any]] = {}  # The original stays, and so its id.
        self.views: dict[int, list[tuple[Any, Any]]] = {}  # Arrays and twins, by their base.
        self._builtins = {**vars(builtins), "__import__": self._import}
        self.is_data = False  # Whether the floats being copied are entries of a list or an array.
        self.is_live = False

    def is_users(self, module_name: str | None) -> bool:
        return is_users(module_name, self._home and self._home.module)

    def module(self, live: ModuleType) -> ModuleType:
        if live.__name__ in self._modules or not self.is_users(live.__name__):
            return self._modules.get(live.__name__, live)
        if self.is_live:
            return self._copied(live)
        before = dict(self._modules)
        try:
            return self._executed(live)
        except ImportError:
            package = live.__name__.rpartition(".")[0]
            if package in before or package not in self._modules:
                raise
        # The module and its package import each other. Python runs the package first.
        self._modules = before
        self.module(sys.modules[package])
        return self.module(live)

    def _copied(self, live: ModuleType) -> ModuleType:
        """Copy each global when it is first asked for, into the globals of the functions' twins."""

        def copied(twin: Any, name: str) -> Any:
            setattr(twin, name, constants.of_global(name, getattr(live, name), vars(live), self))
            return vars(twin)[name]

        twin: ModuleType = type("module", (), {"__getattr__": copied})()
        twin.__dict__ = self._globals(vars(live))  # type: ignore[misc]
        return self._modules.setdefault(live.__name__, twin)

    def _executed(self, live: ModuleType) -> ModuleType:
        twin = self._modules[live.__name__] = ModuleType(live.__name__)
        vars(twin).update(self._namespace(vars(live), users=True))
        vars(twin)["__getattr__"] = functools.partial(self._submodule, live)
        if getattr(live, "__file__", None):
            wanted = self._home.name if self._home and live is self._home.module else None
            exec(sources.module_code(sources.module_source(live), wanted, True), vars(twin))
        return twin

    def of(self, value: Any) -> Any:
        if value is None or type(value) in (int, bool, str, bytes, range, slice):
            return value
        if isinstance(value, float | np.floating):
            return self.runtime.read(value, self.is_data)
        if isinstance(value, complex | np.complexfloating):
            return Complex(self.of(value.real), self.of(value.imag))
        if id(value) not in self._copies:
            self.keep(value, self._copy(value))
        return self._copies[id(value)][1]

    def function(self, live: FunctionType) -> FunctionType:
        """Rewrite one function. Its globals and closure are read like arguments."""
        if id(live) in self._copies and self._copies[id(live)][1] is not live:
            return self._copies[id(live)][1]  # type: ignore[no-any-return]
        users = self.is_users(live.__globals__.get("__name__"))
        source, node = sources.definition_of(live)
        code = sources.function_code(source, node, live.__code__, users)
        twin = self._closed(live, code, self._globals(live.__globals__))
        self.globals_for(live.__globals__, code)

        def default(value: Any, expression: ast.expr | None) -> Any:
            if not users and not isinstance(value, float):  # A marker is known by its identity.
                return value
            return constants.written(value, source, expression, live.__globals__, self)

        written = node.args.defaults if users else ()
        twin.__defaults__ = tuple(starmap(default, _beside(live.__defaults__ or (), written)))
        named = dict(zip((a.arg for a in node.args.kwonlyargs), node.args.kw_defaults, strict=True))
        twin.__kwdefaults__ = {
            name: default(value, named.get(name))
            for name, value in (live.__kwdefaults__ or {}).items()
        }
        twin.__module__ = live.__module__
        vars(twin).update(self.of(vars(live)))
        return twin

    def globals_for(self, live: Namespace, code: CodeType) -> Namespace:
        """Give the twin of a module's globals, with those that some code names filled in."""
        twin, users = self._globals(live), self.is_users(live.get("__name__"))
        for name in () if self._is_executed(live) else sources.names_in(code):
            if name in live and name not in twin:
                twin[name] = value = live[name]  # For code that comes back to it meanwhile.
                # A library's tables may be known by their identity, so they stay as they are.
                twin[name] = (
                    constants.of_global(name, value, live, self)
                    if users
                    else self.runtime.seen(value)
                )
        return twin

    def has(self, value: object) -> bool:
        return id(value) in self._copies

    def keep(self, value: object, twin: Any) -> Any:
        self._copies[id(value)] = value, twin
        return twin

    def _copy(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            return self.module(value)
        if callable(value) and (found := self._executed_twin(value)) is not None:
            return found
        if isinstance(value, FunctionType):
            if value.__name__ == sources.ANNOTATE:
                return value
            if value.__code__.co_filename == "<string>" and _is_generated(value):
                return self._generated(value)
            return self.function(value) if self.is_users(value.__module__) else value
        return copying.twin_of(value, self)

    def _generated(self, live: FunctionType) -> FunctionType:
        """Copy a method that has no source, as made by `dataclass`. It only passes values on."""
        twin = self._closed(live, live.__code__, live.__globals__)
        twin.__defaults__, twin.__kwdefaults__ = self.of((live.__defaults__, live.__kwdefaults__))
        return twin

    def _closed(self, live: FunctionType, code: CodeType, namespace: Namespace) -> FunctionType:
        """Make the twin of a function, with twins in its closure."""
        cells = dict(zip(live.__code__.co_freevars, live.__closure__ or (), strict=True))
        fresh = [cell for cell in cells.values() if not self.has(cell)]
        copies = [self.keep(cell, CellType()) for cell in fresh]
        closure = tuple(self.of(cells[name]) for name in code.co_freevars)
        twin = self.keep(live, FunctionType(code, namespace, live.__name__, None, closure))
        for cell, new in zip(fresh, copies, strict=True):
            with suppress(ValueError):  # The cell is still empty.
                new.cell_contents = self.of(cell.cell_contents)
        return twin  # type: ignore[no-any-return]

    def _executed_twin(self, value: Any) -> Any:
        """Find a function or class of the home package in its module, executed again."""
        if self._home is None:
            return None
        home, name = self._home.module, getattr(value, "__module__", None)
        modules = [home]
        if name != home.__name__ and (self._is_executed({"__name__": name})):
            modules.append(builtins.__import__(name or "", fromlist=["_"]))
        for module in modules:
            for key, candidate in vars(module).items():
                if candidate is value and key in vars(twin := self.module(module)):
                    return vars(twin)[key]
        return None

    def _is_executed(self, live: Namespace) -> bool:
        name = live.get("__name__")
        return bool(self._home) and (
            name in self._modules or package_of(name) == package_of(self._home.module.__name__)  # type: ignore[union-attr]
        )

    def _globals(self, live: Namespace) -> Namespace:
        if self._is_executed(live):
            return vars(self.module(builtins.__import__(live["__name__"], fromlist=["_"])))
        if id(live) not in self._copies:
            self.keep(live, self._namespace(live, self.is_users(live.get("__name__"))))
        return self._copies[id(live)][1]  # type: ignore[no-any-return]

    def _namespace(self, live: Namespace, users: bool) -> Namespace:
        names = ("__name__", "__package__", "__file__", "__spec__", "__path__", "__loader__")
        ours = {RUNTIME: self.runtime, "__builtins__": self._builtins}
        return (
            {name: live[name] for name in names if name in live}
            | ours
            | ({USER_CODE: True} if users else {})
        )

    def _import(
        self, name: str, namespace: Any, _: Any = None, names: Any = (), level: int = 0
    ) -> Any:
        live = builtins.__import__(name, namespace, None, names, level)
        if self.is_users(live.__name__) or not names:
            return self.module(live)
        if "*" in names:
            names = getattr(live, "__all__", [key for key in vars(live) if key[0] != "_"])
        found = {key: self.runtime.seen(getattr(live, key)) for key in names if hasattr(live, key)}
        return SimpleNamespace(**found, __name__=live.__name__)

    def _submodule(self, live: ModuleType, name: str) -> Any:
        if isinstance(found := vars(live).get(name), ModuleType):
            return self.module(found)
        if name in self.runtime.excused:
            self.runtime.run.stop(self.runtime.excused[name].args[0])
        raise AttributeError(f"module {live.__name__!r} has no attribute {name!r}")


def _beside(values: tuple[Any, ...], written: Any) -> Iterator[tuple[Any, Any]]:
    return zip(
        values, written if len(written) == len(values) else [None] * len(values), strict=True
    )


def _is_generated(function: FunctionType) -> bool:
    """Tell the methods that `dataclass` and `namedtuple` write."""
    is_of_a_tuple = function.__globals__.get("__name__", "").startswith("namedtuple_")
    return is_of_a_tuple or function.__code__.co_qualname.startswith("__create_fn__")
