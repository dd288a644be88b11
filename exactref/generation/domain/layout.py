"""What the examples show of the arguments: the lists that can vary in length, and their leaves."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

from exactref.generation.domain.places import Pattern, Values, is_number, label, short

MANY = 30  # A count beyond this is one of steps or the like, whose very value says little.


@dataclass(frozen=True, eq=False)
class Field:
    """The leaves at one pattern, such as all the entries of a matrix."""

    pattern: Pattern
    seen: Sequence[Any]
    real: bool  # Its numbers need not be ints.
    choices: Sequence[Any] = ()  # Further values that are no numbers, such as an option's names.
    is_text: bool = False  # Free text, not one of a few names.

    @cached_property
    def numbers(self) -> list[float]:
        return [value for value in self.seen if is_number(value)]

    @cached_property
    def ends(self) -> tuple[float, float]:
        return min(self.numbers, default=0), max(self.numbers, default=0)

    @cached_property
    def sizes(self) -> tuple[float, float]:
        """Give the least and the greatest size of a number other than 0."""
        sizes = [abs(number) for number in self.numbers if number] or [1]
        return min(sizes), max(sizes)

    @cached_property
    def others(self) -> list[Any]:
        both = [False, True] * any(type(value) is bool for value in self.seen)
        values = [*self.seen, *self.choices, *both]
        return list({repr(value): value for value in values if not is_number(value)}.values())

    @cached_property
    def is_scalar(self) -> bool:
        return ... not in self.pattern

    @property
    def may_be_labels(self) -> bool:
        """Tell whether it is one list of ints that may name or index things."""
        is_flat = self.pattern.count(...) == 1
        return not self.real and is_flat and self.ends[0] >= -1

    @cached_property
    def name(self) -> str:
        """Name a list by itself, and a column by its pattern."""
        pattern = self.pattern
        while pattern[-1] is ...:
            pattern = pattern[:-1]
        return label(pattern)

    def typed(self, value: float) -> float:
        return short(float(value)) if self.real else round(value)

    def draw(self, rng: Random, *, binary: bool = False) -> float:
        """Draw a short number on the scale of the examples. Floats hold a `binary` one exactly."""
        low, high = self.ends
        span = high - low or abs(high) or 1
        if not self.real and self.is_scalar and low > MANY:  # Fewer will do, and cost less.
            return round(math.exp(rng.uniform(1, math.log(high))))
        if not self.real:
            reach = max(int(span) // 3, 1) + self.is_scalar * abs(int(high)) // 2
            return rng.randint(int(low) - reach * (low not in (0, 1)), int(high) + reach)
        if self.is_scalar and low > 0:
            value = math.exp(rng.uniform(math.log(low / 4), math.log(high * 3)))
            span = value * rng.choice([1, 5])
        else:
            value = rng.uniform(low - span / 2, high + span / 2)
        base, finer = (2, 2) if binary else (10, 1)
        unit = float(base) ** (math.floor(math.log(span, base)) - finer)
        return short(round(value / unit) * unit)

    def draw_text(self, rng: Random) -> str:
        """Draw words, or else letters, from one of the examples."""
        text = rng.choice([value for value in self.seen if isinstance(value, str)])
        gap = " " * (" " in text)
        parts = text.split() if gap else list(text)
        return gap.join(rng.choices(parts, k=rng.randint(1, len(parts) + 2))) if parts else ""


class Layout(NamedTuple):
    axes: list[Pattern]  # Of lists whose entries are alike.
    leaves: dict[Pattern, list[Any]]


def layout_of(examples: Sequence[Values]) -> Layout:
    layout = Layout([], {})
    for name in dict.fromkeys(name for example in examples for name in example):
        _survey((name,), [example[name] for example in examples if name in example], layout)
    return layout


def _survey(pattern: Pattern, values: list[Any], layout: Layout) -> None:
    lists = [value for value in values if isinstance(value, list)]
    dicts = [value for value in values if isinstance(value, dict)]
    if leaves := [value for value in values if not isinstance(value, list | dict)]:
        layout.leaves[pattern] = leaves
    if lists and not _are_records(pattern, lists):
        layout.axes.append(pattern)
    for step, children in _children(pattern, lists, dicts):
        _survey((*pattern, step), children, layout)


def _children(
    pattern: Pattern, lists: list[list[Any]], dicts: list[dict[Any, Any]]
) -> Iterator[tuple[Any, list[Any]]]:
    if lists and _are_records(pattern, lists):
        yield from enumerate(map(list, zip(*lists, strict=True)))
    elif any(lists):
        yield ..., [item for each in lists for item in each]
    items = [item for each in dicts for item in each.values()]
    if len({frozenset(each) for each in dicts}) > 1 and len(set(map(_kind, items))) == 1:
        yield ..., items
    else:
        for key in dict.fromkeys(key for each in dicts for key in each):
            yield key, [each[key] for each in dicts if key in each]


def _are_records(pattern: Pattern, lists: list[list[Any]]) -> bool:
    """Tell rows such as [name, weight] or [node, node, length] from those of a matrix."""
    if len({len(each) for each in lists}) > 1:
        return False
    columns = list(zip(*lists, strict=True))
    kinds = {frozenset(_kind(item) for item in column if item is not None) for column in columns}
    has_floats = {any(type(item) is float for item in column) for column in columns}
    many_rows = ... in pattern and len(lists) >= 4
    return len(kinds - {frozenset()}) > 1 or (many_rows and len(has_floats) > 1)


def _kind(value: Any) -> type:
    return float if type(value) is int else type(value)
