"""Live values as answers, and other answers put back in their place."""

import copy
import enum
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace
from typing import Any

import numpy as np

from exactref.answers import set_order
from exactref.arithmetic.real import Real
from exactref.arithmetic.stops import NotExact
from exactref.limits import MAX_RECHECK_VALUES
from exactref.records import Answer
from exactref.reference.arrays import shadow
from exactref.reference.modules import is_users, package_of
from exactref.reference.real_array import RealArray

_SCALARS = (int, float, str, Real)


class Opaque(str):
    """The name of a type whose values cannot be looked into."""


FUNCTION = Opaque("<function>")


class Opener:
    """Turns values, of a plain or an exact run, into lists and dicts. An object is its fields."""

    def __init__(self, package: str) -> None:
        self._package = package  # Its classes are opened even if it is installed.
        self._met: dict[int, object] = {}
        self._count = 0

    def open(self, value: Any) -> Answer:
        self._count += value.size if isinstance(value, np.ndarray | RealArray) else 1
        if self._count > MAX_RECHECK_VALUES:
            raise NotExact(f"it takes or gives more than {MAX_RECHECK_VALUES:,} values.")
        if isinstance(value, enum.Enum):  # An exact run takes one that is a float for its number.
            return float(value) if isinstance(value, float) else f"<{value.name}>"
        if isinstance(value, Fraction | Decimal | bytes | range):
            return repr(value)
        if isinstance(value, RealArray):
            return value.items.tolist() if value.dtype.kind == "f" else self.open(value.tolist())
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist() if value.dtype.kind in "biufU" else self.open(value.tolist())
        if value is None or isinstance(value, _SCALARS):
            return value
        if type(value).__name__.lower() == "complex":
            return [self.open(value.real), self.open(value.imag)]
        if isinstance(value, list | tuple | deque):
            return [*map(self.open, value)]
        if isinstance(value, Mapping):
            return {_key(key): self.open(item) for key, item in value.items()}
        if isinstance(value, set | frozenset) and all(isinstance(x, _SCALARS) for x in value):
            return sorted(value, key=lambda item: set_order(shadow(item)))
        if not _has_fields(value, self._package):
            return FUNCTION if callable(value) else Opaque(f"<{type(value).__name__}>")
        if id(value) in self._met:
            return f"<the same {type(value).__name__}>"
        self._met[id(value)] = value
        return {name: self.open(item) for name, item in _fields(value).items()}


def _key(key: Any) -> Any:
    key = shadow(key)
    key = key.item() if isinstance(key, np.generic) else key
    if isinstance(key, tuple):
        return tuple(map(_key, key))
    return key if key is None or isinstance(key, _SCALARS) else str(key)


def _has_fields(value: Any, package: str) -> bool:
    module = type(value).__module__
    is_ours = package_of(module) == package or is_users(module, None)
    return isinstance(value, SimpleNamespace) or (is_ours and not isinstance(value, type))


def _fields(value: Any) -> dict[str, Any]:
    state: Any = object.__getstate__(value) or {}
    parts = state if isinstance(state, tuple) else [state]  # Its dict, then its slots.
    return {name: item for part in parts for name, item in (part or {}).items()}


class Replacer:
    """Makes live values hold another answer, in their own types. What is equal is left alone."""

    def __init__(self) -> None:
        self.changed = False
        self._done: dict[int, tuple[object, Any]] = {}

    def put(self, live: Any, old: Answer, new: Answer, in_place: bool = False) -> Any:
        """`old` is `live`, opened. A list or an array is copied first, since it may be shared."""
        if isinstance(old, list | dict) and id(live) in self._done:
            return self._done[id(live)][1]
        result = live if _same(old, new) else self._other(live, old, new, in_place)
        if isinstance(old, list | dict) and (result is not live or in_place):
            self._done[id(live)] = live, result
        return result

    def _other(self, live: Any, old: Answer, new: Answer, in_place: bool) -> Any:
        if isinstance(old, dict) and isinstance(new, dict):
            return self._with_fields(live, old, new, in_place)
        if isinstance(live, list | tuple | deque) and isinstance(new, list):
            items = [self.put(*each, in_place) for each in zip(live, old, new, strict=False)]
            items += new[len(items) :]
            self.changed |= len(old) != len(new)
            if isinstance(live, tuple):
                return type(live)(*items) if hasattr(live, "_fields") else type(live)(items)
            live = live if in_place else copy.copy(live)
            live.clear()
            live.extend(items)
            return live
        self.changed = True
        if isinstance(live, np.ndarray):
            items = self.put(live.tolist(), old, new) if live.dtype.kind in "cO" else new
            array = np.array(items, str if live.dtype.kind == "U" else live.dtype).view(type(live))
            if not in_place:
                return array
            live[...] = array
            return live
        if isinstance(live, complex | np.complexfloating):
            return type(live)(complex(*new))
        if isinstance(old, str) and isinstance(new, str) and type(live) is not str:
            return _from_text(live, new)
        if isinstance(live, int) and isinstance(new, float):  # As from max(0, x).
            return int(new) if new.is_integer() else new
        keeps_type = isinstance(live, np.generic | set | frozenset) and type(new) is type(old)
        return type(live)(new) if keeps_type else new

    def _with_fields(self, live: Any, old: Answer, new: Answer, in_place: bool) -> Any:
        if not isinstance(live, Mapping):  # Others may refer to an object, so it stays itself.
            for name, item in _fields(live).items():
                object.__setattr__(live, name, self.put(item, old[name], new[name], True))
            return live
        keys = {_key(key): key for key in live}
        items = {
            keys.get(key, key): self.put(live[keys[key]], old[key], item, in_place)
            if key in keys
            else item
            for key, item in new.items()
        }
        self.changed |= old.keys() != new.keys()
        target: Any = live if in_place else copy.copy(live)
        target.clear()
        for key, item in items.items():
            target[key] = item
        return target


def _from_text(live: Any, text: str) -> Any:
    """Undo what `Opener` does to a value that it keeps as text."""
    if isinstance(live, enum.Enum):
        return type(live)[text[1:-1]]
    if isinstance(live, Fraction | Decimal):
        return type(live)(text.partition("(")[2].strip("')").replace(", ", "/"))
    if isinstance(live, str):
        return type(live)(text)
    raise NotExact(f"another {type(live).__name__} cannot be put in place of its own.")


def _same(old: Answer, new: Answer) -> bool:
    return bool(old == new) or repr(old) == repr(new)  # NaN is equal only as text.


def merged(choose: Callable[..., Any], first: Answer, *others: Answer) -> Answer:
    """Combine answers leaf by leaf. Where their shapes part, `choose` gets the whole parts."""
    if all(isinstance(x, list) and len(x) == len(first) for x in (first, *others)):
        return [merged(choose, *items) for items in zip(first, *others, strict=True)]
    if all(isinstance(x, dict) and x.keys() == first.keys() for x in (first, *others)):
        return {key: merged(choose, first[key], *(x[key] for x in others)) for key in first}
    return choose(first, *others)


def pairs(first: Answer, *others: Answer) -> Iterator[tuple[Any, ...]]:
    found: list[tuple[Any, ...]] = []
    merged(lambda *each: found.append(each), first, *others)
    return iter(found)
