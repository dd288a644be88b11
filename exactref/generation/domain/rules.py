"""A rule is something that all the examples share. Here are those on lengths and on ranges."""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, permutations
from random import Random
from typing import NamedTuple

from exactref.generation.domain.layout import MANY, Field
from exactref.generation.domain.places import (
    Pattern,
    Values,
    is_binary,
    label,
    length_at,
    lists_at,
    number_places,
    numbers_at,
    resize,
)

_RELATIONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
Limit = Callable[[Values], float | None]


class Rule(NamedTuple):
    text: str
    holds: Callable[[Values], bool]
    mend: Callable[[Values, Random], None]  # Edits arguments that break it. It may fail.
    about: frozenset[object]  # The names of the parameters that it reads.
    links: tuple[Pattern, ...] = ()  # Lists whose lengths change together.
    topic: object = None  # Rules on one topic come strictest first, and a reader sees only that.
    fixes: Pattern | None = None  # The list that it holds to one length.
    is_bound: bool = False  # On the size of numbers, by a constant.


def names(*patterns: Pattern) -> frozenset[object]:
    return frozenset(pattern[0] for pattern in patterns)


def length_rules(examples: Sequence[Values], axes: Sequence[Pattern]) -> Iterator[Rule]:
    """Propose rules on lengths. The caller keeps those that hold on every example."""
    lengths = {axis: [length_at(example, axis) for example in examples] for axis in axes}
    even = [axis for axis in axes if not any(_is_ragged(example, axis) for example in examples)]
    fixed = [axis for axis in even if len({*lengths[axis]} - {None}) == 1 and len(examples) > 1]
    for axis in axes:
        topic = "length", axis
        if axis in fixed:
            (length,) = {*lengths[axis]} - {None}
            yield _length(axis, f"= {length}", operator.eq, length or 0)._replace(
                topic=topic, fixes=axis
            )
        for least in (2, 1):
            yield _length(axis, f">= {least}", operator.ge, least)._replace(topic=topic)
    for a, b in combinations(axes, 2):
        if a not in even and b not in even:
            yield _same_rows(a, b)
    for a, b in permutations(even, 2):
        pairs = [(m, n) for m, n in zip(lengths[a], lengths[b], strict=True) if m and n]
        if pairs and axes.index(a) > axes.index(b):
            yield _related(a, b, 0)
        if len(set(pairs)) > 1:
            yield _related(a, b, 1)
        # A kernel is no longer than its signal, and a fit has more rows than columns.
        if len({m - n for m, n in pairs}) > 1 and (len(a) == len(b) or a[:-1] == b):
            yield _no_longer(a, b)


def _is_ragged(args: Values, axis: Pattern) -> bool:
    return len({len(each) for each in lists_at(args, axis)}) > 1


def _length(axis: Pattern, text: str, relation: Callable[[int, int], bool], length: int) -> Rule:
    return Rule(
        f"len({label(axis)}) {text}",
        lambda args: all(relation(len(each), length) for each in lists_at(args, axis)),
        lambda args, rng: resize(args, axis, length, rng),
        names(axis),
    )


def _related(a: Pattern, b: Pattern, more: int) -> Rule:
    def holds(args: Values) -> bool:
        m, n = length_at(args, a), length_at(args, b)
        return m is None or n is None or m == n + more

    text = f"len({label(a)}) = len({label(b)}){' + 1' * more}"
    mend = lambda args, rng: resize(args, a, (length_at(args, b) or 0) + more, rng)  # noqa: E731
    return Rule(text, holds, mend, names(a, b), (a, b), ("same length", a))


def _no_longer(a: Pattern, b: Pattern) -> Rule:
    return Rule(
        f"len({label(a)}) <= len({label(b)})",
        lambda args: (
            (length_at(args, a) or 0) <= (length_at(args, b) or 0) or not lists_at(args, b)
        ),
        lambda args, rng: resize(args, a, length_at(args, b) or 0, rng),
        names(a, b),
    )


