"""Error bounds for a whole tape: a radius for each entry, made tight where it has grown loose.

A radius adds up sizes, and so misses errors that cancel; in a loop it can double at every step.
An affine form keeps them apart: the error as a sum of coefficient times source, each source in
[-1, 1]. Forms are found only where needed, by a backward pass that ends at earlier forms.
"""

import cmath
import math
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cached_property
from heapq import heapify, heappop, heappush
from typing import Any, NamedTuple

import numpy as np
from flint import arb
from numpy.typing import NDArray

from exactref.arithmetic import operations as ops
from exactref.arithmetic.blocks import BlockEntry, size_of
from exactref.arithmetic.float_runs import is_mean
from exactref.arithmetic.functions import SQRT
from exactref.arithmetic.kinds import format_of
from exactref.arithmetic.real import Real
from exactref.arithmetic.rules import Grid, Grouping, Rules, Slopes, Unbounded
from exactref.arithmetic.run import Comparison, Run
from exactref.arithmetic.signs import Signs
from exactref.limits import MAX_BOUND_STEPS
from exactref.numbers.rounding import SLACK, working_precision

LEAST = math.ulp(0.0)
LOST_WEIGHT = LEAST * 2**32  # To underflow, in all the products that add up to an entry's weights.
LOOSE = 32  # A radius this many times its probe is worth making tight.
MOST_KEPT = 8_000_000  # Coefficients in all forms. Dropping one costs time, never soundness.
NEGLIGIBLE = 1e-3  # The share of a form that its smallest coefficients may be lumped into.
_PHASES = [cmath.rect(1, n * n * 2.399963) for n in range(1021)]


class NoBound(Exception):
    """A step has no bound. The arguments are the reason and the entry."""


class OverBudget(Exception):
    """Making the bounds tight would take too long."""


class Form(NamedTuple):
    sources: NDArray[np.int64]
    coefficients: NDArray[np.float64]


def loosest_radius(grid: Grid) -> float:
    """Give how many times too large a radius may grow while its square is still negligible."""
    return float(min(grid.ulp**-0.27, 2.0**14))


def _grouping(run: Run, results: list[Real]) -> Grouping:
    as_term, in_mean, otherwise = 2, 3, 4  # Any two uses add up to more than the first two.
    uses = [0] * len(run.tape)
    for x in reversed(run.tape):
        if not x.operands or (x.operation is ops.PACK and not uses[x.index]):
            continue
        joins = x.operation in ops.SUMS and x.operation is not ops.DOT
        if not (joins or (x.operation is ops.DIVIDE and is_mean(*x.operands))):
            for operand in x.operands:
                uses[operand.index] += otherwise
            continue
        for operand in x.operands:
            kind = run.tape[operand.index].kind
            is_term = joins and (
                kind is x.kind or format_of(kind, run.precision) == format_of(x.kind, run.precision)
            )
            is_shared = type(operand) is not type(x)  # By all the items of a block.
            use = as_term if is_term else otherwise if joins else in_mean
            uses[operand.index] += otherwise if is_shared else use
    for comparison in run.comparisons:
        uses[comparison.a.index] = uses[comparison.b.index] = otherwise
    for result in results:
        uses[result.index] = otherwise

    once = [x for x in run.tape if uses[x.index] < otherwise]

    def used_only(use: int, operations: tuple[ops.Operation, ...]) -> set[int]:
        return {x.index for x in once if uses[x.index] == use and x.operation in operations}

    partial, averaged = used_only(as_term, ops.SUMS), used_only(in_mean, ops.SUMS)
    # Uses of a block's items are not counted, so one with no use here may be a term too.
    blocks = {x.index for x in once if type(x) is BlockEntry and uses[x.index] <= as_term}
    return Grouping(partial, averaged, used_only(as_term, (ops.MULTIPLY,)), blocks)


