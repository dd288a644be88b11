"""Pointed inputs for a user's own exercise, found by watching the reference's comparisons.

Where two inputs that differ in one value take a comparison different ways, a boundary lies between
them. Bisection by the shortest decimal closes in on it, and lands on it if it is short itself.
"""

import math
from collections.abc import Iterable
from random import Random
from typing import Any, NamedTuple

from exactref.answers import agrees, leaves
from exactref.errors import BudgetError, ExactrefError, InputError
from exactref.exercises.own.exact import Site, Trace, exact_trace
from exactref.exercises.own.ranges import Choice, Interval, Point, Ranges
from exactref.exercises.own.run import FaultyReference, Undecided
from exactref.numbers.text import brief
from exactref.records import Draft, Tolerance

# Budgets are counted in operations, not seconds, so that a seed always gives the same pool.
_POOL_OPERATIONS = 100_000  # For each kind of draft; judging one costs some 15 exact runs.
_SEARCH_OPERATIONS = 1_000_000
_CALL_OPERATIONS = 100  # What a call costs before its first operation.
_UNDECIDED_OPERATIONS = 20_000  # What it costs to fail at every precision.
_RUNAWAYS = 3  # So many inputs over budget mean that the ranges, or the loop, need mending.
_WIDTHS = {"close to": 1e-3, "very close to": 1e-6, "a hair from": 1e-10}
_SIDES = {-1: "less", 0: "equal", 1: "greater"}
_ORDINARY = 4  # A suite gets this many inputs with nothing special, for faults nobody listed.


class Tried(NamedTuple):
    point: Point
    trace: Trace


