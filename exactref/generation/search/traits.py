"""What is special about an input or its answer. A suite tries to show every trait."""

from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import NamedTuple

from exactref.answers import leaves
from exactref.generation.domain import Domain
from exactref.generation.domain.layout import Field
from exactref.generation.domain.places import (
    Values,
    is_number,
    label,
    length_at,
    lists_at,
    numbers_at,
    short,
    values_at,
)
from exactref.generation.domain.ranges import Interval
from exactref.records import Answer

_LONG = 9
_TINY = 1e-7  # Below the epsilons that solutions add.
_PLAIN_SIZES, _PLAIN_DIGITS = (1e-12, 1e6), 6


class Trait(NamedTuple):
    text: str
    name: str = ""  # The stem of an id. A trait with none is too common to be a case's purpose.


def traits_of(args: Values, answer: Answer, domain: Domain) -> set[Trait]:
    found = {*_shapes(args, domain), *_pairs(args, domain), *_answer(answer)}
    for field in domain.all_fields:
        values = numbers_at(args, field.pattern)
        # One or two numbers seldom show what their sizes or their order do to a solution.
        examples = (numbers_at(each, field.pattern) for each in domain.examples[:3])
        if len(values) >= 3 or len(values) >= max(1, *map(len, examples)):
            found.update(_sizes(field, values))
            found.update(_scalar(field, values[0], domain) if field.is_scalar else ())
            found.update(() if field.is_scalar else _entries(field, values, args))
        others = [value for value in values_at(args, field.pattern) if value in field.others]
        if field.is_scalar and len(field.others) > 1 and not field.is_text:
            found.update(Trait(f"{field.name} is {value!r}") for value in others)
    for name, default in domain.exercise.signature.defaults.items():
        if name in args and not domain.is_from_ranges:
            is_default = repr(args[name]) == repr(default)
            found.add(Trait(f"{name} is {'left out' if is_default else 'given'}"))
    return found


def tags_of(args: Values, domain: Domain) -> set[str]:
    numbers = [leaf for leaf in leaves(args) if is_number(leaf)]
    low, high = _PLAIN_SIZES
    real = [v for field in domain.fields if field.real for v in numbers_at(args, field.pattern)]
    tags = {
        "zeros": 0 in numbers,
        "integer-input": any(type(value) is int for value in real),
        "extreme-scale": any(value and not low <= abs(value) <= high for value in numbers),
        "many-digits": any(short(value, _PLAIN_DIGITS) != value for value in numbers),
    }
    return {tag for tag, applies in tags.items() if applies}


def _shapes(args: Values, domain: Domain) -> Iterator[Trait]:
    axes = [axis for axis in domain.axes if axis == min(domain.linked(axis), key=domain.axes.index)]
    for axis in axes + [(name,) for name in sorted(domain.ranges.drawn_by_functions)]:
        name, (one, several) = label(axis), ("entry", "entries")
        if axis[-1] is ...:
            name, (one, several) = label(axis[:-1]), ("column", "columns")
        elif (*axis, ...) in domain.axes:
            one, several = "row", "rows"
        for length in {len(each) for each in lists_at(args, axis)}:
            if length < 3:
                yield Trait(f"{name} has {length} {one if length == 1 else several}", "short")
            else:
                yield Trait(f"{name} has an {('even', 'odd')[length % 2]} number of {several}")
            if length >= _LONG:
                yield Trait(f"{name} has many {several}", "long")
    sizes = {f"len({label(axis)})": length_at(args, axis) for axis in axes}
    for field in domain.fields:
        if field.is_scalar and not field.real:
            sizes.update((field.name, int(value)) for value in numbers_at(args, field.pattern))
    known = [(name, size) for name, size in sizes.items() if size is not None and size > 1]
    for (a, m), (b, n) in combinations(known, 2):
        yield Trait(f"{a} {'<' if m < n else '>' if m > n else '='} {b}", "equal" * (m == n))
        if m != n:
            yield Trait(f"{a} and {b} {'leave a remainder' if max(m, n) % min(m, n) else 'divide'}")


def _sizes(field: Field, values: list[float]) -> Iterator[Trait]:
    name, largest = field.name, max(map(abs, values))
    least, greatest = field.sizes
    if field.real and all(type(value) is int for value in values) and any(values):
        yield Trait(f"{name} is given in ints", "ints")
    if largest > greatest * (30 if field.real else 3):
        yield Trait(f"{name} is large", "large")
    if largest and largest < least / 30:
        yield Trait(f"{name} is small", "" if largest < _TINY else "small")
    if field.real and 0 < largest < min(least / 30, _TINY):
        yield Trait(f"{name} is tiny", "tiny")
    if max(values) < 0:
        yield Trait(f"{name} is negative", "negative")
    if not largest:
        yield Trait(f"{name} is zero", "zero")