class Bounds:
    def __init__(self, run: Run, results: list[Real], budget: int) -> None:
        self.tape, self._budget = run.tape, budget
        self.grouping = grouping = _grouping(run, results)
        self.rules = Rules(run.precision, grouping)
        self.values, self.radii = self.rules.values, self.rules.radii
        self._signs = Signs(self.tape, self.rules, grouping.partial)
        self.slopes: list[Slopes] = []
        self.own: list[float] = []
        # The first-order error of one made-up run. It only hints at where a radius is loose.
        self._probes: list[complex] = []
        self._forms: dict[int, Form] = {}
        self._tight: set[int] = set()
        self._kept = 0
        # Slopes and backward sums are doubles. Their relative error, at most this, is charged
        # to each entry as part of its own error.
        operands = sum(len(x.operands) for x in self.tape)
        self._blur = (64 + operands) * 2.0**-51
        self.operations = max(len(self.tape), operands // 2)
        self._last_cut = 0
        self._sums = np.zeros(2 * len(self.tape))
        self._seen = np.zeros(len(self._sums), bool)

    def compute(self) -> None:
        """Bound every entry in turn, or raise NoBound or OverBudget."""
        self._compute(self.tape)

    def _compute(self, entries: Iterable[Real]) -> None:
        values, radii, probes, blur = self.values, self.radii, self._probes, self._blur
        kind = grid = None
        cut = -1  # Where to make the radii tight next.
        with working_precision(128):
            for index, x in enumerate(entries, len(radii)):
                if x.kind is not kind or grid is None:
                    kind, grid = x.kind, self.rules.grid(x.kind)
                    too_loose, matters = loosest_radius(grid), grid.ulp**0.8
                values.append(value := ops.approximate(x.value))
                size = abs(value)
                try:
                    slopes, own = self.rules.step(x, size, grid)
                except Unbounded:
                    slopes, own = self._step_again(x, size, grid)
                carried, probe = 0.0, 0j
                for operand, slope in slopes:
                    carried += abs(slope) * radii[operand]
                    probe += slope * probes[operand]
                if type(x.value) is arb:  # The double stands for a value that is itself unsure.
                    own += float(x.value.rad()) + size * 2.0**-60 + LEAST
                if own or carried:
                    own = own * SLACK + blur * carried + LEAST
                    probe += own * _PHASES[index % 1021]
                radii.append(radius := carried + own)
                probes.append(probe)
                self.slopes.append(slopes)
                self.own.append(own)
                if radius > matters * size and radius > too_loose * abs(probe):
                    is_urgent = radius > LOOSE * too_loose * abs(probe)
                    if is_urgent or cut < index:
                        cut = self._next_cut(
                            index, 0 if is_urgent else (index - self._last_cut) // 4
                        )
                if index == cut:
                    self._tighten_live(index)
                if radius and not size + radii[index] < grid.huge:
                    is_large = not size < grid.huge / 2
                    raise NoBound("floats overflow" if is_large else "the bound grows too wide", x)

    def error(self, x: Real, allowed: float = math.inf) -> float:
        """Bound the error of a result, as tightly as is cheap, or as `allowed` needs."""
        radius = self.radii[x.index]
        is_loose = radius > LOOSE * abs(self._probes[x.index]) and self._budget > 0
        if radius > allowed or is_loose:
            try:
                self._tighten(x.index)
            except OverBudget:
                if radius > allowed:
                    raise
        return self.radii[x.index] * SLACK

    def decides(self, comparison: Comparison) -> bool:
        """Tell whether every run of the model takes the exact run's side."""
        a, b, difference, *_ = comparison
        reach = self.radii[a.index] + self.radii[b.index]
        # Python compares an int with a float as it is, though the float may be that int rounded.
        is_long_int = a.kind.is_whole != b.kind.is_whole and abs(self.values[a.index]) >= 2**53
        if not reach or (self.rules.same(a, b) and not is_long_int):
            return True
        gap = abs(ops.approximate(difference)) / SLACK**2
        if gap > reach:
            return True
        return gap > 0 and gap > self._size(self._form({a.index: 1.0, b.index: -1.0}, -1))

    def sensitivities(self, seeds: Mapping[int, float]) -> Iterator[tuple[int, float]]:
        """Give the derivative of a sum of entries by each earlier one that has an error."""
        self._budget = MAX_BOUND_STEPS
        return self._backwards(seeds, {})

    def _step_again(self, x: Real, size: float, grid: Grid) -> tuple[Slopes, float]:
        for index in {operand.index for operand in x.operands}:
            self._tighten(index)
        try:
            return self.rules.step(x, size, grid)
        except Unbounded as error:
            if x.operation is SQRT and self._signs.is_never_negative(x.operands[0]):
                return self.rules.root_near_zero(x, size, grid)
            raise NoBound(str(error), x) from None

    @cached_property
    def _last_use(self) -> NDArray[np.int64]:
        last = list(range(len(self.tape)))
        for x in self.tape:
            for operand in x.operands:
                last[operand.index] = x.index
            if type(x.operation) is ops.Item:
                last[x.operation.block.index] = x.index
        return np.array(last)

    @cached_property
    def _live_counts(self) -> NDArray[np.float64]:
        """Count, at each entry, the numbers so far that are still to be used."""
        sizes = [*map(size_of, self.tape)]
        return np.cumsum(sizes - np.bincount(self._last_use, sizes)[: len(sizes)])

    def _next_cut(self, index: int, most_ahead: int) -> int:
        """Find a place ahead where few entries are live, such as the end of a loop's step."""
        ahead = self._live_counts[index : index + 1 + most_ahead]
        return index + int(np.argmax(ahead <= ahead.min() + 0.1 * min(ahead.min(), np.ptp(ahead))))

    def _tighten_live(self, index: int) -> None:
        """Tighten the entries that will soon be used, so that later passes end at them."""
        soon, self._last_cut = 2 * index - self._last_cut + 1000, index
        self._budget -= index // 500
        for live in [*np.flatnonzero(self._last_use[:index] > index).tolist(), index]:
            if self._last_use[live] < soon or self.radii[live] > LOOSE * abs(self._probes[live]):
                self._tighten(live)

    def _tighten(self, index: int) -> None:
        if index in self._tight or not (self.radii[index] and self.slopes[index]):
            return
        self._tight.add(index)  # A second form would use its lumped source for something else.
        form = self._form({index: 1.0}, index)
        if not (size := self._size(form)) < math.inf:
            return
        self._forms[index], self._kept = form, self._kept + len(form.sources)
        while self._kept > MOST_KEPT:
            self._kept -= len(self._forms.pop(next(iter(self._forms))).sources)
        self.radii[index] = radius = min(size, self.radii[index])
        probe = self._probes[index]
        self._probes[index] = probe / abs(probe) * radius if 0 < abs(probe) < math.inf else radius

    @staticmethod
    def _size(form: Form) -> float:
        return float(np.abs(form.coefficients).sum()) * SLACK

    @np.errstate(all="ignore")
    def _form(self, seeds: Mapping[int, float], index: int) -> Form:
        """Source 2*i is entry i's own error, and 2*i + 1 what its form lumps together."""
        sources, coefficients, parts, slack = [], [], [], 0.0
        for entry, weight in self._backwards(seeds, self._forms):
            slack += LOST_WEIGHT * (1 + self.radii[entry])
            if entry in self._forms:
                earlier = self._forms[entry]
                parts.append(Form(earlier.sources, weight * earlier.coefficients))
            else:
                sources.append(2 * entry)
                coefficients.append(weight * self.own[entry])
        parts.append(Form(np.array(sources, np.int64), np.array(coefficients)))
        slack += self._blur * sum(map(self._size, parts))
        distinct = []
        for part in parts:
            self._budget -= 50 + len(part.sources) // 30
            distinct.append(part.sources[~self._seen[part.sources]])
            self._seen[part.sources] = True
            self._sums[part.sources] += part.coefficients
        merged = np.concatenate(distinct)
        sums = self._sums[merged]
        self._sums[merged], self._seen[merged] = 0, False
        # A loop that converges forgets its early errors, so its forms need not grow.
        sizes = np.abs(sums)
        small = sizes < NEGLIGIBLE * sizes.mean()
        slack += sizes[small].sum() * SLACK
        return Form(np.append(merged[~small], 2 * index + 1), np.append(sums[~small], slack))

    def _backwards(
        self, seeds: Mapping[int, Any], ends: Container[int]
    ) -> Iterator[tuple[int, Any]]:
        """Give each entry with its weight, which is a double or an array as the seeds are."""
        weights, radii = dict(seeds), self.radii
        waiting = [-index for index in weights]
        heapify(waiting)
        while waiting:
            entry = -heappop(waiting)
            weight = weights.pop(entry)
            yield entry, weight
            if entry in ends:
                continue
            slopes = self.slopes[entry]
            self._budget -= 2 + len(slopes)
            if self._budget < 0:
                raise OverBudget
            for operand, slope in slopes:
                if operand in weights:
                    weights[operand] += weight * slope
                elif radii[operand]:
                    weights[operand] = weight * slope
                    heappush(waiting, -operand)
