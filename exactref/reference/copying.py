"""Twins of live values other than functions and modules: containers, objects and classes."""

import copy
import enum
import functools
import random
import types
from collections import defaultdict, deque
from typing import TYPE_CHECKING, Any

import numpy as np

from exactref.arithmetic.blocks import laid_out
from exactref.arithmetic.kinds import DOUBLE
from exactref.arithmetic.run import current_run, exactly
from exactref.reference import constants
from exactref.reference.arrays import as_reals, holds_floats
from exactref.reference.real_array import RealArray

if TYPE_CHECKING:
    from exactref.reference.twins import Twins

_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
_CACHED = type(functools.cache(len))
_OF_EVERY_CLASS = ("__dict__", "__weakref__", "_abc_impl", "__classdict__")
_OPEN_CLASSES = {"NormalDist", "poly1d", "SimpleNamespace", "UserDict", "UserList", "ChainMap"}


def twin_of(value: Any, twins: "Twins") -> Any:
    if isinstance(value, type):
        if issubclass(value, BaseException) or not twins.is_users(value.__module__):
            return value
        return _enumeration(value, twins) if issubclass(value, enum.Enum) else _class(value, twins)
    if isinstance(value, enum.Enum):
        kind = twins.of(type(value))
        return value if kind is type(value) else kind[value.name]
    if isinstance(value, np.ndarray):
        return _frozen_if_shared(value, _array(value, twins), twins)
    if isinstance(value, _GENERATORS):
        return copy.deepcopy(value)
    return _wrapper(value, twins) or _container(value, twins)


def _wrapper(value: Any, twins: "Twins") -> Any:
    exact_version = current_run.get().exact_version
    if isinstance(value, types.MethodType):
        return types.MethodType(twins.of(value.__func__), twins.of(value.__self__))
    if isinstance(value, staticmethod | classmethod):
        return type(value)(twins.of(value.__func__))
    if isinstance(value, property):
        return property(*map(twins.of, (value.fget, value.fset, value.fdel)))
    if isinstance(value, functools.cached_property):
        return functools.cached_property(twins.of(value.func))
    if isinstance(value, _CACHED):
        return functools.lru_cache(**value.cache_parameters())(twins.of(value.__wrapped__))
    if isinstance(value, functools.partial):
        inner = exact_version(twins.of(value.func))
        return functools.partial(inner, *twins.of(value.args), **twins.of(value.keywords))
    if isinstance(value, np.vectorize):
        return exactly(np.vectorize, twins.of(value.pyfunc), value.otypes)
    if isinstance(value, types.MappingProxyType):
        return types.MappingProxyType(twins.of(dict(value))) or value
    owner = getattr(value, "__self__", None) if type(value) is types.BuiltinMethodType else None
    if isinstance(owner, list | dict | np.ndarray):  # Such as `table.get`.
        return getattr(twins.of(owner), value.__name__)
    return None


def _frozen_if_shared(live: Any, twin: Any, twins: "Twins") -> Any:
    """Twins share no memory, so a write to one of two views would not reach the other."""
    if twin is live:
        return twin
    views = twins.views.setdefault(id(live if live.base is None else live.base), [])
    for other, its_twin in views:
        if np.may_share_memory(live, other):
            twin.flags.writeable = its_twin.flags.writeable = False
    views.append((live, twin))
    return twin


def _array(value: Any, twins: "Twins") -> Any:
    if type(value) is not np.ndarray or value.dtype.names:
        if value.dtype.kind in "fcV" or isinstance(value, np.matrix):
            what = "structured array" if value.dtype.names else type(value).__name__
            current_run.get().refuse(f"a NumPy {what} cannot be run exactly. Use a plain array.")
        return value
    if value.dtype.kind not in "fcO":
        return value.copy("K")
    if value.dtype == float and np.isfinite(value).all() and not twins.is_data:
        distinct, places = np.unique(value, return_inverse=True)
        reals = (twins.of(x).seen_as(DOUBLE) for x in distinct.tolist())
        items = np.empty_like(value, object)
        items[...] = np.fromiter(reals, object, len(distinct))[places.reshape(value.shape)]
        return RealArray(items, value.dtype)
    items = laid_out([*map(twins.of, value.flat)], value)
    return items if value.dtype == object else as_reals(items, value.dtype)


def _container(value: Any, twins: "Twins") -> Any:
    kind = twins.of(type(value))
    if isinstance(value, tuple):
        is_copied = kind is tuple or kind is not type(value) or hasattr(kind, "_fields")
        return tuple.__new__(kind, map(twins.of, value)) if is_copied else value
    if isinstance(value, set | frozenset):
        return kind(map(twins.of, value))
    is_filled = isinstance(value, list | deque | dict)
    if kind is type(value) and not (is_filled or kind.__name__ in _OPEN_CLASSES):
        return value
    is_of_a_library = is_filled and kind is type(value)
    twin = twins.keep(value, copy.copy(value) if is_of_a_library else kind.__new__(kind))
    state: Any = object.__getstate__(value) or {}
    for part in state if isinstance(state, tuple) else [state]:  # Its dict, then its slots.
        for name, item in (part or {}).items():
            object.__setattr__(twin, name, twins.of(item))
    if isinstance(value, defaultdict):
        twin.default_factory = current_run.get().exact_version(twins.of(value.default_factory))
    if isinstance(value, dict):
        twin.clear()
        for key, item in value.items():
            twin[twins.of(key)] = twins.of(item)
    elif is_filled:
        twin.clear()
        twin.extend(map(twins.of, value))
    return twin


def _class(live: type, twins: "Twins") -> type:
    slots = vars(live).get("__slots__")
    head: dict[str, Any] = {"__module__": live.__module__, "__qualname__": live.__qualname__}
    head |= {} if slots is None else {"__slots__": slots}
    head |= {"__orig_bases__": live.__orig_bases__} if "__orig_bases__" in vars(live) else {}  # type: ignore[attr-defined]
    twin = twins.keep(live, type(live)(live.__name__, tuple(map(twins.of, live.__bases__)), head))
    for name, value in vars(live).items():
        if name not in (*_OF_EVERY_CLASS, *head) and type(value) is not types.MemberDescriptorType:
            setattr(twin, name, member := _member(live, name, value, twins))
            if isinstance(member, functools.cached_property):
                member.__set_name__(twin, name)
    return twin  # type: ignore[no-any-return]


def _member(live: type, name: str, value: Any, twins: "Twins") -> Any:
    return constants.assigned(f"{live.__qualname__}.{name}", value, live.__module__, twins)


def _enumeration(live: Any, twins: "Twins") -> Any:
    """Make it again only if it has floats or methods. Otherwise its members stay themselves."""
    values = {name: member.value for name, member in live.__members__.items()}
    methods = {
        name: method
        for name, method in vars(live).items()
        if isinstance(method, types.FunctionType | property | classmethod | staticmethod)
        if twins.is_users(getattr(getattr(method, "fget", method), "__module__", None))
    }
    if "__new_member__" in vars(live) or not (methods or holds_floats(values)):
        return live
    twins.keep(live, live)  # Its methods may name it.
    body = {name: _member(live, name, value, twins) for name, value in (methods | values).items()}
    bases = tuple(base for base in map(twins.of, live.__bases__) if base is not float)
    return types.new_class(live.__name__, bases, exec_body=lambda names: names.update(body))
