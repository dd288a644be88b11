"""Reading counts, proved spans and margins off the filter's enclosures, many cases at once."""

from typing import Any

import numpy as np

from exactref.momentum.race.exact import NEVER, Place
from exactref.momentum.race.filter import TRUSTED, Enclosures
from exactref.momentum.race.reference import UPDATES

Array = Any


def exact_spans(found: Enclosures) -> tuple[Array, Array]:
    """Bound the exact count of each run from below and from above."""
    known = found.usable[:, None]
    return _after_last(found.low > 1) * known, np.where(known, _after_last(found.high >= 1), NEVER)


def faithful_least(found: Enclosures, least: Array) -> Array:
    """Keep each lower end whose deciding float loss cannot overflow to -inf."""
    deciding = np.minimum(NEVER - least, UPDATES)[..., None]
    tame = np.take_along_axis(found.high, deciding, -1)[..., 0] < found.ceiling[:, None]
    return least * (tame | found.aligned & (least == NEVER))


@np.errstate(all="ignore")
def margin_bounds(found: Enclosures) -> tuple[Array, Array, Array]:
    """Bound each case's margin from both sides, and give its place as run*NEVER + step."""
    cases = np.arange(len(found.low))
    gaps = _gaps(found.low, found.high)
    run = gaps.min(-1).argmin(-1)
    index = UPDATES - gaps[cases, run, ::-1].argmin(-1)
    low, high = found.low[cases, run, index], found.high[cases, run, index]
    least = gaps[cases, run, index]
    most = np.where(found.usable & (high < TRUSTED), np.maximum(high - 1, 1 - low), np.inf)
    return least * (1 - 1e-15), most * (1 + 1e-15), run * NEVER + UPDATES - index


def closest_places(found: Enclosures) -> list[Place]:
    """List the places of the first case that may be the closest to tol."""
    most = margin_bounds(found)[1][0]
    if not most < np.inf:
        return [(run, step) for run in (0, 1) for step in range(NEVER)]
    near = _gaps(found.low[0], found.high[0])[:, ::-1] <= most
    return [(run, step) for run, step in np.argwhere(near).tolist()]


def _gaps(low: Array, high: Array) -> Array:
    gaps = low - 1
    return np.maximum(gaps, 1 - high, out=gaps)


def _after_last(flags: Array) -> Array:
    return (NEVER - flags.argmax(-1)) * flags.any(-1)
