"""Array runs of many races at once, for trying mistakes and for solving for pointed cases.

A lane is one run of one case: first all plain runs, then all momentum runs.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from exactref.momentum.forms import Array
from exactref.momentum.race.inputs import NEVER
from exactref.momentum.update_mistakes import UNCHANGED, Batch, Variation, shared_by_mistakes, walk
from exactref.records import Args


class Traces:
    """Both runs, indexed [step, lane], one update further than the exercise asks."""

    def __init__(self, batch: Batch, tol: Array, variation: Variation = UNCHANGED) -> None:
        self.batch, self.tol, self.variation = batch, tol, variation
        (self.p, self.r), self.q = batch.diagonal / 2, batch.cross / 2
        self.by_mistake: dict[str, Array] = {}  # Counts, which its one-run variants share.

    @cached_property
    @np.errstate(all="ignore")
    def path(self) -> Array:
        """Index by [weight, step, lane]."""
        steps = islice(walk(self.variation.prepare(self.batch), self.variation.update), NEVER + 1)
        return np.stack(list(steps), 1)

    @np.errstate(all="ignore")
    def loss(self, x: Array, y: Array) -> Array:
        p, q, r = (entry.astype(x.dtype) for entry in (self.p, self.q, self.r))
        return p * x * x + 2 * q * x * y + r * y * y

    @cached_property
    def longer_losses(self) -> Array:
        return self.loss(*self.path)

    @property
    def losses(self) -> Array:
        return self.longer_losses[:NEVER]

    @cached_property
    def below(self) -> Array:
        return self.losses < self.tol.astype(self.losses.dtype)

    @cached_property
    def counts(self) -> Array:
        return count(self.below)


@shared_by_mistakes
@np.errstate(all="ignore")
def traces_of(cases: Sequence[Args]) -> Traces:
    rows = [(*c["M"][0], c["M"][1][1], *c["start"], c["lr"], c["beta"], c["tol"]) for c in cases]
    columns = np.array(rows * 2, float).reshape(-1, 8).T.copy()
    lr, beta, tol = columns[5:]
    beta[: len(cases)] = 0
    whole = np.array([all(type(w) is int for w in c["start"]) for c in cases] * 2, bool)
    return Traces(Batch(2 * columns[0:3:2], 2 * columns[1], columns[3:5], lr, beta, whole), tol)


def count(below: Array) -> Array:
    """Apply the counting rule along the first axis, with -1 for None."""
    steps = np.arange(1, len(below) + 1, dtype=np.int16)[:, None]
    counts = (steps * ~below).max(0)
    return np.where(counts == len(below), -1, counts)


def first(flags: Array) -> Array:
    """Find the first step that is flagged, or -1."""
    return np.where(flags.any(0), flags.argmax(0), -1)
