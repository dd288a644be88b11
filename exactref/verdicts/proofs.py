"""What the tape of an exact run proves about every float run of the function's own formula."""

from enum import Enum, auto
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from exactref.answers import leaves
from exactref.arithmetic.block_bounds import BlockBounds
from exactref.arithmetic.bounds import Bounds, NoBound, OverBudget
from exactref.arithmetic.mixing_bounds import MixingBounds, mixes_often
from exactref.arithmetic.operations import MULTIPLY, SUMS, Output
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import Comparison, Run
from exactref.arithmetic.stops import Line, Site
from exactref.collector import collector_paused
from exactref.limits import MAX_BOUND_STEPS
from exactref.verdicts.exact_runs import ExactRun


class Gap(Enum):
    COMPARISON = auto()  # Rounding may take it either way.
    UNBOUNDED = auto()
    UNMODELLED = auto()  # These last two say nothing against the case.
    BUDGET = auto()


class Obstacle(NamedTuple):
    gap: Gap
    reason: str
    comparison: Comparison | None = None
    entry: Real | None = None  # The step that has no bound.


class Proof:
    """If there is no `obstacle`, every run of the model takes the exact run's branches."""

    @collector_paused()
    def __init__(self, exact: ExactRun, budget: int = 1) -> None:
        self.exact, self.run = exact, exact.run
        self.results = [x for x in leaves(exact.result) if type(x) is Real and x.is_finite]
        self.unmodelled = self.run.unmodelled + _unbounded_outputs(self.run, self.results)
        self.is_loose = False  # Whether the budget ran out before a result's bound was tight.
        self.bounds = _bounds_for(self.run)(self.run, self.results, MAX_BOUND_STEPS * budget)
        try:
            self.obstacle = self._obstacle()
        except OverBudget:
            self.obstacle = _OVER_BUDGET
        except NoBound as error:
            why, entry = error.args
            reason = f"There is no error bound, since {why} at {Line(*entry.site)}."
            self.obstacle = Obstacle(Gap.UNBOUNDED, reason, entry=entry)

    def _obstacle(self) -> Obstacle | None:
        for site, what in self.unmodelled:
            return Obstacle(Gap.UNMODELLED, f"No error bound covers {what}, at {Line(*site)}.")
        try:
            self.bounds.compute()
        except NoBound as error:
            # An earlier branch that rounding may change is the truer cause.
            if found := self._open_comparison(before=error.args[1].index):
                return found
            raise
        return self._open_comparison(before=len(self.run.tape))

    def _open_comparison(self, before: int) -> Obstacle | None:
        for each in self.run.comparisons:
            if max(each.a.index, each.b.index) < before and not self.bounds.decides(each):
                reason = f"The error bound does not decide the comparison at {Line(*each.site)}."
                return Obstacle(Gap.COMPARISON, reason, each)
        return None

    def error(self, x: Real, allowed: float) -> float:
        """Bound a result's error. Past the budget the bound stands, but may be loose."""
        try:
            return self.bounds.error(x, allowed)
        except OverBudget:
            self.is_loose = True
            return self.bounds.error(x)

    @cached_property
    def merged(self) -> set[int]:
        """Number the partial sums and fused products in turn, as a float run counts them."""
        steps = (x.index for x in self.run.tape if x.operation in SUMS or x.operation is MULTIPLY)
        merged = self.bounds.grouping.partial | self.bounds.grouping.fused
        return {turn for turn, index in enumerate(steps) if index in merged}


def _bounds_for(run: Run) -> type[Bounds]:
    if not run.has_blocks:
        return Bounds
    return MixingBounds if mixes_often(run.tape) else BlockBounds


def _unbounded_outputs(run: Run, results: list[Real]) -> list[tuple[Site, str]]:
    """Find what is used of routines with no bound. A function may want only the eigenvalues."""
    outputs = {
        x.index: (x.site, x.operation.name)
        for x in run.tape
        if type(x.operation) is Output and x.operation.routine.reach is None
    }
    if not outputs:
        return []
    used = chain(results, *(x.operands for x in run.tape), *(each[:2] for each in run.comparisons))
    return [outputs[index] for index in sorted(outputs.keys() & {x.index for x in used})]


OVER_BUDGET = "The error bound would take too long to make tight. Allow more with --budget."
_OVER_BUDGET = Obstacle(Gap.BUDGET, OVER_BUDGET)
