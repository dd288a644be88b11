"""The float filter: the proved counts and the margins of many races at once.

Most stretches of a run lie far from tol, so only the few others are enclosed step by step.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from exactref.momentum.intervals import Floats
from exactref.momentum.race.enclosures import (
    SIDE,
    STRETCH_ENDS,
    Indices,
    enclose_steps,
    enclose_stretches,
)
from exactref.momentum.race.inputs import NEVER, Row, Span
from exactref.momentum.race.model import TRUSTED, Flags, Model, model_of
from exactref.momentum.race.sharpening import sharper_span
from exactref.numbers.rounding import FLOAT64, Format

OUTWARD = 1 + 1e-15  # Covers the rounding of a gap.
_WITHIN = np.arange(1, SIDE + 1, dtype=np.int16)[:, None]


class Filtered(NamedTuple):
    usable: Flags  # By case. The others get the widest bounds.
    least: Indices  # By [case, run]: the least count of any faithful implementation.
    most: Indices
    margin_low: Floats  # By case.
    margin_high: Floats
    margin_place: Indices  # As run*NEVER + step.
    has_rivals: Flags  # Whether another place may be as close to tol.

    @property
    def proved(self) -> Flags:
        return np.asarray((self.least == self.most).all(-1))

    def spans(self, case: int) -> list[Span]:
        return list(zip(self.least[case].tolist(), self.most[case].tolist(), strict=True))


@np.errstate(all="ignore")
def filter_races(rows: Sequence[Row] | Floats, form: Format, *, margins: bool = True) -> Filtered:
    """Without `margins`, the bounds on them are true but may be wide."""
    model = model_of(rows, form)
    found, usable = _Search(model), model.usable
    # Start with the stretches that may reach tol, or else with the one that may come closest.
    found.refine(np.where(usable, np.maximum(_by_case(found.gap_low).min(0), 0), np.nan))
    if margins:
        found.refine(np.where(usable, _by_case(found.gap_high).min(0), np.nan))

    least, most = (np.minimum(each.max(0), NEVER) for each in (found.least, found.most))
    if form != FLOAT64:  # In float64 the filter's own rounding is most of the bound.
        for i in np.flatnonzero((least < most) & np.tile(usable, 2)).tolist():
            least[i], most[i] = sharper_span(model, i, form, int(least[i]), int(most[i]))
    closest, cases = _by_case(found.gap_high).argmin(0), np.arange(len(rows))
    margin_high = _by_case(found.gap_high)[closest, cases] * OUTWARD
    as_close = _by_case(found.gap_places) * ~(_by_case(found.gap_low) > margin_high)
    return Filtered(
        usable,
        np.where(usable, least.reshape(2, -1), 0).T,
        np.where(usable, most.reshape(2, -1), NEVER).T,
        np.where(usable, _by_case(found.gap_low).min(0) / OUTWARD, 0),
        margin_high,
        closest % 2 * NEVER + _by_case(found.gap_step)[closest, cases],
        ~usable | (as_close.sum(0) != 1),
    )


@np.errstate(all="ignore")
def enclose_every_step(row: Row) -> tuple[Floats, Floats]:
    """Bound the exact loss/tol of one race from both sides, by [run, step]."""
    model = model_of([row], FLOAT64)
    if not model.usable[0]:
        return np.zeros((2, NEVER)), np.full((2, NEVER), np.inf)
    lane, stretch = np.divmod(np.arange(2 * SIDE), SIDE)
    low, high = (end.T.reshape(2, -1)[:, :NEVER] for end in enclose_steps(model, stretch, lane))
    return low, high


def gap_bounds(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Bound |loss/tol - 1| from both sides."""
    most = np.where(high < TRUSTED, np.maximum(high - 1, 1 - low), np.inf)
    return _least_gap(low, high), most


class _Search:
    """What each stretch says of the count and of the margin, by [stretch, lane]."""

    def __init__(self, model: Model) -> None:
        self._model = model
        low, high, self._aligned = enclose_stretches(model)
        ends, every = STRETCH_ENDS.astype(np.int16), np.arange(len(model.theta))
        self.least = ends * self._not_below(low, high, np.arange(SIDE)[:, None], every)
        self.most = ends * ~(high < 1)
        self.gap_low, self.gap_high = _least_gap(low, high), np.full(low.shape, np.inf)
        self.gap_step = np.full(low.shape, -1, np.int16)
        self.gap_places = np.full(low.shape, SIDE, np.int8)  # Steps that may be its closest.

    def refine(self, reach: Floats) -> None:
        """Go step by step through the stretches that may come within each case's `reach` of tol."""
        wanted = (_by_case(self.gap_low) <= reach).reshape(SIDE, -1) & (self.gap_step < 0)
        at = stretch, lane = np.divmod(np.flatnonzero(wanted), wanted.shape[1])
        if not len(lane):
            return
        low, high = enclose_steps(self._model, stretch, lane)
        counts = (SIDE * stretch).astype(np.int16) + _WITHIN
        counts[counts > NEVER] = 0
        self.least[at] = (counts * self._not_below(low, high, stretch, lane)).max(0)
        self.most[at] = (counts * ~(high < 1)).max(0)
        gaps = np.where(counts, _least_gap(low, high), np.inf)
        nearest = gaps.argmin(0)
        there = nearest, np.arange(len(lane))
        self.gap_low[at], self.gap_high[at] = gap_bounds(low[there], high[there])
        self.gap_step[at] = SIDE * stretch + nearest
        self.gap_places[at] = SIDE - (gaps > self.gap_high[at] * OUTWARD).sum(0, np.int8)

    def _not_below(self, low: Floats, high: Floats, stretch: Indices, lane: Indices) -> Flags:
        # A loss that can overflow to -inf may be taken for below, however large it is.
        aligned = (stretch == SIDE - 1) & self._aligned[lane]
        return np.asarray((low > 1) & (aligned | (high <= self._model.ceiling[lane])))


def _least_gap(low: Floats, high: Floats) -> Floats:
    return np.maximum(low - 1, 1 - high)


def _by_case(table: np.ndarray) -> np.ndarray:
    """View a table by [2*stretch + run, case]."""
    return table.reshape(2 * SIDE, -1)
