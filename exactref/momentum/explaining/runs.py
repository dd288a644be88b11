"""What `explain` needs to know about the runs of either built-in exercise."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from flint import arb, fmpq

from exactref.momentum.trajectory import Block, Enclosure, Trajectory
from exactref.numbers.rounding import FORMATS, Precision, nearest_float
from exactref.records import CaseResult

DIGITS = 20  # Of an exact loss: a few more than a double has, so that its rounding shows.


class Run(NamedTuple):
    """Steps are given in rising order."""

    name: str
    exact: Callable[[], Trajectory]
    quick_losses: Callable[[Sequence[int]], list[Enclosure]]  # Their balls may be wide.
    # Every faithful float loss of a step lies between two points, unless it overflows. For an
    # exercise that returns weights, that is the exact loss of the float weights.
    band: Callable[[int], tuple[arb, arb]]
    # Of one real float run; None if that would take too long.
    float_losses: Callable[[Sequence[int]], Sequence[float | None]]

    def losses(self, steps: Sequence[int], tol: fmpq | None = None) -> list[Enclosure]:
        """Enclose each loss to well over DIGITS digits and clear of `tol`, or give it exactly."""

        def is_sharp(loss: Enclosure) -> bool:
            if isinstance(loss, fmpq):
                return True
            is_clear = tol is None or loss < tol or loss > tol
            return bool(is_clear and loss.rel_accuracy_bits() > 5 * DIGITS)

        known, bits = dict(zip(steps, self.quick_losses(steps), strict=True)), 512
        while vague := [step for step in steps if not is_sharp(known[step])]:
            known |= zip(vague, self.exact().enclose_losses(vague, bits), strict=True)
            bits *= 4
        return list(known.values())


class FloatRun(NamedTuple):
    """The real float run that is shown beside the exact one."""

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
    both: Sequence[Run]  # Plain, then momentum.
    blocks: Sequence[Block]  # Of the momentum run. Those of a descent are sorted by curvature.
    places: Sequence[int]  # The index of each block among the weights.
    steps: int
    tol: fmpq | None  # Only a race has one. One under the float range is stored as 0.
    float_run: FloatRun

    @property
    def is_race(self) -> bool:
        return self.tol is not None

    @property
    def drawn(self) -> dict[int, Block]:
        """Give the flattest and the steepest blocks that move, by their places."""
        ranks = range(len(self.blocks))
        ends = {next(filter(self._moves, way), 0) for way in (ranks, reversed(ranks))}
        two = list(dict.fromkeys([*ends, *ranks[:2]]))[:2]
        return dict(sorted((self.places[rank], self.blocks[rank]) for rank in two))

    def floats_below(self, run: int) -> list[bool]:
        """Compare each of a race's float losses with tol, as its float run does."""
        tol = FORMATS[self.float_run.precision].round(nearest_float(self.tol))
        losses = self.both[run].float_losses(range(self.steps + 1))
        return [loss is not None and loss < tol for loss in losses]

    def _moves(self, rank: int) -> bool:
        return not self.blocks[rank].at_rest
