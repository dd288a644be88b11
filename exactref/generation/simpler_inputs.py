"""Inputs a step simpler than a given one: shorter lists first, then plainer numbers."""

from collections.abc import Iterator, Sequence

from exactref.exercise import Exercise
from exactref.generation.domain import Domain
from exactref.generation.domain.examples import Valid, read_validity
from exactref.generation.domain.inference import infer_domain, narrowed
from exactref.generation.domain.places import (
    Values,
    copied,
    length_at,
    lists_at,
    number_places,
    short,
)
from exactref.numbers.nearby import simpler_numbers
from exactref.records import Args, Case

_MOST_SINGLES = 16  # In a longer list, entries go by halves and quarters.


def simpler(
    exercise: Exercise, args: Args, like: Sequence[Args] = (), valid: Valid | None = None
) -> Iterator[Args]:
    """Propose inputs, boldest first. The reference may refuse one.

    They stay within any ranges, and pass `valid` or else keep what `args` and `like` all share.
    """
    values = exercise.received(args)
    if exercise.hooks:
        yield from exercise.hooks.simpler(values)
        return
    validity = read_validity(exercise, valid, [Case("", args)]) if valid else None
    domain = narrowed(infer_domain(exercise, [args, *like], validity))
    for step in (_shorter, _plainer):
        yield from filter(domain.allows, step(values, domain))


def _shorter(args: Values, domain: Domain) -> Iterator[Values]:
    groups = {frozenset(domain.linked(axis)): axis for axis in domain.axes}
    for axis in groups.values():
        length = length_at(args, axis) or max(map(len, lists_at(args, axis)), default=0)
        widths = [length // 2, length // 4, *[1] * (length <= _MOST_SINGLES)]
        for width in dict.fromkeys(filter(None, widths)):
            for start in reversed(range(0, length, width)):
                shorter = copied(args)
                for each in domain.linked(axis):
                    for items in lists_at(shorter, each):
                        del items[start : start + width]
                if all(items for items in lists_at(shorter, axis)):
                    yield shorter


def _plainer(args: Values, domain: Domain) -> Iterator[Values]:
    for field in domain.fields:
        cells = number_places(args, field.pattern)
        # Changing equal numbers together keeps a tie, or a symmetry.
        values = list(dict.fromkeys(holder[key] for holder, key in cells))
        changes = [{v: short(v, digits) for v in values} for digits in (1, 2) if len(values) > 1]
        changes += [{value: new} for value in values for new in _plainer_numbers(value)]
        for change in changes:
            plainer = copied(args)
            for holder, key in number_places(plainer, field.pattern):
                holder[key] = type(holder[key])(change.get(holder[key], holder[key]))
            if plainer != args:
                yield plainer


def _plainer_numbers(value: float) -> list[float]:
    if type(value) is int:
        size, sign = abs(value), -1 if value < 0 else 1
        return [sign * n for n in dict.fromkeys((0, 1, 2, size // 2, size - 1)) if 0 <= n < size]
    return [*simpler_numbers(value, 0.0, 1.0)]
