"""Families of input on which solutions go wrong. Each is an edit that turns any input into one.

An edit may leave the domain. The caller mends the result, and checks it.
"""

import math
from collections.abc import Callable
from random import Random

from exactref.generation.domain import Domain
from exactref.generation.domain.layout import Field
from exactref.generation.domain.places import (
    Place,
    Values,
    copied,
    is_binary,
    is_number,
    length_at,
    lists_at,
    number_places,
    numbers_at,
    places,
    short,
)

Family = Callable[[Values, Domain, Random], None]
FAR = 90_000  # An offset at which a careless formula loses ten digits, and inputs still have six.
LARGEST_INT = 100  # A right solution's powers of larger ones may overflow NumPy's int64.


def other_length(args: Values, domain: Domain, rng: Random) -> None:
    """Make a list shortest, long, or as long as something else in the input."""
    for axis in rng.sample(domain.axes, min(len(domain.axes), 1)):
        old = length_at(args, axis) or 0
        sizes: list[float] = [length_at(args, other) or 1 for other in domain.axes]
        sizes += [n for f in _scalars(domain) if not f.real for n in numbers_at(args, f.pattern)]
        long = rng.randint(9, 12) if rng.random() < 0.8 else rng.randint(21, 24)
        near = int(rng.choice(sizes)) + rng.choice([-1, 0, 0, 1])
        new = min(max(rng.choice([1, 1, 2, 3, long, near]), 1), 24)
        domain.resize(args, axis, new, rng)
        if new > old:
            for field in domain.fields:
                if not field.is_scalar:
                    domain.redraw_field(args, field, rng)


def special_entries(args: Values, domain: Domain, rng: Random) -> None:
    """Set an entry, a row, a column or all of a list to zero, to one value, or below zero."""
    for field in _one_or_all(_lists(domain), rng):
        cells = _part(args, field, rng)
        values = numbers_at(args, field.pattern) or [0]
        special = rng.choice([0, 0, 0, 1, max(values), min(values), *_shared(args, domain, rng)])
        negate = rng.random() < 0.25
        for holder, key in cells:
            holder[key] = field.typed(-abs(holder[key]) if negate else special)


def few_values(args: Values, domain: Domain, rng: Random) -> None:
    """Use so few different values that repeats, ties and exact cancellation are common."""
    values = rng.choice(
        [(0, 1), (-1, 0, 1), (1, 2, 3), (-2, -1, 0, 1, 2), (0, 0.5, 1), (0, 2, 4), range(1, 7)]
    )
    for field in _one_or_all(_lists(domain), rng):
        for holder, key in number_places(args, field.pattern):
            holder[key] = field.typed(rng.choice(values))


def ties(args: Values, domain: Domain, rng: Random) -> None:
    """Draw nearly every number from one value, its opposite and zero, so that many things tie."""
    unit = rng.choice([1, 1, 2, 4, 0.5])
    values = [unit * n for n in rng.choice([(-1, 0, 1), (0, 1), (-2, -1, 0, 1, 2), (0, 1, 2, 3)])]
    for field in domain.fields:
        if rng.random() < (0.6 if field.is_scalar else 0.9):
            for holder, key in number_places(args, field.pattern):
                if field.real or field.is_scalar:
                    holder[key] = field.typed(rng.choice(values if field.real else (1, 2, 2, 4)))


