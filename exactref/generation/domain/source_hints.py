"""What the reference's source says about its inputs."""

import ast
import re
from collections import defaultdict
from typing import Any, NamedTuple

from exactref.exercise import Exercise
from exactref.generation.mutants.definitions import definitions_of
from exactref.numbers.rounding import FORMATS, Precision

_EMPTY = re.compile(r"(?<!non-)(?<!non )(?<!not )(?<!never )(?<!not be )\bempty", re.IGNORECASE)
_INFINITY = re.compile(r"\b(inf|infinity|nan)\b", re.IGNORECASE)
_DIMENSIONS = re.compile(
    r"\b([234]|two|three)[- ]?(d\b(?! (array|list|numpy|matrix))|dim|vector|element|(x|by)[- ]?\d)"
    r"|\b(plane|points?|coordinates?|vertex|vertices|pairs?|triples?|rgb|quaternions?|x1?, ?y1?)\b",
    re.IGNORECASE,
)
_TIES = re.compile(r"(?<!no )\b(ties?|tied|duplicates?|repeated)\b", re.IGNORECASE)


class Hints(NamedTuple):
    limits: list[float]  # Constants that something is compared with.
    options: dict[str, list[str]]  # For a variable, the names that it is compared with.
    compared: set[frozenset[str]]  # Pairs of variables for which a branch takes either order.
    casts: list[Precision]  # The float formats that the source names.
    speaks_of_empty: bool
    speaks_of_ties: bool
    speaks_of_infinity: bool
    speaks_of_dimensions: bool
    has_refusals: bool


def hints_of(exercise: Exercise) -> Hints:
    text = exercise.statement
    nodes = [node for each in definitions_of(exercise.reference) for node in ast.walk(each.tree)]
    refusals = {
        inner
        for node in nodes
        if isinstance(node, ast.Assert) or (isinstance(node, ast.If) and _refuses(node))
        for inner in ast.walk(node.test)
    }
    topics = (bool(words.search(text)) for words in (_EMPTY, _TIES, _INFINITY, _DIMENSIONS))
    empty, ties, infinity, dimensions = topics
    casts = [name for name in FORMATS if any(getattr(n, "attr", 0) == name for n in nodes)]
    refuses = bool(refusals)
    hints = Hints([], defaultdict(list), set(), casts, empty, ties, infinity, dimensions, refuses)
    for node in nodes:
        match node:
            case ast.Compare(left, _, others):
                _note(hints, [left, *others], is_branch=node not in refusals)
            case ast.Match(subject, cases):
                _note(hints, [subject, *(case.pattern for case in cases)], is_branch=True)
            case ast.Subscript(ast.Dict(keys), key):
                _note(hints, [key, *filter(None, keys)], is_branch=False)
    return hints


def _refuses(node: ast.If) -> bool:
    return isinstance(node.body[-1], ast.Raise)


def _note(hints: Hints, sides: list[Any], is_branch: bool) -> None:
    constants = [n.value for side in sides for n in ast.walk(side) if isinstance(n, ast.Constant)]
    variables = [side.id for side in sides if isinstance(side, ast.Name)]
    for name in variables:
        hints.options[name] += [value for value in constants if isinstance(value, str)]
    if is_branch:
        hints.limits.extend(float(v) for v in constants if type(v) in (int, float))  # type: ignore[arg-type]
        hints.compared.add(frozenset(variables if len(variables) > 1 else ()))
