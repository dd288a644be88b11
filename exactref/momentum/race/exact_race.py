"""The exact counts and margin of one race, for the steps that the float filter leaves open.

They go to balls of rising precision, and then to rationals.
"""

from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

import numpy as np
from flint import arb, fmpq

from exactref.limits import MAX_BALL_BITS
from exactref.momentum.intervals import Floats
from exactref.momentum.race.filter import OUTWARD, enclose_every_step, gap_bounds
from exactref.momentum.race.inputs import Inputs, Span, public_count
from exactref.momentum.race.shortcut import quick_counts
from exactref.momentum.trajectory import Enclosure
from exactref.numbers.rounding import working_precision
from exactref.numbers.text import significant

FIRST_BITS = 192
FEW_STEPS = 8  # So many open steps are settled in balls more quickly than filtered again.
Place = tuple[int, int]  # A run and a step.


class ExactRace:
    def __init__(self, inputs: Inputs) -> None:
        self._twin = _tamest_twin(inputs)
        self._runs, self._tol = self._twin.runs(), self._twin.tol
        # The count, the margin and the cause of a tie all ask for the same loss.
        self._known_gaps: dict[tuple[int, ...], list[Enclosure]] = {}

    def counts(self, spans: Sequence[Span] = ()) -> list[int | None]:
        """Give both counts. Proved `spans` of them can spare a run of the filter."""
        if spans and sum(most - least for least, most in spans) <= FEW_STEPS:
            known = [(least, list(range(least, most))) for least, most in spans]
        elif counts := quick_counts(self._twin.filter_row()):
            return list(map(public_count, counts))
        else:
            known = list(map(_open_steps, *self._filtered))
        return [public_count(self._settle(run, *each)) for run, each in enumerate(known)]

    def margin(self, place: Place | None = None) -> tuple[Decimal, Place] | None:
        """Give the least |loss - tol|/tol to three digits, and its `place` if that is unknown."""
        if not self._tol:  # A tol under the float range is stored as zero.
            return None
        if place:
            return self.relative_gap(*place), place
        least, most = gap_bounds(*self._filtered)
        close = np.argwhere(least <= most.min() * OUTWARD).tolist()
        places, found, bits = [(run, step) for run, step in close], [], FIRST_BITS
        while True:
            ends = self._distances(places, bits)
            ceiling = min(high for _, high in ends.values())
            first, *places = [place for place in places if not ends[place][0] > ceiling]
            found.append((self.relative_gap(*first), first))
            best = min(found)
            if not places or self._digits(min(ends[place][0] for place in places)) >= best[0]:
                return best
            bits *= 2

    def is_below(self, run: int, step: int) -> bool:
        bits = FIRST_BITS
        while True:
            (gap,) = self._gaps(run, [step], bits)
            if gap < 0 or gap >= 0:
                return bool(gap < 0)
            bits *= 4

    def relative_gap(self, run: int, step: int) -> Decimal:
        """Give |loss - tol|/tol at one step, correctly rounded to three digits."""
        bits = FIRST_BITS
        while True:
            low, high = map(self._digits, self._distances([(run, step)], bits)[run, step])
            if low == high:
                return low
            bits *= 4

    @cached_property
    def _filtered(self) -> tuple[Floats, Floats]:
        return enclose_every_step(self._twin.filter_row())

    def _settle(self, run: int, least: int, open_steps: list[int]) -> int:
        """Find a count, given that it is at least `least` and that other later steps are below."""
        bits = FIRST_BITS
        while open_steps:
            # The last open step is often a tie, which no ball decides, and it may end the search.
            *open_steps, last = open_steps
            if not self.is_below(run, last):
                return last + 1
            gaps = dict(zip(open_steps, self._gaps(run, open_steps, bits), strict=True))
            least = max((step + 1 for step, gap in gaps.items() if gap >= 0), default=least)
            open_steps = [step for step, gap in gaps.items() if step >= least and not gap < 0]
            bits *= 2
        return least

    def _gaps(self, run: int, steps: Sequence[int], bits: int) -> list[Enclosure]:
        """Enclose loss - tol at each of the rising `steps`."""
        bits += 2 * len(steps)  # A ball loses up to about two bits at each product.
        if steps and (run, bits, *steps) not in self._known_gaps:
            with working_precision(min(bits, MAX_BALL_BITS)):
                losses = self._runs[run].enclose_losses(steps, bits)
                self._known_gaps[run, bits, *steps] = [loss - self._tol for loss in losses]
        return self._known_gaps.get((run, bits, *steps), [])

    def _distances(self, places: list[Place], bits: int) -> dict[Place, tuple[arb, arb]]:
        """Bound |loss - tol| from both sides."""
        ends = {}
        for run in (0, 1):
            steps = [step for which, step in places if which == run]
            with working_precision(min(bits, MAX_BALL_BITS)):
                for step, gap in zip(steps, self._gaps(run, steps, bits), strict=True):
                    ends[run, step] = _size_range(gap)
        return ends

    def _digits(self, distance: Enclosure) -> Decimal:
        exact = distance.fmpq() if isinstance(distance, arb) else distance
        return significant(exact / self._tol, 3)


def _size_range(gap: Enclosure) -> tuple[Enclosure, Enclosure]:
    return (gap.abs_lower(), gap.abs_upper()) if isinstance(gap, arb) else (abs(gap), abs(gap))


def _open_steps(low: Floats, high: Floats) -> tuple[int, list[int]]:
    """From bounds on a run's loss/tol, give its least count and the later steps left open."""
    least = int(np.flatnonzero(low > 1).max(initial=-1)) + 1
    return least, (least + np.flatnonzero(~(high[least:] < 1))).tolist()


def _tamest_twin(inputs: Inputs) -> Inputs:
    """Find a race with the very same loss/tol at each step, that the filter is best at.

    Its M and start have size 1. A start on an eigenvector becomes a race along one axis, so
    that the other mode, however unstable, is out of the bound.
    """
    p, q, r, x, y, lr, beta, tol = inputs
    gx, gy = p * x + q * y, q * x + r * y
    if (loss := x * gx + y * gy) > 0 and gx * y == gy * x:
        zero, one, eigenvalue = fmpq(0), fmpq(1), loss / (x * x + y * y)
        return Inputs(one, zero, one, one, zero, lr * eigenvalue, beta, tol / loss)
    m, w = max(p, r) or 1, max(abs(x), abs(y)) or 1
    return Inputs(p / m, q / m, r / m, x / w, y / w, lr * m, beta, tol / (m * w * w))
