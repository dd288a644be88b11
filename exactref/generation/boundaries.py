"""Pointed inputs for a user's own exercise, found by watching the reference's comparisons.

Where two inputs that differ in one value take a comparison different ways, a boundary lies between
them. Bisection by the shortest decimal closes in on it, and lands on it if it is short itself.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import product
from random import Random
from statistics import median_low
from typing import Any

from exactref.answers import agrees, leaves
from exactref.arithmetic.stops import NotExact
from exactref.generation.probing import Trials, Tried
from exactref.generation.ranges import Choice, Interval, Ranges
from exactref.records import Answer, Draft, Tolerance
from exactref.verdicts.tracing import Branch, midpoint

_POOL_OPERATIONS = 100_000  # For each kind of draft; judging one costs some ten exact runs.
_SEARCH_OPERATIONS = 1_000_000
_SEARCHES = 24  # For one comparison.
_WIDTHS = {"close to": 1e-3, "very close to": 1e-6, "a hair from": 1e-10}
_FINEST = 1e-14  # Inputs are parted no more finely.
_SIDES = {-1: "less", 0: "equal", 1: "greater"}
_ORDINARY = 4  # A suite gets this many inputs with nothing special, for faults nobody listed.


class Search:
    def __init__(self, ranges: Ranges, rng: Random) -> None:
        self.ranges, self.rng, self.trials = ranges, rng, Trials(ranges)
        self.intervals = {i: s for i, s in enumerate(ranges.slots) if isinstance(s, Interval)}
        self.drafts: dict[str, Draft] = {}

    def pool(self) -> list[Draft]:
        ordinary = self._sample(most=100, binary=False)
        if not ordinary:
            raise NotExact(f"no input from the ranges is valid. {self.trials.errors[0]}")
        for tried in ordinary:
            self._keep(tried, "ordinary", "An ordinary input.")
        # Where lengths vary, the short inputs are the plainest and show the least.
        usual = median_low(map(self._size, ordinary))
        ordinary = _telling([tried for tried in ordinary if self._size(tried) >= usual])
        for i, tried in enumerate(ordinary):
            chosen = (
                f"{slot.name} is {value!r}"
                for slot, value in zip(self.ranges.slots, tried.point.values, strict=True)
                if isinstance(slot, Choice) and len(slot.options) > 1
            )
            nth = f"ordinary input {i % _ORDINARY + 1}"
            self._keep(tried, "ordinary", "An ordinary input.", nth, *chosen)
        binary = self._sample(most=40, binary=True)
        for tried in binary:
            self._keep(tried, "binary", "Short binary fractions, on which floats err little.")
        self._specials(ordinary)
        self._limits(ordinary)
        self._boundaries(ordinary, binary or ordinary)
        return list(self.drafts.values())

    def _sample(self, most: int, binary: bool) -> list[Tried]:
        found: list[Tried] = []
        start = self.trials.spent
        for _ in range(20 * most):
            budgets = (self.trials.spent - start) / _POOL_OPERATIONS
            # A costly reference gets a smaller pool.
            if len(found) >= (most if budgets < 1 else most // 5 if budgets < 10 else not binary):
                break
            if tried := self.trials.run(self.ranges.draw(self.rng, binary=binary)):
                found.append(tried)
        return found

    def _size(self, tried: Tried) -> int:
        return len(list(leaves(list(self.ranges.args(tried.point).values()))))

    def _moved(self, tried: Tried, index: int, value: float) -> Tried | None:
        return self.trials.run(tried.point.moved(index, value))

    def _specials(self, ordinary: list[Tried]) -> None:
        """Put one value at an end of its range, or at zero. Two at once could hide each other."""
        limit = self.trials.spent + _POOL_OPERATIONS
        found: defaultdict[str, list[Tried]] = defaultdict(list)
        for _repeat, (index, slot) in product(range(8), self.intervals.items()):
            parameter, is_entry, _ = slot.name.partition("[")
            for label, value in slot.specials().items():
                alike = found[f"{'an entry of ' if is_entry else ''}{parameter} {label}"]
                if self.trials.spent < limit or not alike:
                    alike += filter(None, [self._moved(self.rng.choice(ordinary), index, value)])
        for behaviour, alike in found.items():
            for tried in _telling(alike):
                self._keep(tried, "edge", f"Has {behaviour}.", behaviour)

    def _limits(self, ordinary: list[Tried]) -> None:
        """Find where one more of a whole number, such as a limit on steps, changes a count."""
        limit = self.trials.spent + 2 * _POOL_OPERATIONS
        wholes = [(index, slot) for index, slot in self.intervals.items() if slot.whole]
        for start, (index, slot) in product(ordinary[:40], wholes):
            if _counts(start) and self.trials.spent < limit:
                a, b = (self._moved(start, index, end) for end in (slot.low, slot.high))
                while a and b and _counts(a) != _counts(b):
                    low, high = a.point.values[index], b.point.values[index]
                    if high - low == 1:
                        for tried, other in ((a, "more"), (b, "less")):
                            text = f"one {other} in {slot.name} would change the answer"
                            self._keep(tried, "limit", f"Just {text}.", text)
                        break
                    middle = self._moved(start, index, (low + high) // 2)
                    a, b = (a, middle) if middle and _counts(middle) == _counts(b) else (middle, b)

    def _boundaries(self, ordinary: list[Tried], binary: list[Tried]) -> None:
        reals = [(index, slot) for index, slot in self.intervals.items() if not slot.whole]
        searches: Counter[Any] = Counter()
        limit = self.trials.spent + _SEARCH_OPERATIONS
        for attempt in range(600 if reals else 0):
            start = self.rng.choice(binary if attempt % 2 else ordinary)
            index, slot = self.rng.choice(reals)
            value = self.rng.choice([slot.draw(self.rng), *slot.specials().values()])
            if not start.trace.sites or self.trials.spent >= limit:
                continue
            end = self._moved(start, index, value)
            if end and (keys := [key for key in start.trace.sites if _parting(start, end, key)]):
                key = min(keys, key=searches.__getitem__)
                searches[key] += 1
                if searches[key] <= _SEARCHES:
                    self._bisect(start, end, index, key)

    def _bisect(self, a: Tried, b: Tried, index: int, key: Any) -> None:
        slot, found = self.intervals[index], []
        for width in _WIDTHS.values():
            while True:
                x, y = sorted((a.point.values[index], b.point.values[index]))
                apart = (y - x) / (max(abs(x), abs(y)) if x * y > 0 else slot.high - slot.low)
                # A long run can magnify the last difference between inputs a millionfold.
                if apart < _FINEST or (apart <= width and _within(a, b, key, width)):
                    break
                middle = self._moved(a, index, _shortest_between(x, y, slot.by_exponent))
                # The middle replaces an end so that the two still part at this comparison.
                if middle and _parting(a, middle, key):
                    b = middle
                elif middle and _parting(middle, b, key):
                    a = middle
                else:
                    return
            if _within(a, b, key, width):
                found.append((a, b))
        decides = not agrees(a.trace.answer, b.trace.answer, Tolerance(1e-6, 1e-9))
        site = _site_name(a.trace.sites[key], a.trace.sites.values())
        for depth, ends in enumerate(found, 1):
            for tried, side in zip(ends, _parting(*ends, key) or (), strict=True):
                near = [f"{_SIDES[side]}, {label} a tie" for label in list(_WIDTHS)[:depth]]
                outcomes = near if side else ["an exact tie"]
                shown = [f"{site}: {outcome}" for outcome in outcomes]
                shown += [f"{text}, deciding the answer" for text in shown if decides]
                purpose = f"The comparison at {site} comes out {outcomes[-1]}."
                self._keep(tried, "near-tie" if side else "tie", purpose, *shown)

    def _keep(self, tried: Tried, name: str, purpose: str, *shown: str) -> None:
        args, trace = self.ranges.args(tried.point), tried.trace
        sites = trace.sites.values()
        behaviours = {*shown, *map(_count_kind, _counts(tried))}
        behaviours |= {
            f"{key} has {len(value) if len(value) < 3 else 'several'} entries"
            for key, value in args.items()
            if isinstance(value, list)
        }
        for site in sites:
            behaviours |= {f"{_site_name(site, sites)}: {_SIDES[side]}" for side in {*site.sides}}
        tags = {
            "tie": trace.closest and trace.closest.gap == 0,
            "near-tie": name == "near-tie",
            "zeros": any(v == 0 and v is not False for v in leaves(list(args.values()))),
        }
        known = self.drafts.get(repr(args), Draft(args, purpose))
        tagged = known.tags | {tag for tag, applies in tags.items() if applies}
        does = known.behaviours | behaviours
        self.drafts[repr(args)] = Draft(args, purpose, tagged, does, name, name == "ordinary")


def _parting(a: Tried, b: Tried, key: Any) -> tuple[int, int] | None:
    """Give the sides that two runs take where they first differ at one comparison."""
    if key not in a.trace.sites or key not in b.trace.sites:
        return None
    pairs = zip(a.trace.sites[key].sides, b.trace.sites[key].sides, strict=False)
    return next((pair for pair in pairs if pair[0] != pair[1]), None)


def _within(a: Tried, b: Tried, key: Any, width: float) -> bool:
    """Tell whether both runs come so close to a tie. Beside zero, a relative gap is always 1."""
    each = (tried.trace.sites[key].closest for tried in (a, b))
    return all(not c or c.gap == 1 or midpoint(c.gap) <= 10 * width for c in each)


def _shortest_between(x: float, y: float, by_exponent: bool) -> float:
    middle = math.sqrt(x) * math.sqrt(y) if by_exponent else (x + y) / 2
    candidates = (0.0, *(float(f"{middle:.{digits}g}") for digits in range(1, 18)))
    return next(value for value in candidates if x < value < y)


def _site_name(site: Branch, sites: Iterable[Branch]) -> str:
    earlier = [other for other in sites if other.line == site.line and other.offset < site.offset]
    return f"line {site.line.line}" + (f" (comparison {len(earlier) + 1})" if earlier else "")


def _counts(tried: Tried) -> list[Answer]:
    """Give the leaves of an answer that change in steps: counts, booleans and None."""
    return [leaf for leaf in leaves(tried.trace.answer) if not isinstance(leaf, float)]


def _telling(trials: list[Tried]) -> list[Tried]:
    """Prefer runs that get going and come to an end: many a wrong solution gives None, 0 or 1."""
    dull = {"None", "0", "1"}
    return [t for t in trials if not {*map(repr, leaves(t.trace.answer))} <= dull] or trials


def _count_kind(count: int | None) -> str:
    if count is None or -2 < count < 2:
        return f"the answer has {count}"
    least = max(2, 10 ** min(int(math.log10(abs(count))), 3))
    return f"the answer has a count of {least} or more"
