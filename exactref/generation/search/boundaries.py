"""Inputs on both sides of a jump in the answer, such as a threshold or the last allowed step.

Where two inputs that differ in one number have answers far apart, a jump may lie between them.
Bisection by the shortest decimal closes in on it.
"""

import math
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from exactref.generation.domain.layout import Field
from exactref.generation.domain.places import Values, copied, number_places, short
from exactref.generation.search.screening import Screen, distance
from exactref.records import Answer

_DIGITS = (3, 5, 10)  # An input is offered at each of these distances from the jump.
_LEAST_JUMP = 0.01  # As a share of the first difference. A smooth change shrinks below it.


class End(NamedTuple):
    value: float
    args: Values
    answer: Answer


def beside_a_jump(start: Values, field: Field, screen: Screen, rng: Random) -> Iterator[Values]:
    cells = number_places(start, field.pattern)
    if not cells:
        return
    cell, seed = rng.randrange(len(cells)), rng.getrandbits(32)

    def at(value: float) -> End | None:
        args = copied(start)
        holder, key = number_places(args, field.pattern)[cell]
        holder[key] = value
        screen.domain.ranges.mend(args, Random(seed))
        run = screen.domain.allows(args) and screen.runs(args)
        return End(value, args, run[0]) if run else None

    holder, key = cells[cell]
    other = field.typed(rng.choice([field.draw(rng), holder[key] * 8, holder[key] / 8]))
    low, high = map(at, sorted([holder[key], other]))
    if not (low and high and (first := distance(low.answer, high.answer))):
        return
    if first < math.inf and not field.real:
        return
    found: list[End | None] = []
    for digits in _DIGITS if field.real else _DIGITS[-1:]:
        while (value := _between(low.value, high.value, digits)) is not None:
            if not (middle := at(value)):
                return
            below, above = (distance(middle.answer, end.answer) for end in (low, high))
            low, high = (low, middle) if below >= above else (middle, high)
            if max(below, above) < _LEAST_JUMP * first:
                return
        found += [low, high]
        # An end may lie on the jump itself, where no case is fair.
        width = high.value - low.value
        found += [at(short(low.value - width)), at(short(high.value + width))] if field.real else []
    yield from (end.args for end in found if end)


def _between(low: float, high: float, digits: int) -> float | None:
    """Give a short number near the middle, if one of so many digits lies strictly between."""
    if type(low) is int:
        return (low + high) // 2 if high - low > 1 else None
    if low < 0 < high:
        return 0.0
    if high - low < 1e-12:
        return None
    middles = (short((low + high) / 2, length) for length in range(1, digits + 1))
    return next((middle for middle in middles if low < middle < high), None)
