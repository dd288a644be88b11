"""The exact counts and margin of one race: the filter decides what it can, exact work the rest."""

from decimal import Decimal

import numpy as np

from exactref.momentum.race import decisions
from exactref.momentum.race.exact import NEVER, Place, least_gap, public_count, settle
from exactref.momentum.race.filter import enclose
from exactref.momentum.race.inputs import Inputs, filter_row, read_inputs, read_row
from exactref.numbers.reading import Reading
from exactref.numbers.rounding import FLOAT64, to_fmpq
from exactref.records import Args


def exact_counts(args: Args, reading: Reading) -> list[int | None]:
    if reading == "written":
        (least,), (most,) = decisions.exact_spans(enclose([read_row(args)], FLOAT64))
        if (counts := least.tolist()) == most.tolist():
            return list(map(public_count, counts))
    return ExactRace(read_inputs(args, reading)).counts()


class ExactRace:
    def __init__(self, inputs: Inputs) -> None:
        twin = _tamest_twin(inputs)
        self._runs, self._tol = twin.runs(), to_fmpq(twin.tol)
        self._found = enclose([filter_row(twin)], FLOAT64)
        self._usable = bool(self._found.usable[0])

    def counts(self) -> list[int | None]:
        (least,), _ = decisions.exact_spans(self._found)
        counts = []
        for run, first, high in zip(self._runs, least.tolist(), self._found.high[0], strict=True):
            unsure = np.flatnonzero(high[::-1] >= 1).tolist() if self._usable else range(NEVER)
            counts.append(settle(run, self._tol, first, [t for t in unsure if t >= first]))
        return list(map(public_count, counts))

    def margin(self) -> tuple[Decimal, Place] | None:
        if not self._tol:  # A tol under the float range is stored as zero.
            return None
        return least_gap(self._runs, self._tol, decisions.closest_places(self._found))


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