class Search:
    def __init__(self, ranges: Ranges, rng: Random) -> None:
        self.ranges, self.rng = ranges, rng
        self.drafts: dict[str, Draft] = {}
        self.first_leaves: dict[tuple[int, ...], float] = {}
        self.spent = 0
        self.errors: list[ExactrefError] = []

    def pool(self) -> list[Draft]:
        ordinary = self._sample(most=100, binary=False)
        if not ordinary:
            raise FaultyReference(f"no input drawn from the ranges is valid. {self.errors[0]}")
        for i, tried in enumerate(ordinary):
            chosen = (
                f"{slot.name} is {value!r}"
                for slot, value in zip(self.ranges.slots, tried.point.values, strict=True)
                if isinstance(slot, Choice) and len(slot.options) > 1
            )
            self._keep(tried, "An ordinary input.", f"ordinary input {i % _ORDINARY + 1}", *chosen)
        binary = self._sample(most=40, binary=True)
        for tried in binary:
            self._keep(tried, "Short binary fractions, on which floats make few errors.")
        self._specials(ordinary)
        self._boundaries(ordinary, binary or ordinary)
        return list(self.drafts.values())

    def _try(self, point: Point) -> Tried | None:
        args = self.ranges.args(point)
        self.spent += _CALL_OPERATIONS
        try:
            trace = exact_trace(self.ranges.reference, args)
        except (InputError, BudgetError) as error:
            self.errors.append(type(error)(f"{error} The input was {brief(args)}."))
            if isinstance(error, Undecided):
                self.spent += _UNDECIDED_OPERATIONS
            runaways = sum(type(seen) is BudgetError for seen in self.errors)
            if isinstance(error, FaultyReference) or runaways >= _RUNAWAYS:
                raise self.errors[-1] from None
            return None
        self.spent += trace.operations
        self._check_types(trace.answer)
        return Tried(point, trace)

    def _check_types(self, answer: Any, place: tuple[int, ...] = ()) -> None:
        """Refuse the likes of max(0, x), whose 0 would be a count, and fail a right 0.0."""
        if isinstance(answer, list):
            for i, item in enumerate(answer):
                self._check_types(item, (*place, i, len(answer)))
        elif type(answer) in (int, float):
            first = self.first_leaves.setdefault(place, answer)
            if type(first) is not type(answer):
                raise FaultyReference(
                    f"{self.ranges.reference.name} returns {first!r} for one input and {answer!r} "
                    "for another, but an int is a count, which no float may match. "
                    "Write constants as floats, such as 0.0."
                )

    def _sample(self, most: int, binary: bool) -> list[Tried]:
        found: list[Tried] = []
        limit = self.spent + _POOL_OPERATIONS
        for _ in range(20 * most):
            enough = most // 5 if self.spent < 10 * limit else int(not binary)
            if len(found) >= most or (self.spent > limit and len(found) >= enough):
                break
            if tried := self._try(self.ranges.draw(self.rng, binary=binary)):
                found.append(tried)
        return found

    def _specials(self, ordinary: list[Tried]) -> None:
        """Put one value at an end of its range, or at zero. Two at once could hide each other."""
        limit = self.spent + _POOL_OPERATIONS
        for round_ in range(8):
            for index, slot in enumerate(self.ranges.slots):
                if not isinstance(slot, Interval):
                    continue
                parameter, is_entry, _ = slot.name.partition("[")
                name = f"an entry of {parameter}" if is_entry else parameter
                for label, value in slot.specials().items():
                    if self.spent > limit and (round_ or is_entry):
                        break
                    if tried := self._try(self.rng.choice(ordinary).point.moved(index, value)):
                        self._keep(tried, f"Has {name} {label}.", f"{name} {label}")

    def _boundaries(self, ordinary: list[Tried], binary: list[Tried]) -> None:
        slots = [
            (index, slot)
            for index, slot in enumerate(self.ranges.slots)
            if isinstance(slot, Interval) and not slot.whole
        ]
        searches: dict[Any, int] = {}
        limit = self.spent + _SEARCH_OPERATIONS
        for attempt in range(600 if slots else 0):
            start = self.rng.choice(binary if attempt % 2 else ordinary)
            if self.spent > limit:
                break
            index, slot = self.rng.choice(slots)
            value = self.rng.choice([slot.draw(self.rng), *slot.specials().values()])
            end = self._try(start.point.moved(index, value)) if start.trace.sites else None
            keys = [key for key in start.trace.sites if end and _parting(start, end, key)]
            # The comparison with the fewest searches goes first, and none gets very many.
            key = min(keys, key=lambda key: searches.get(key, 0), default=None)
            if end and key and searches.get(key, 0) < 24:
                searches[key] = searches.get(key, 0) + 1
                self._bisect(start, end, index, slot, key)

    def _bisect(self, a: Tried, b: Tried, index: int, slot: Interval, key: Any) -> None:
        found = {}
        for label, width in _WIDTHS.items():
            while True:
                x, y = sorted((a.point.values[index], b.point.values[index]))
                scale = max(abs(x), abs(y)) if x * y > 0 else slot.high - slot.low
                if y - x <= width * scale:
                    break
                middle = self._try(a.point.moved(index, _shortest_between(x, y, slot.by_exponent)))
                if middle is None:
                    return
                # The middle replaces an end so that the two still part at this comparison.
                if _parting(a, middle, key):
                    b = middle
                elif _parting(middle, b, key):
                    a = middle
                else:
                    return
            found[label] = a, b
        decides = not agrees(a.trace.answer, b.trace.answer, Tolerance(1e-6, 1e-9))
        site = _site_name(a.trace.sites[key], a.trace.sites.values())
        for depth, (label, ends) in enumerate(found.items()):
            for tried, side in zip(ends, _parting(*ends, key) or (), strict=True):
                where = [f"{_SIDES[side]}, {name} a tie" for name in list(_WIDTHS)[: depth + 1]]
                shown = [f"{site}: {text}" for text in (where if side else ["a tie"])]
                shown += [f"{text}, deciding the answer" for text in shown if decides]
                what = f"{_SIDES[side]}, {label} a tie" if side else "an exact tie"
                self._keep(tried, f"The comparison at {site} comes out {what}.", *shown)

    def _keep(self, tried: Tried, purpose: str, *shown: str) -> None:
        args, sites = self.ranges.args(tried.point), tried.trace.sites.values()
        behaviours = {*shown, *_answer_kinds(tried.trace.answer)}
        for site in sites:
            behaviours |= {f"{_site_name(site, sites)}: {_SIDES[side]}" for side in {*site.sides}}
        known = self.drafts.get(repr(args), Draft(args, purpose))
        self.drafts[repr(args)] = Draft(args, purpose, behaviours=known.behaviours | behaviours)


def _parting(a: Tried, b: Tried, key: Any) -> tuple[int, int] | None:
    """Give the sides that two runs take where they first differ at one comparison."""
    if key not in a.trace.sites or key not in b.trace.sites:
        return None
    pairs = zip(a.trace.sites[key].sides, b.trace.sites[key].sides, strict=False)
    return next((pair for pair in pairs if pair[0] != pair[1]), None)


def _shortest_between(x: float, y: float, by_exponent: bool) -> float:
    middle = math.sqrt(x) * math.sqrt(y) if by_exponent else (x + y) / 2
    candidates = (0.0, *(float(f"{middle:.{digits}g}") for digits in range(1, 18)))
    return next(value for value in candidates if x < value < y)


def _site_name(site: Site, sites: Iterable[Site]) -> str:
    earlier = [other for other in sites if other.line == site.line and other.offset < site.offset]
    return f"line {site.line.line}" + (f" (comparison {len(earlier) + 1})" if earlier else "")


def _answer_kinds(answer: Any) -> set[str]:
    return {
        f"the answer has {leaf}" if leaf in (None, 0, 1) else "the answer has a larger count"
        for leaf in leaves(answer)
        if not isinstance(leaf, float)
    }
