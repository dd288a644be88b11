"""A call of a user's function, from the arguments as a case spells them."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple, Self

import numpy as np

from exactref.errors import InputError
from exactref.numbers.reading import NON_FINITE, as_received, as_written, entries
from exactref.numbers.text import brief
from exactref.records import Args
from exactref.signatures import Kind, Signature


class Spelled(float):
    """The double for a number such as "1/3", which remembers that number."""

    exact: Fraction

    @classmethod
    def of(cls, near: float, exact: Fraction) -> Self:
        number = cls(near)
        number.exact = exact
        return number


class Call(NamedTuple):
    """Arguments as live Python values. Each run gets copies."""

    positional: tuple[Any, ...] = ()
    named: Mapping[str, Any] = {}
    arrays: tuple[str | int, ...] = ()  # The names or places of lists to pass as arrays.
    seeded: bool = False  # The caller has put the global random generators in a known state.


def call_of(signature: Signature, args: Args, arrays: tuple[str, ...]) -> Call:
    named = {name: _value(value, name, signature.kinds[name]) for name, value in args.items()}
    first = [name for name in signature.positional_only if name in named]
    places = tuple(first.index(name) if name in first else name for name in arrays)
    return Call(tuple(map(named.pop, first)), named, places)


def _value(value: Any, name: str, kind: Kind) -> Any:
    if type(value) in (int, float) and kind == Kind.BOOL:
        if value not in (0, 1):
            raise InputError(f"{name} is {brief(value)}, but must be true or false.")
        return bool(value)
    if isinstance(value, np.ndarray):
        return value.copy("K")  # On floats too, no argument shares memory with another.
    if type(value) in (int, float, bool) or isinstance(value, np.generic):
        return value
    if isinstance(value, dict):
        return {key: _value(item, f"{name}[{key!r}]", kind) for key, item in value.items()}
    if type(value) in (list, tuple) or getattr(value, "is_Matrix", False):
        items = entries(value, name)
        if kind == Kind.BOOL or not {*map(type, items)} <= {int, float}:
            items = [_value(item, f"{name}[{i}]", kind) for i, item in enumerate(items)]
        return tuple(items) if type(value) is tuple else items
    if isinstance(value, list | tuple | range):
        return value
    received = as_received(value, text=Kind.TEXT in kind)
    if isinstance(received, str) and kind in (Kind.INT, Kind.FLOAT, Kind.BOOL):
        rule = "true or false" if kind == Kind.BOOL else "a number"
        raise InputError(f"{name} is {brief(value)}, but must be {rule}.")
    if type(received) is not float or str(value) in NON_FINITE:
        return received
    return Spelled.of(received, as_written(value, name))
