"""What `explain` needs to know about the runs of either built-in exercise."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from flint import arb, fmpq

from exactref.momentum.trajectory import Block, Trajectory
from exactref.numbers.rounding import Precision
from exactref.records import CaseResult


class Sample(NamedTuple):
    step: int
    loss: arb  # Encloses the exact loss.
    # Every faithful float loss lies between these two points, unless it overflows. For an
    # exercise that returns weights, it is the exact loss of the float weights.
    low: arb
    high: arb
    float_loss: float | None  # Of one real float run; None if that would take too long.


class Run(NamedTuple):
    name: str
    exact: Callable[[], Trajectory]
    loss: Callable[[int], arb]  # At one step: quicker than a sample.
    sample: Callable[[Sequence[int]], list[Sample]]  # At rising steps.


class FloatRun(NamedTuple):
    """The real float run that the samples hold."""

    variant: str
    precision: Precision
    is_witness: bool

    @classmethod
    def chosen(
        cls, result: CaseResult, variants: Sequence[str], precision: Precision
    ) -> "FloatRun":
        """Take the witness if it is one of the variants, or else the first."""
        if result.fragility and result.fragility.witness in variants:
            return cls(result.fragility.witness, precision, True)
        return cls(variants[0], precision, False)

    @property
    def label(self) -> str:
        return f"the {self.precision} witness" if self.is_witness else f"one {self.precision} run"


class Runs(NamedTuple):
    plain: Run
    momentum: Run
    blocks: Sequence[Block]  # Of the momentum run. Those of a descent are sorted by curvature.
    places: Sequence[int]  # The index of each block among the weights.
    steps: int
    tol: fmpq | None  # Only a race has one.
    float_run: FloatRun

    @property
    def drawn(self) -> dict[int, Block]:
        """Give the flattest and the steepest blocks that move, by their places."""
        ranks = range(len(self.blocks))
        ends = {next(filter(self._moves, way), 0) for way in (ranks, reversed(ranks))}
        two = list(dict.fromkeys([*ends, *ranks[:2]]))[:2]
        return dict(sorted((self.places[rank], self.blocks[rank]) for rank in two))

    def _moves(self, rank: int) -> bool:
        return not self.blocks[rank].at_rest