def unrounded(args: Values, domain: Domain, rng: Random) -> None:
    """Move each number to one of a few bits, and each count to a power of two. Ties stay ties."""
    for field in domain.fields:
        for holder, key in number_places(args, field.pattern):
            fraction, exponent = math.frexp(holder[key])
            if field.real and not is_binary(fraction) and holder[key] not in domain.hints.limits:
                holder[key] = math.ldexp(round(fraction * 8) / 8, exponent)
            elif field.is_scalar and not field.real:
                holder[key] = int(math.copysign(2**exponent // 2, fraction))


def wide_values(args: Values, domain: Domain, rng: Random) -> None:
    for field in _one_or_all(_lists(domain), rng):
        for holder, key in number_places(args, field.pattern):
            holder[key] = field.typed(short(holder[key] * 10 ** rng.uniform(-1, 0.7), 2))


def other_scale(args: Values, domain: Domain, rng: Random) -> None:
    """Make a list, or a part of it, huge or tiny."""
    factor = rng.choice([10, 100, 1000, 1000, 0.1, 1e-3, 1e-5, *[1e-9] * 2 * bool(domain.valid)])
    for field in _one_or_all(_amounts(domain), rng):
        whole = rng.random() < 0.6
        for holder, key in number_places(args, field.pattern) if whole else _part(args, field, rng):
            holder[key] = field.typed(holder[key] * factor)


def offset(args: Values, domain: Domain, rng: Random) -> None:
    """Move a list, or one row of it, far from zero."""
    shift = rng.choice([1000, 1000, -1000, 100])
    for field in _one_or_all(_amounts(domain), rng):
        whole = rng.random() < 0.7
        for holder, key in number_places(args, field.pattern) if whole else _part(args, field, rng):
            holder[key] = field.typed(short(holder[key] + shift, 6))


def far_offset(args: Values, domain: Domain, rng: Random) -> None:
    """Move a list, or its first entry, so far that only a careful formula keeps its digits."""
    # Textbook formulas for paired lists, as for a line of best fit, are not careful.
    shapes = [len(numbers_at(args, field.pattern)) for field in _lists(domain) if field.real]
    for field in _one_or_all([f for f in _lists(domain) if f.real], rng)[:1]:
        cells = number_places(args, field.pattern)
        if shapes.count(len(cells)) == 1:
            spread = max((abs(holder[key]) for holder, key in cells), default=0) or 1
            for holder, key in cells:
                holder[key] = round(FAR + holder[key] / spread, 1)


def other_order(args: Values, domain: Domain, rng: Random) -> None:
    """Sort, reverse or shuffle a list, or repeat one entry in it and in the lists linked to it."""
    for axis in rng.sample(domain.axes, min(len(domain.axes), 1)):
        way, first, second = rng.randrange(6), rng.randrange(24), rng.randrange(24)
        for each in [axis] if rng.random() < 0.5 else domain.linked(axis):
            for items in filter(None, lists_at(args, each)):
                if way < 2 and all(map(is_number, items)):
                    items.sort(reverse=bool(way))
                elif way < 3:
                    items.reverse()
                elif way == 3:
                    rng.shuffle(items)
                else:
                    items[first % len(items)] = copied(items[second % len(items)])


def like_another(args: Values, domain: Domain, rng: Random) -> None:
    """Make one list equal, or opposite, to another, in whole or in part."""
    lists = [field for field in domain.fields if not field.is_scalar]
    if len(lists) > 1:
        field, model = rng.sample(lists, 2)
        sign, share = rng.choice([1, 1, 1, -1]), rng.choice([1, 0.5])
        cells = places(args, field.pattern)
        for (holder, key), (other, at) in zip(cells, places(args, model.pattern), strict=False):
            if is_number(holder[key]) and is_number(other[at]) and rng.random() < share:
                holder[key] = field.typed(sign * other[at])
            elif type(holder[key]) is type(other[at]) is str and rng.random() < share:
                holder[key] = other[at]


def special_scalar(args: Values, domain: Domain, rng: Random) -> None:
    """Set a single number to 0, to 1, to its default, to an extreme, or to another in the input."""
    for field in _one_or_all(_scalars(domain), rng, share_of_all=0):
        for holder, key in number_places(args, field.pattern):
            old, default = holder[key], domain.exercise.signature.defaults.get(key)
            specials = [0, 0, 1, 1, -old, old * 10, *_shared(args, domain, rng) * 2]
            specials += [default] * 2 if is_number(default) else []
            if field.real:
                specials += [0.5, 2, old * 100, old * 1e4, old / 100, short(old / 1e5, 1)]
                near = (rng.uniform(0.1, 1.2) * value for value in _shared(args, domain, rng))
                specials += [short(value, 2) for value in (rng.random(), *near)]
            else:
                size = length_at(args, rng.choice(domain.axes)) if domain.axes else old
                specials += [2, old + 1, old - 1, *((size or 0) + more for more in (-1, 0, 0, 1))]
            holder[key] = field.typed(rng.choice(specials))


def other_values(args: Values, domain: Domain, rng: Random) -> None:
    for field in _one_or_all(list(domain.fields), rng, share_of_all=0):
        domain.redraw_field(args, field, rng, binary=rng.random() < 0.5)


def defaults(args: Values, domain: Domain, rng: Random) -> None:
    if not domain.is_from_ranges:
        optional = domain.exercise.signature.defaults.items()
        simple = {k: v for k, v in optional if isinstance(v, int | float | str | None)}
        args |= {name: value for name, value in simple.items() if name in args}


def ints_for_floats(args: Values, domain: Domain, rng: Random) -> None:
    """Write whole numbers as ints, as people do."""
    real = [field for field in domain.fields if field.real]
    # Lists come first: NumPy gives them an int type, while torch may refuse an int for a setting.
    lists = [field for field in real if not field.is_scalar]
    for field in _one_or_all(lists or real, rng, share_of_all=0.6):
        cells = number_places(args, field.pattern)
        if field.is_scalar and any(holder[key] % 1 for holder, key in cells):
            continue
        if any(abs(holder[key]) > LARGEST_INT for holder, key in cells):
            continue
        factor = 10 if all(abs(holder[key]) < 1 for holder, key in cells) else 1
        for holder, key in cells:
            holder[key] = round(holder[key] * factor)


def no_entries(args: Values, domain: Domain, rng: Random) -> None:
    # An empty array of rows would lose its width on the way through a file.
    arrays = domain.exercise.array_parameters
    nested = {axis[0] for axis in domain.axes if len(axis) > 1}
    axes = [axis for axis in domain.axes if axis[0] not in nested.intersection(arrays)]
    for axis in rng.sample(axes, min(len(axes), 1)):
        domain.resize(args, axis, 0, rng)


# A family that is listed twice is tried twice as often.
FAMILIES: list[Family] = [
    *[other_length, special_entries, special_scalar] * 3,
    *[other_order, other_scale, few_values] * 2,
    *[offset, wide_values, ties, like_another, other_values, defaults],
]


def _lists(domain: Domain) -> list[Field]:
    return [field for field in domain.fields if field.numbers and not field.is_scalar]


def _amounts(domain: Domain) -> list[Field]:
    return [field for field in _lists(domain) if not field.may_be_labels or field.ends[1] > 9]


def _scalars(domain: Domain) -> list[Field]:
    return [field for field in domain.fields if field.numbers and field.is_scalar]


def _one_or_all(fields: list[Field], rng: Random, share_of_all: float = 0.3) -> list[Field]:
    return fields if rng.random() < share_of_all or not fields else [rng.choice(fields)]


def _part(args: Values, field: Field, rng: Random) -> list[Place]:
    """Choose one entry, its row, its column, or all of a field."""
    cells = number_places(args, field.pattern)
    if not cells:
        return []
    row, column = rng.choice([cells[0], cells[-1], rng.choice(cells), rng.choice(cells)])
    same_row, same_column = rng.choice([(True, True), (True, True), (1, 0), (0, 1), (0, 0)])
    return [
        (holder, key)
        for holder, key in cells
        if (holder is row or not same_row) and (key == column or not same_column)
    ]


def _shared(args: Values, domain: Domain, rng: Random) -> list[float]:
    """Offer values for a tie: one from elsewhere in the input, and one from the source."""
    found = numbers_at(args, rng.choice(domain.fields).pattern)
    ends = [min(found), max(found), rng.choice(found)] if found else []
    return [rng.choice(each) for each in (ends, ends, domain.hints.limits) if each]
