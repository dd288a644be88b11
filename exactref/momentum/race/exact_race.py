"""The exact counts and margin of one race: by quick means first, then by exact work."""

from decimal import Decimal

import numpy as np

from exactref.momentum.race.counting import Place, least_gap, public_count, settle
from exactref.momentum.race.filter import enclose_every_step, gap_bounds
from exactref.momentum.race.inputs import Inputs, filter_row, read_inputs, read_row
from exactref.momentum.race.shortcut import quick_counts
from exactref.numbers.reading import Reading
from exactref.numbers.rounding import to_fmpq
from exactref.records import Args


def exact_counts(args: Args, reading: Reading) -> list[int | None]:
    if reading == "written" and (counts := quick_counts(read_row(args))):
        return list(map(public_count, counts))
    return ExactRace(read_inputs(args, reading)).counts()


class ExactRace:
    def __init__(self, inputs: Inputs) -> None:
        twin = _tamest_twin(inputs)
        self._runs, self._tol = twin.runs(), to_fmpq(twin.tol)
        self._low, self._high = enclose_every_step(filter_row(twin))

    def counts(self) -> list[int | None]:
        counts = []
        for run, low, high in zip(self._runs, self._low, self._high, strict=True):
            least = int(np.flatnonzero(low > 1).max(initial=-1)) + 1
            unsure = least + np.flatnonzero(~(high[least:] < 1))
            counts.append(settle(run, self._tol, least, unsure.tolist()))
        return list(map(public_count, counts))

    def margin(self) -> tuple[Decimal, Place] | None:
        if not self._tol:  # A tol under the float range is stored as zero.
            return None
        least, most = gap_bounds(self._low, self._high)
        close = np.argwhere(least <= most.min() * (1 + 1e-15)).tolist()
        return least_gap(self._runs, self._tol, [(run, step) for run, step in close])


def _tamest_twin(inputs: Inputs) -> Inputs:
    """Find a race with the very same loss/tol at each step, that the filter is best at.

    Its M and start have size 1. A start on an eigenvector becomes a race along one axis, so
    that the other mode, however unstable, is out of the bound.
    """
    p, q, r, x, y, lr, beta, tol = inputs
    gx, gy, zero = p * x + q * y, q * x + r * y, 0 * p
    if (loss := x * gx + y * gy) > 0 and gx * y == gy * x:
        one, eigenvalue = zero + 1, loss / (x * x + y * y)
        return Inputs(one, zero, one, one, zero, lr * eigenvalue, beta, tol / loss)
    m, w = max(p, r) or 1, max(abs(x), abs(y)) or 1
    return Inputs(p / m, q / m, r / m, x / w, y / w, lr * m, beta, tol / (m * w * w))
