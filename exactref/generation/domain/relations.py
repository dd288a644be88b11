"""Rules that tie the values of one argument to another: index ranges, sizes and order."""

import re
from collections.abc import Iterator, Sequence, Set
from functools import partial
from itertools import permutations
from random import Random

from exactref.generation.domain.layout import MANY, Field
from exactref.generation.domain.places import (
    Pattern,
    Values,
    label,
    length_at,
    number_places,
    numbers_at,
    resize,
)
from exactref.generation.domain.rules import Limit, Rule, bounded, each_number, names

_LOWER = re.compile(r"min|lo|start|left|begin|warm|^a$")
_UPPER = re.compile(r"max|hi|up|end|stop|right|total|base|peak|^b$")
_WIDEST_RECORD = 4


def relation_rules(
    examples: Sequence[Values],
    axes: Sequence[Pattern],
    fields: Sequence[Field],
    compared: Set[frozenset[str]],
) -> Iterator[Rule]:
    """Propose rules. `compared` holds pairs of parameters that may come in either order."""
    fields = [field for field in fields if field.numbers]
    columns = [column for field in fields for column in _columns(examples, field)]
    counts = [f for f in fields if f.is_scalar and not f.real and min(f.numbers) > 0]
    for field in fields + columns:
        if field.may_be_labels or (field.is_scalar and not field.real and field in fields):
            yield from _index_rules(examples, field, axes, counts, compared)
    for count in counts:
        for axis in axes:
            yield from _size_rules(examples, count, axis)
    for a, b in permutations(fields + columns, 2):
        if _may_be_ordered(a, b) and names(a.pattern, b.pattern) not in compared:
            yield from (_ordered(a, b, strict) for strict in (True, False))


def _columns(examples: Sequence[Values], field: Field) -> Iterator[Field]:
    """Split rows of one small width, which may be edges, intervals or boxes."""
    widths = {length_at(example, field.pattern[:-1]) for example in examples} - {None}
    heights = {length_at(example, field.pattern[:-2]) for example in examples}
    is_square = len(field.pattern) > 2 and heights == widths
    if field.pattern[-1] is ... and len(widths) == 1 and not is_square:
        width = widths.pop() or 0
        for column in range(width if 1 < width <= _WIDEST_RECORD else 0):
            pattern = (*field.pattern[:-1], column)
            seen = [value for example in examples for value in numbers_at(example, pattern)]
            if len(seen) >= 3 and (width % 2 == 0 or ... in pattern):
                yield Field(pattern, seen, field.real)


def _scalar(field: Field, args: Values) -> float | None:
    return next(iter(numbers_at(args, field.pattern)), None)


def _index_rules(
    examples: Sequence[Values],
    field: Field,
    axes: Sequence[Pattern],
    counts: Sequence[Field],
    compared: Set[frozenset[str]],
) -> Iterator[Rule]:
    if isinstance(field.pattern[-1], int) and not field.is_scalar:  # A column, such as weights.
        yield bounded(field, ">", "0", lambda _: 0)
    limits: list[tuple[str, Limit, Pattern]]
    limits = [(f"len({label(axis)})", partial(length_at, pattern=axis), axis) for axis in axes]
    limits += [(c.name, partial(_scalar, c), c.pattern) for c in counts if c is not field]
    for text, limit, pattern in limits:
        has_limit = any(limit(e) is not None and numbers_at(e, field.pattern) for e in examples)
        if has_limit and names(field.pattern, pattern) not in compared:
            for relation in ("<", "<=") if field.is_scalar else ("<",):
                rule = bounded(field, relation, text, limit, pattern)
                yield rule._replace(topic=(field.pattern, text))


def _size_rules(examples: Sequence[Values], count: Field, axis: Pattern) -> Iterator[Rule]:
    length, text = partial(length_at, pattern=axis), f"len({label(axis)})"
    about = names(count.pattern, axis)
    if len({length(example) for example in examples} - {None}) > 1:
        equal = each_number(count, f"= {text}", lambda n, size: size in (None, n), length)
        yield equal._replace(about=about, topic=("size", count.pattern, axis))
    if len({*count.numbers} - {1}) > 1 or min(count.numbers) > 1:

        def mend(args: Values, rng: Random) -> None:
            n, size = max(int(_scalar(count, args) or 1), 1), length(args) or 0
            if n <= size + MANY:  # A count may be in the millions.
                resize(args, axis, max(size - size % n, n), rng)

        def holds(args: Values) -> bool:
            return (length(args) or 0) % (_scalar(count, args) or 1) == 0

        topic = "size", count.pattern, axis
        yield Rule(f"{count.name} divides {text}", holds, mend, about, topic=topic)


def _may_be_ordered(a: Field, b: Field) -> bool:
    """Leave out pairs such as a rate and a tolerance, whose order is an accident."""
    if len(a.pattern) != len(b.pattern):
        return False
    if a.pattern[:-1] == b.pattern[:-1] and all(type(f.pattern[-1]) is int for f in (a, b)):
        width = int(str(b.pattern[-1])) - int(str(a.pattern[-1]))
        return width in (1, 2)  # As in [start, end] and [x1, y1, x2, y2].
    if a.is_scalar and re.fullmatch(r"([a-z])0 \1[1f]", f"{a.name} {b.name}"):
        return True  # As with t0 and t1.
    return bool(_LOWER.search(a.name.lower()) and _UPPER.search(b.name.lower()))


def _ordered(a: Field, b: Field, strict: bool) -> Rule:
    def holds(args: Values) -> bool:
        pairs = zip(numbers_at(args, a.pattern), numbers_at(args, b.pattern), strict=False)
        return all(x < y or (x == y and not strict) for x, y in pairs)

    def mend(args: Values, rng: Random) -> None:
        pairs = zip(number_places(args, a.pattern), number_places(args, b.pattern), strict=False)
        for (first, i), (second, j) in pairs:
            x, y = sorted((first[i], second[j]))
            y += abs(b.draw(rng)) if strict and x == y else 0
            first[i], second[j] = a.typed(x), b.typed(y)

    text = f"{label(a.pattern)} {'<' if strict else '<='} {label(b.pattern)}"
    return Rule(text, holds, mend, names(a.pattern, b.pattern), topic=(a.pattern, b.pattern))
