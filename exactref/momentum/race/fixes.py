"""Short changes to one argument that make a fragile race safe, the nearest first."""

import math
from bisect import bisect
from collections.abc import Callable, Iterator
from functools import partial
from heapq import merge
from itertools import chain, islice
from operator import itemgetter
from typing import NamedTuple

from flint import fmpq

from exactref.momentum.race.filter import filter_races
from exactref.momentum.race.inputs import Inputs, Row, read_row
from exactref.numbers.nearby import short_neighbours
from exactref.numbers.reading import entries
from exactref.numbers.rounding import FLOAT64, Format, nearest_float
from exactref.records import Args, ProvedChange

NEAREST = 16  # Changes that are filtered first, since one of them nearly always does.
TOGETHER = 16  # Races whose nearest changes share a call of the filter, which is mostly overhead.
RATIO_CLASSES = (10, 10**3, 10**6, 1e99)


class _Change(NamedTuple):
    ratio: float  # By which it moves a number.
    values: Args
    row: Row


_Filtered = tuple[_Change, bool, bool]  # Whether it is proved safe, and in the filter's range.


class Fixes:
    """The search for the open races of one batch."""

    def __init__(self, form: Format) -> None:
        self._form = form
        self._changes: list[Iterator[_Change]] = []
        self._nearest: dict[int, list[_Filtered]] = {}

    def add(self, args: Args, inputs: Inputs) -> Callable[[], Iterator[Args]]:
        """Give the means to list a race's promising changes, once. No work is done until then."""
        self._changes.append(_changes(args, inputs))
        return partial(self._promising, len(self._changes) - 1)

    def _promising(self, race: int) -> Iterator[Args]:
        if race not in self._nearest:
            self._filter_nearest(race)
        tried = set()
        rest = self._filtered(self._changes[race])
        for (ratio, values, _), is_safe, is_usable in chain(self._nearest.pop(race), rest):
            # Beyond the filter's range, the slow proof gets one try for each size of change.
            size = (*values, bisect(RATIO_CLASSES, ratio))
            if is_safe:
                yield ProvedChange(values)
            elif not (is_usable or size in tried):
                yield values
            tried.add(size)

    def _filter_nearest(self, first: int) -> None:
        # In narrower formats most open races have no witness, and so need no fix.
        races = self._changes[first : first + (TOGETHER if self._form == FLOAT64 else 1)]
        nearest = [list(islice(changes, NEAREST)) for changes in races]
        found = self._filtered(chain(*nearest))
        for race, changes in enumerate(nearest, first):
            self._nearest[race] = list(islice(found, len(changes)))

    def _filtered(self, changes: Iterator[_Change]) -> Iterator[_Filtered]:
        if some := list(changes):
            found = filter_races([change.row for change in some], self._form, margins=False)
            yield from zip(some, found.proved.tolist(), found.usable.tolist(), strict=True)


def _changes(args: Args, inputs: Inputs) -> Iterator[_Change]:
    x, y = entries(args["start"], "start")
    series: list[Iterator[tuple[float, Args]]] = [
        ((ratio, {"tol": new}) for ratio, new in short_neighbours(inputs.tol)),
        ((ratio, {"lr": new}) for ratio, new in short_neighbours(inputs.lr)),
        ((ratio, {"beta": new}) for ratio, new in short_neighbours(inputs.beta) if new < 1),
        ((ratio, {"start": [new, y]}) for ratio, new in short_neighbours(inputs.x)),
        ((ratio, {"start": [x, new]}) for ratio, new in short_neighbours(inputs.y)),
        _scaled_starts(inputs),
    ]
    for ratio, values in merge(*series, key=itemgetter(0)):
        yield _Change(ratio, values, read_row({**args, **values}))


def _scaled_starts(inputs: Inputs) -> Iterator[tuple[float, Args]]:
    for power in (-4, -100, 100):
        start = [nearest_float(w * fmpq(10) ** power) for w in (inputs.x, inputs.y)]
        if all(map(math.isfinite, start)):
            yield 10.0 ** abs(power), {"start": start}