def _same_rows(a: Pattern, b: Pattern) -> Rule:
    def mend(args: Values, rng: Random) -> None:
        for row, model in zip(lists_at(args, a), lists_at(args, b), strict=False):
            resize({"row": row}, ("row",), len(model), rng)

    return Rule(
        f"len({label(a)}) = len({label(b)})",
        lambda args: [*map(len, lists_at(args, a))] == [*map(len, lists_at(args, b))],
        mend,
        names(a, b),
    )


def range_rules(field: Field, *, lone: bool) -> Iterator[Rule]:
    """Propose bounds. A `lone` example says little, so only signs and the bound 1 come of it."""
    numbers, bound = field.numbers, partial(_fixed_bound, field)
    low, high = min(numbers), max(numbers)
    for allowed in ({0, 1}, {-1, 1}):
        if {*numbers} == allowed and not (field.is_scalar and field.real):
            yield _one_of(field, sorted(allowed))
    if field.is_scalar and not field.real:
        yield from (bound(">=", least) for least in dict.fromkeys((2, 1, 0, min(low, 0))))
        if high <= 1 and not lone:  # Such as an axis.
            yield bound("<=", 1)
        if len({*numbers}) > 2 and high < MANY and len({number % 2 for number in numbers}) == 1:
            parity = "odd" if low % 2 else "even"
            yield each_number(field, f"is {parity}", lambda value, _: (value - low) % 2 == 0)
        return
    is_only_one = {*numbers} == {1}  # As a scale or a weight is by default.
    if field.is_scalar and not is_only_one:
        yield from (bound(">", 1), bound(">=", 1))
    yield from (bound(">", 0), bound(">=", 0), bound("<", 0))
    if low < 0:
        yield from [bound("<=", 0)] + [bound(">=", -1)] * field.may_be_labels
        return
    if field.is_scalar and 0 < high < 1 and not lone:
        yield bound("<=", max(high, 0.01))  # Many a rate has a limit below 1.
    if field.real and high and not is_only_one:
        yield from (bound("<", 1), bound("<=", 1))
    if field.is_scalar and high > 10:
        yield bound("<=", 100)


def no_larger(field: Field) -> Rule:
    most = field.sizes[1]
    return each_number(field, f"is at most {most:g} in size", lambda value, _: abs(value) <= most)


def _fixed_bound(field: Field, relation: str, limit: float) -> Rule:
    return bounded(field, relation, f"{limit:g}", lambda _: limit)._replace(
        topic=(field.pattern, relation[0]), is_bound=True
    )


def bounded(field: Field, relation: str, text: str, limit: Limit, *others: Pattern) -> Rule:
    compare = _RELATIONS[relation]

    def test(value: float, edge: float | None) -> bool:
        return edge is None or compare(value, edge)

    rule = each_number(field, f"{relation} {text}", test, limit)
    return rule._replace(about=names(field.pattern, *others))


def _one_of(field: Field, allowed: list[int]) -> Rule:
    rule = each_number(field, f"is {allowed[0]} or {allowed[1]}", lambda v, _: v in allowed)
    return rule._replace(topic=(field.pattern, ">"))


def each_number(
    field: Field,
    text: str,
    test: Callable[[float, float | None], bool],
    limit: Limit = lambda _: None,
) -> Rule:
    """Make a rule that `test` passes each number of a field, given a limit from the arguments."""

    def holds(args: Values) -> bool:
        edge = limit(args)
        return all(test(value, edge) for value in numbers_at(args, field.pattern))

    def tries(value: float, edge: float | None, rng: Random) -> Iterator[float]:
        if edge == 0:
            yield -value
        yield from (field.draw(rng, binary=is_binary(value)) for _ in range(8))
        yield rng.choice(field.numbers)
        yield from (() if edge is None else (edge, edge - 1, edge + 1))

    def mend(args: Values, rng: Random) -> None:
        edge = limit(args)
        for holder, key in number_places(args, field.pattern):
            if not test(holder[key], edge):
                passing = (v for v in tries(holder[key], edge, rng) if test(v, edge))
                holder[key] = field.typed(next(passing, holder[key]))

    return Rule(f"{label(field.pattern)} {text}", holds, mend, names(field.pattern))
