"""Twins: copies of the user's modules, functions and data for one run, with Reals for floats."""

import ast
import builtins
import copy
import enum
import functools
import math
import random
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from exactref.arithmetic.complexes import Complex
from exactref.arithmetic.real import Real
from exactref.arithmetic.stops import USER_CODE, Stop
from exactref.exercise import Home
from exactref.reference import sources
from exactref.reference.arrays import as_reals
from exactref.reference.modules import is_users, package_of
from exactref.reference.rewriting import RUNTIME

if TYPE_CHECKING:
    from exactref.reference.runtime import Runtime

Namespace = dict[str, Any]
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
_CACHED = type(functools.cache(len))
_OF_EVERY_CLASS = ("__dict__", "__weakref__", "_abc_impl")


class Twins:
    """A module is executed again, rewritten. Anything else is copied from the live object."""

    def __init__(self, runtime: "Runtime", home: Home | None) -> None:
        self._runtime, self._home = runtime, home
        self._modules: dict[str, ModuleType] = {}
        self._copies: dict[int, tuple[object, Any]] = {}  # The original stays, and so its id.
        self._builtins = {**vars(builtins), "__import__": self._import}
        self.is_data = False  # Whether the floats being copied are entries of a list or an array.

    def is_users(self, module_name: str | None) -> bool:
        return is_users(module_name, self._home and self._home.module)

    def module(self, live: ModuleType) -> ModuleType:
        if live.__name__ in self._modules or not self.is_users(live.__name__):
            return self._modules.get(live.__name__, live)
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
            return self._runtime.read(value, self.is_data)
        if isinstance(value, complex | np.complexfloating):
            return Complex(self.of(value.real), self.of(value.imag))
        if id(value) not in self._copies:
            self._keep(value, self._copy(value))
        return self._copies[id(value)][1]

    def function(self, live: FunctionType) -> FunctionType:
        """Rewrite one function. Its globals and closure are read like arguments."""
        if id(live) in self._copies and self._copies[id(live)][1] is not live:
            return self._copies[id(live)][1]  # type: ignore[no-any-return]
        users = self.is_users(live.__globals__.get("__name__"))
        source, node = sources.definition_of(live)
        code = sources.function_code(source, node, live.__code__, users)
        cells = dict(zip(live.__code__.co_freevars, live.__closure__ or (), strict=True))
        fresh = [cell for cell in cells.values() if id(cell) not in self._copies]
        copies = [self._keep(cell, CellType()) for cell in fresh]
        closure = tuple(self._copies[id(cells[name])][1] for name in code.co_freevars)
        namespace = self._globals(live.__globals__, users)
        twin = self._keep(live, FunctionType(code, namespace, live.__name__, None, closure))
        for cell, new in zip(fresh, copies, strict=True):
            with suppress(ValueError):  # The cell is still empty.
                new.cell_contents = self.of(cell.cell_contents)
        if not self._is_executed(live.__globals__):
            self._fill(namespace, live.__globals__, code, source, users)
        written = node.args.defaults if users else ()
        twin.__defaults__ = tuple(
            self._constant(value, source, expression, namespace)
            for value, expression in _beside(live.__defaults__ or (), written)
        )
        twin.__kwdefaults__ = self.of(live.__kwdefaults__)
        twin.__module__ = live.__module__
        vars(twin).update(self.of(vars(live)))
        return twin  # type: ignore[no-any-return]

    def _keep(self, value: object, twin: Any) -> Any:
        self._copies[id(value)] = value, twin
        return twin

    def _copy(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            return self.module(value)
        if callable(value) and (found := self._executed_twin(value)) is not None:
            return found
        if isinstance(value, FunctionType):
            is_generated = value.__code__.co_filename.startswith("<") and "." in value.__qualname__
            if is_generated and "<locals>" not in value.__qualname__:  # As by dataclass.
                return self._with_exact_defaults(value)
            return self.function(value) if self.is_users(value.__module__) else value
        if isinstance(value, type):
            is_plain = not issubclass(value, enum.Enum | tuple | BaseException)
            return self._class(value) if is_plain and self.is_users(value.__module__) else value
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, _GENERATORS):
            return copy.deepcopy(value)
        return self._wrapper(value) or self._container(value)

    def _wrapper(self, value: Any) -> Any:
        if isinstance(value, MethodType):
            return MethodType(self.of(value.__func__), self.of(value.__self__))
        if isinstance(value, staticmethod | classmethod):
            return type(value)(self.of(value.__func__))
        if isinstance(value, property):
            return property(*map(self.of, (value.fget, value.fset, value.fdel)))
        if isinstance(value, functools.cached_property):
            return functools.cached_property(self.of(value.func))
        if isinstance(value, _CACHED):
            return functools.lru_cache(**value.cache_parameters())(self.of(value.__wrapped__))
        if isinstance(value, functools.partial):
            inner = self._runtime.exact_version(self.of(value.func))
            return functools.partial(inner, *self.of(value.args), **self.of(value.keywords))
        if isinstance(value, np.vectorize):
            return self._runtime.exact_version(np.vectorize)(self.of(value.pyfunc), value.otypes)
        return None

    def _array(self, value: Any) -> Any:
        if type(value) is not np.ndarray:
            return value
        if value.dtype.kind not in "fcO":
            return value.copy()
        items = np.fromiter(map(self.of, value.flat), object, value.size).reshape(value.shape)
        return items if value.dtype == object else as_reals(items, value.dtype)

    def _container(self, value: Any) -> Any:
        if isinstance(value, tuple | set | frozenset):
            items = [*map(self.of, value)]
            kind = self.of(type(value))
            return kind(*items) if hasattr(value, "_fields") else kind(items)
        if isinstance(value, list | deque | dict):
            twin = self._keep(value, copy.copy(value))
            twin.clear()
            if isinstance(value, dict):
                for key, item in value.items():
                    twin[self.of(key)] = self.of(item)
            else:
                twin.extend(map(self.of, value))
            return twin
        kind = self.of(type(value))
        if kind is type(value) and kind is not SimpleNamespace:
            return value
        twin = self._keep(value, kind.__new__(kind))
        state: Any = object.__getstate__(value) or {}
        for part in state if isinstance(state, tuple) else [state]:  # Its dict, then its slots.
            for name, item in (part or {}).items():
                object.__setattr__(twin, name, self.of(item))
        return twin

    def _class(self, live: type) -> type:
        slots = vars(live).get("__slots__")
        head = {"__module__": live.__module__, "__qualname__": live.__qualname__}
        head |= {} if slots is None else {"__slots__": slots}
        twin = type(live)(live.__name__, tuple(map(self.of, live.__bases__)), head)
        self._keep(live, twin)
        for name, value in vars(live).items():
            if name not in (*_OF_EVERY_CLASS, *head, *(slots or ())):
                setattr(twin, name, member := self.of(value))
                if isinstance(member, functools.cached_property):
                    member.__set_name__(twin, name)
        return twin

    def _with_exact_defaults(self, live: FunctionType) -> FunctionType:
        twin = FunctionType(live.__code__, live.__globals__, closure=live.__closure__)
        twin.__defaults__, twin.__kwdefaults__ = self.of((live.__defaults__, live.__kwdefaults__))
        return twin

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

    def _globals(self, live: Namespace, users: bool) -> Namespace:
        if self._is_executed(live):
            return vars(self.module(builtins.__import__(live["__name__"], fromlist=["_"])))
        if id(live) not in self._copies:
            self._keep(live, self._namespace(live, users))
        return self._copies[id(live)][1]  # type: ignore[no-any-return]

    def _namespace(self, live: Namespace, users: bool) -> Namespace:
        names = ("__name__", "__package__", "__file__", "__spec__", "__path__", "__loader__")
        ours = {RUNTIME: self._runtime, "__builtins__": self._builtins}
        return (
            {name: live[name] for name in names if name in live}
            | ours
            | ({USER_CODE: True} if users else {})
        )

    def _fill(
        self, twin: Namespace, live: Namespace, code: CodeType, source: sources.Source, users: bool
    ) -> None:
        """Copy the globals that some code names."""
        for name in _names_in(code):
            if name in live and name not in twin:
                twin[name] = value = live[name]  # For code that comes back to it meanwhile.
                if not users:  # A library's tables may be known by their identity.
                    twin[name] = self._runtime.seen(value)
                    continue
                expression = sources.assigned_values(source).get(name)
                if expression and isinstance(value, float):
                    needs = sources.expression_code(source, expression)
                    self._fill(twin, live, needs, source, users)
                twin[name] = self._constant(value, source, expression, twin)

    def _constant(
        self, value: Any, source: sources.Source, expression: ast.expr | None, twin: Namespace
    ) -> Any:
        """Compute a float such as 1 / 3 again from its source, unless it has since been changed."""
        if not isinstance(value, float):
            return self.of(value)
        if expression:
            with suppress(Exception, Stop), self._runtime.excusing():
                exact = eval(sources.expression_code(source, expression), twin)
                if type(exact) is Real and math.isclose(exact.estimate(), value, rel_tol=1e-13):
                    return exact
        return self._runtime.seen(value)

    def _import(
        self, name: str, namespace: Any, _: Any = None, names: Any = (), level: int = 0
    ) -> Any:
        live = builtins.__import__(name, namespace, None, names, level)
        if self.is_users(live.__name__) or not names:
            return self.module(live)
        if "*" in names:
            names = getattr(live, "__all__", [key for key in vars(live) if key[0] != "_"])
        found = {key: self._runtime.seen(getattr(live, key)) for key in names if hasattr(live, key)}
        return SimpleNamespace(**found, __name__=live.__name__)

    def _submodule(self, live: ModuleType, name: str) -> Any:
        if isinstance(found := vars(live).get(name), ModuleType):
            return self.module(found)
        raise AttributeError(f"module {live.__name__!r} has no attribute {name!r}")


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _beside(values: tuple[Any, ...], written: Any) -> Iterator[tuple[Any, Any]]:
    return zip(
        values, written if len(written) == len(values) else [None] * len(values), strict=True
    )
