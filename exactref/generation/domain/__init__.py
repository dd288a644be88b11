"""The valid inputs of a user's own exercise, as its examples, ranges and `valid` describe them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

from exactref.exercise import Exercise
from exactref.generation.domain.layout import MANY, Field
from exactref.generation.domain.places import (
    Pattern,
    Values,
    copied,
    is_number,
    length_at,
    lists_at,
    number_places,
    places,
    resize,
    values_at,
)
from exactref.generation.domain.ranges import Ranges
from exactref.generation.domain.rules import Rule
from exactref.generation.domain.source_hints import Hints

_ROUNDS_OF_MENDING = 3  # Mending one rule may break another.


class Validity(NamedTuple):
    """An author's `valid`. Every case can be passed to it just as it stands."""

    test: Callable[[Values], bool]
    required: set[str]  # Parameters that it has no default for.
    taken: set[str]


@dataclass(frozen=True)
class Domain:
    exercise: Exercise
    examples: Sequence[Values]  # With defaults filled in, as in all arguments here.
    axes: Sequence[Pattern]
    all_fields: Sequence[Field]
    rules: Sequence[Rule]
    ranges: Ranges
    hints: Hints
    valid: Validity | None  # If given, it decides, and the rules only guide.
    is_from_ranges: bool  # The examples were drawn.

    @cached_property
    def fields(self) -> list[Field]:
        """List those that can be edited. What an author's function draws cannot."""
        return [f for f in self.all_fields if f.pattern[0] not in self.ranges.drawn_by_functions]

    def allows(self, args: Values) -> bool:
        if not self.ranges.holds(args):
            return False
        return self.valid.test(args) if self.valid else all(rule.holds(args) for rule in self.rules)

    def as_given(self, args: Values) -> Values:
        """Leave out what has its default value, so that a solution's default is tested too."""
        defaults = {} if self.is_from_ranges else self.exercise.signature.defaults
        kept = {n for n in args if n not in defaults or repr(args[n]) != repr(defaults[n])}
        kept |= self.valid.required & args.keys() if self.valid else set()
        return {name: args[name] for name in self.exercise.parameters if name in kept}

    def without(self, rules: Sequence[Rule]) -> "Domain":
        return replace(self, rules=[rule for rule in self.rules if rule not in rules])

    def only(self, names: frozenset[object]) -> "Domain":
        """Narrow what is edited to these parameters."""
        fields = [field for field in self.all_fields if field.pattern[0] in names]
        return replace(self, all_fields=fields, axes=[a for a in self.axes if a[0] in names])

    def retype(self, args: Values) -> None:
        """Spell real numbers as floats, however they were written."""
        for field in self.fields:
            for holder, key in number_places(args, field.pattern) if field.real else ():
                holder[key] = float(holder[key])

    def mend(self, args: Values, rng: Random) -> None:
        """Edit arguments towards the rules. They may still be invalid afterwards."""
        self.ranges.mend(args, rng)
        for _ in range(_ROUNDS_OF_MENDING):
            broken = 0
            for rule in self.rules:
                if not rule.holds(args):
                    rule.mend(args, rng)
                    broken += 1
            if not broken:
                break

    def linked(self, axis: Pattern) -> list[Pattern]:
        """List the axes whose lengths go with this one's, itself first."""
        group = [axis]
        for each in group:
            links = (link for rule in self.rules if each in rule.links for link in rule.links)
            group += [link for link in dict.fromkeys(links) if link not in group]
        return group

    def resize(self, args: Values, axis: Pattern, length: int, rng: Random) -> None:
        """Give an axis a new length, and change those linked to it by as much."""
        old = {each: length_at(args, each) for each in self.linked(axis)}
        for each, its_length in old.items():
            ahead = (its_length or 0) - (old[axis] or 0) if its_length and old[axis] else 0
            resize(args, each, max(length + ahead, 0), rng)

    def drawn(self, rng: Random, *, binary: bool = False) -> Values:
        """Draw arguments like an example's, but of other lengths and values. They need mending."""
        args: Values = copied(rng.choice(self.examples))
        for axis in self.axes:
            lengths = [len(each) for example in self.examples for each in lists_at(example, axis)]
            most = max(*lengths, 3) + (1 if ... in axis else 2)
            if length_at(args, axis) is not None:
                self.resize(args, axis, _length(2, most, rng), rng)
                continue
            for row in lists_at(args, axis):
                resize({"row": row}, ("row",), _length(1, most, rng), rng)
        for field in self.fields:
            self.redraw_field(args, field, rng, binary=binary)
        self.ranges.draw(args, rng, binary=binary)
        return args

    def redraw_field(
        self, args: Values, field: Field, rng: Random, *, binary: bool = False
    ) -> None:
        # Labels in a list mostly stay those of this case, so that they repeat and match.
        labels = [value for value in values_at(args, field.pattern) if isinstance(value, str)]
        for holder, key in places(args, field.pattern):
            if not isinstance(holder[key], list | dict):
                holder[key] = _leaf(field, labels, rng, binary)


def _length(least: int, most: int, rng: Random) -> int:
    """Where examples are long, draw mostly short lists, which cost less and read better."""
    if most <= MANY:
        return rng.randint(least, most)
    return round(math.exp(rng.uniform(math.log(least), math.log(most))))


def _leaf(field: Field, labels: list[str], rng: Random, binary: bool) -> Any:
    seen = rng.choice(field.seen)
    if is_number(seen):
        return (
            field.typed(seen)
            if field.is_scalar and rng.random() < 0.2
            else field.draw(rng, binary=binary)
        )
    if isinstance(seen, str) and field.is_text:
        return field.draw_text(rng)
    if isinstance(seen, str) and labels and not field.is_scalar and rng.random() < 0.85:
        return rng.choice(labels)
    return rng.choice(field.others)