def _scalar(field: Field, value: float, domain: Domain) -> Iterator[Trait]:
    if value == 1:
        yield Trait(f"{field.name} is 1", "one")
    if value not in field.numbers:
        yield Trait(f"{field.name} is {'below' if value < field.ends[0] else 'above'} the usual")
    interval = domain.ranges.by_name.get(field.name)
    if isinstance(interval, Interval) and value in (interval.low, interval.high):
        end = "least" if value == interval.low else "greatest"
        yield Trait(f"{field.name} is at its {end}", "edge")


def _entries(field: Field, values: list[float], args: Values) -> Iterator[Trait]:
    name, low, high = field.name, min(values), max(values)
    if len(values) < 2:
        return
    if low == high:
        yield from [Trait(f"{name} is constant", "constant")] * bool(low)
        return
    sizes = sorted(abs(value) for value in values if value)
    is_flat = field.pattern.count(...) == 1
    steps = [b - a for a, b in pairwise(values)]
    facts = [
        ("has a zero", "zero", 0 in values),
        ("has both signs", "", low < 0 < high),
        ("has repeats", "repeats", len(set(values)) < len(values)),
        ("has its largest value twice", "repeats", values.count(high) > 1),
        ("has its least value twice", "repeats", values.count(low) > 1),
        ("has equal neighbours", "repeats", is_flat and 0 in steps),
        ("varies little for its size", "offset", high - low < sizes[0] / 20),
        ("has very different sizes", "spike", sizes[-1] > 300 * sizes[0]),
        ("never falls", "sorted", is_flat and len(values) > 2 and min(steps) >= 0),
        ("never rises", "sorted", is_flat and len(values) > 2 and max(steps) <= 0),
        ("rises and falls", "", min(steps) < 0 < max(steps)),
        (
            "has many repeats",
            "repeats",
            len(values) > 5 and 2 < len(set(values)) < 0.7 * len(values),
        ),
        ("varies widely", "", len(sizes) > 5 and sizes[-2] > 5 * sizes[1] and len(set(values)) > 5),
        ("has gaps", "", not field.real and len(set(values)) <= high - low),
    ]
    yield from (Trait(f"{name} {text}", stem) for text, stem, applies in facts if applies)
    rows = [row for row in lists_at(args, field.pattern[:-1]) if all(map(is_number, row))]
    if len(rows) > 1 and len({len(row) for row in rows}) == 1 and len(rows[0]) > 1:
        for word, lines in (("row", [*map(tuple, rows)]), ("column", [*zip(*rows, strict=True)])):
            for line in lines:
                if len(set(line)) == 1:
                    kind = "constant" if line[0] else "zero"
                    yield Trait(f"{name} has a {kind} {word}", kind)
            if len(set(lines)) < len(lines):
                yield Trait(f"{name} has a {word} twice", "repeats")


def _pairs(args: Values, domain: Domain) -> Iterator[Trait]:
    fields = [(field, numbers_at(args, field.pattern)) for field in domain.fields if field.real]
    for (a, first), (b, second) in combinations(fields if len(fields) <= 4 else [], 2):
        if first == second and any(first):
            yield Trait(f"{a.name} equals {b.name}", "equal")
        elif not (a.is_scalar or b.is_scalar) and (
            first in _rows(args, b) or second in _rows(args, a)
        ):
            yield Trait(f"{a.name} and {b.name} share a row", "equal")
        elif {*first} & {*second} - {0}:
            yield Trait(f"{a.name} and {b.name} share a value", "equal")


def _rows(args: Values, field: Field) -> list[list[float]]:
    return lists_at(args, field.pattern[:-1])


def _answer(answer: Answer) -> Iterator[Trait]:
    for leaf in leaves(answer):
        if type(leaf) is float:
            sign = "a negative" if leaf < 0 else "a positive" if leaf > 0 else "a zero"
            yield Trait(f"the answer has {sign} float")
        elif type(leaf) is int and abs(leaf) > 1:
            least = max(each for each in (2, 10, 25, 100, 1000) if each <= abs(leaf))
            yield Trait(f"the answer has a count of {least} or more")
        elif not isinstance(leaf, str):
            yield Trait(f"the answer has {leaf!r}")
