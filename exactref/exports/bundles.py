"""What the export formats share: the checked tests, and ways to write them as Python."""

import inspect
import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import jinja2

from exactref.answers import leaves
from exactref.exercise import Exercise
from exactref.exports import portable
from exactref.numbers.rounding import Precision
from exactref.records import Answer, CaseResult


class FairTest(NamedTuple):
    id: str
    args: Mapping[str, Any]  # As a solution receives them, in the order of the parameters.
    expected: Answer
    tolerance: tuple[Any, ...]  # The arguments of `_passes` after `expected`.
    array_bits: int | None  # If the result must be an array, the fewest bits of its floats.
    tags: frozenset[str]
    sample: bool  # Learners may see it.


class Bundle(NamedTuple):
    exercise: Exercise
    precision: Precision
    tests: Sequence[FairTest]


def fair_test(exercise: Exercise, result: CaseResult, precision: Precision) -> FairTest:
    is_array = exercise.returns_array and isinstance(result.expected, list)
    has_floats = any(isinstance(leaf, float) for leaf in leaves(result.expected))
    bits = int(precision.partition("float")[2]) if has_floats else 0
    return FairTest(
        result.id,
        exercise.received(result.case.args),
        result.expected,
        tuple(result.tolerance or ()),
        bits if is_array else None,
        result.case.tags,
        result.case.is_visible,
    )


def literal(value: Any) -> str:
    """Write data as a Python expression, in ASCII. Text in it can never become code."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, list):
        return "[" + ", ".join(map(literal, value)) + "]"
    if isinstance(value, float):
        return repr(float(value)) if math.isfinite(value) else f"float('{value}')"
    # Python's parser limits decimal digits, to no fewer than 640.
    return hex(value) if type(value) is int and value.bit_length() > 2000 else ascii(value)


@cache
def helper(name: str) -> str:
    """Give the source of a function in `portable`."""
    return inspect.getsource(getattr(portable, name))


def fill(template: str, **values: Any) -> str:
    return _environment().get_template(f"{template}.jinja").render(values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("exactref.exports"),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    environment.filters["literal"] = literal
    environment.globals["helper"] = helper
    return environment
