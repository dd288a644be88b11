"""Undoing what a plain run does to live objects, so that each run starts from the same state."""

import operator
import random
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from types import CellType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from exactref.reference.modules import is_users
from exactref.reference.sources import names_in

Undo = Callable[[], object]
_ATOMS = (int, float, bool, str, type(None))


@contextmanager
def restored(function: Callable[..., Any], home: ModuleType | None) -> Iterator[None]:
    """Save whatever a function can reach: its object, closure, defaults and named globals."""
    undoing: list[Undo] = []
    met, waiting = dict[int, object](), list[Any]([function])
    while waiting:
        if type(value := waiting.pop()) not in _ATOMS and id(value) not in met:
            met[id(value)] = value
            waiting += _saved(value, undoing.append, home)
    try:
        yield
    finally:
        for undo in undoing:
            undo()


def _saved(value: Any, later: Callable[[Undo], None], home: ModuleType | None) -> Iterable[Any]:
    """Arrange to put one object back as it is, and give the objects that it holds."""
    if isinstance(value, FunctionType):
        names = value.__globals__
        used = names_in(value.__code__) if is_users(names.get("__name__"), home) else ()
        held = {name: names[name] for name in used if name in names}
        later(partial(names.update, held))
        own = value.__defaults__, value.__kwdefaults__, value.__closure__, vars(value)
        return *own, *held.values()
    if isinstance(value, CellType):
        with suppress(ValueError):  # The cell is still empty.
            later(partial(setattr, value, "cell_contents", value.cell_contents))
            return [value.cell_contents]
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if isinstance(value, np.ndarray) and value.flags.writeable:
        later(partial(np.copyto, value, value.copy()))
    if isinstance(value, np.random.Generator):
        later(partial(setattr, value.bit_generator, "state", value.bit_generator.state))
    if isinstance(value, np.random.RandomState):
        later(partial(value.set_state, value.get_state(legacy=False)))
    if type(value) is random.Random:
        later(partial(value.setstate, value.getstate()))
    if isinstance(value, list | deque | set | dict):
        later(partial(_refill, value, items := _items(value)))
        return items
    return value if isinstance(value, tuple) else _saved_attributes(value, later, home)


def _saved_attributes(
    value: Any, later: Callable[[Undo], None], home: ModuleType | None
) -> Iterable[Any]:
    module = value.__name__ if type(value) is ModuleType else type(value).__module__
    module = value.__module__ if isinstance(value, type) else module
    if not (isinstance(value, SimpleNamespace) or is_users(module, home)):
        return ()
    if not isinstance(value, type | ModuleType):
        return getattr(value, "__dict__", None), type(value)
    held = {name: item for name, item in vars(value).items() if not name.startswith("__")}

    def undo() -> None:
        for name, item in held.items():
            if vars(value).get(name) is not item:
                setattr(value, name, item)

    later(undo)
    methods = (item for item in vars(value).values() if isinstance(item, FunctionType))
    return *held.values(), *methods, *getattr(value, "__bases__", ())


def _items(container: Any) -> list[Any]:
    return [*container, *container.values()] if isinstance(container, dict) else [*container]


def _refill(container: Any, items: list[Any]) -> None:
    now = _items(container)
    if len(now) == len(items) and all(map(operator.is_, now, items)):
        return
    container.clear()
    if isinstance(container, dict):
        for key, item in zip(items, items[len(items) // 2 :], strict=False):
            container[key] = item
    else:
        (container.update if isinstance(container, set) else container.extend)(items)
