"""What a function's signature says about its arguments and its result."""

import ast
import inspect
from collections.abc import Callable, Iterator, Mapping
from enum import Flag, auto
from typing import Any, NamedTuple, get_args, get_origin

from exactref.errors import InputError
from exactref.numbers.text import brief


class Kind(Flag):
    """The types that an annotation mentions: `list[int] | None` is LIST | INT."""

    UNKNOWN = 0
    INT = auto()
    FLOAT = auto()
    BOOL = auto()
    TEXT = auto()
    LIST = auto()
    ARRAY = auto()
    MAPPING = auto()


_KIND_OF_NAME = {
    "int": Kind.INT,
    "bool": Kind.BOOL,
    "str": Kind.TEXT,
    **dict.fromkeys(["float", "float64", "float32", "floating"], Kind.FLOAT),
    **dict.fromkeys(["list", "tuple", "sequence"], Kind.LIST),
    **dict.fromkeys(["ndarray", "array"], Kind.ARRAY),
    **dict.fromkeys(["dict", "mapping"], Kind.MAPPING),
}


class Signature(NamedTuple):
    kinds: Mapping[str, Kind]  # Of each parameter, in order.
    defaults: Mapping[str, Any]
    returns: Kind
    positional_only: tuple[str, ...]


def read_signature(function: Callable[..., Any]) -> Signature:
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        raise InputError(f"a reference must be a Python function, not {brief(function)}.") from None
    # A case names each argument, so it has none for *args or **kwargs.
    named = [
        p for p in signature.parameters.values() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    ]
    defaults = {p.name: p.default for p in named if p.default is not p.empty}
    kinds = {p.name: kind_of(p.annotation) for p in named}
    for name, default in defaults.items():
        if isinstance(default, str) and not kinds[name]:
            kinds[name] = Kind.TEXT
    first = tuple(p.name for p in named if p.kind is p.POSITIONAL_ONLY)
    return Signature(kinds, defaults, kind_of(signature.return_annotation), first)


def kind_of(annotation: object) -> Kind:
    """Read an annotation, evaluated or not.

    >>> kind_of("list[int] | None") == kind_of(list[int]) == Kind.LIST | Kind.INT
    True
    """
    kind = Kind.UNKNOWN
    for name in _names(annotation):
        kind |= _KIND_OF_NAME.get(name.lower(), Kind.UNKNOWN)
    return kind


def _names(annotation: object) -> Iterator[str]:
    annotation = getattr(annotation, "__forward_arg__", annotation)
    if isinstance(annotation, str):
        try:
            nodes = list(ast.walk(ast.parse(annotation, mode="eval")))
        except SyntaxError:  # Prose, which an annotation may be.
            nodes = []
        yield from (getattr(node, "id", None) or getattr(node, "attr", "") for node in nodes)
        return
    name = getattr(get_origin(annotation) or annotation, "__name__", "")
    yield name
    if name == "Literal":
        yield from (type(choice).__name__ for choice in get_args(annotation))
    elif name != "ndarray":  # Its arguments are a shape, which is no list, and a dtype.
        for argument in get_args(annotation):
            yield from _names(argument)
