"""One optimizer's run, at any step, in exact rationals or in balls that enclose them."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from exactref.errors import BudgetError
from exactref.limits import MAX_BALL_BITS, MAX_EXACT_BITS, MAX_STEPS
from exactref.numbers.reading import read_whole
from exactref.numbers.rounding import to_fmpq, to_fraction, working_precision

Enclosure = Any  # An arb ball, or the fmpq itself. A comparison is true only if it is certain.


class Block:
    """One weight, or two that are coupled, under v <- beta*v - lr*H*w, then w <- w + v."""

    def __init__(
        self,
        hessian: Sequence[Sequence[Fraction]],
        start: Sequence[Fraction],
        lr: Fraction,
        beta: Fraction,
    ) -> None:
        self.hessian = [[to_fmpq(h) for h in row] for row in hessian]
        self.start = [to_fmpq(w) for w in start]
        self.lr = to_fmpq(lr)
        self.beta = to_fmpq(beta)

    @property
    def at_rest(self) -> bool:
        return not any(self.start)

    @cached_property
    def step_matrix(self) -> fmpq_mat:
        """Map (w, v) to the next (w, v)."""
        size = len(self.start)
        velocity_rows = [
            [-self.lr * h for h in row] + [self.beta * (i == j) for j in range(size)]
            for i, row in enumerate(self.hessian)
        ]
        weight_rows = [
            [entry + 1 if i == j else entry for j, entry in enumerate(row)]
            for i, row in enumerate(velocity_rows)
        ]
        return fmpq_mat(weight_rows + velocity_rows)

    @cached_property
    def _bits_per_step(self) -> int:
        whole, denominator = self.step_matrix.numer_denom()
        return int(max(abs(entry) for entry in [denominator, *whole.entries()]) - 1).bit_length()

    def exact_bits(self, step: int) -> int:
        """Estimate the length of an exact weight."""
        return 0 if self.at_rest else self._bits_per_step * step

    def weights(self, steps: Sequence[int], *, exact: bool) -> Iterator[list[Enclosure]]:
        """Yield the weights at each of the rising `steps`; as balls, at the working precision."""
        if exact and steps and self.exact_bits(steps[-1]) > MAX_EXACT_BITS:
            raise BudgetError(
                f"an exact weight at step {steps[-1]:,} has about {self.exact_bits(steps[-1]):,} "
                f"bits, over the limit of {MAX_EXACT_BITS:,}. Use fewer steps or shorter numbers."
            )
        size = len(self.start)
        matrix, state = self.step_matrix, fmpq_mat(2 * size, 1, self.start + [0] * size)
        if not exact:
            matrix, state = arb_mat(matrix), arb_mat(state)
        reached = 0
        for step in steps:
            if step > reached and not self.at_rest:
                state = (matrix if step == reached + 1 else matrix ** (step - reached)) * state
            reached = step
            yield state.entries()[:size]

    def loss(self, weights: Sequence[Enclosure]) -> Enclosure:
        if len(weights) == 1:
            return weights[0] * weights[0] * self.hessian[0][0] / 2
        (p, q), (_, r) = self.hessian
        x, y = weights
        return (x * x * p + y * y * r) / 2 + x * y * q

    def eigenvalues(self) -> list[arb]:
        """Enclose the eigenvalues of H, the largest first."""
        if len(self.start) == 1:
            return [arb(self.hessian[0][0])]
        (p, q), (_, r) = self.hessian
        largest = arb((p + r) / 2) + arb((p - r) ** 2 / 4 + q * q).sqrt()
        return [largest, arb(p * r - q * q) / largest]


class Trajectory:
    """The exact weights and loss of one run, after any number of updates.

    >>> from exactref import descent_trajectory
    >>> descent_trajectory([1.0], [1.0], 0.1, 0.9).weights(2)
    [Fraction(18, 25)]
    """

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = blocks

    def weights(self, step: int, *, as_sympy: bool = False) -> list[Any]:
        """Give the weights after `step` updates, each a Fraction or a sympy Rational."""
        steps = [read_whole(step, "step", MAX_STEPS)]
        return [
            _public(weight, as_sympy)
            for block in self.blocks
            for weight in next(block.weights(steps, exact=True))
        ]

    def loss(self, step: int, *, as_sympy: bool = False) -> Any:
        """Give the loss after `step` updates, as a Fraction or a sympy Rational."""
        return _public(self._losses([read_whole(step, "step", MAX_STEPS)], True)[0], as_sympy)

    def enclose_losses(self, steps: Sequence[int], bits: int) -> list[Enclosure]:
        """Enclose the loss at each of the rising `steps`. With enough `bits` it is exact."""
        with working_precision(min(bits, MAX_BALL_BITS)):
            return self._losses(steps, bool(steps) and goes_exact(self.blocks, steps[-1], bits))

    def _losses(self, steps: Sequence[int], exact: bool) -> list[Enclosure]:
        totals = [fmpq(0)] * len(steps)
        for block in self.blocks:
            losses = map(block.loss, block.weights(steps, exact=exact))
            totals = [total + loss for total, loss in zip(totals, losses, strict=True)]
        return totals


def goes_exact(blocks: Sequence[Block], step: int, bits: int) -> bool:
    """Tell whether balls of so many bits have stopped being the cheaper way."""
    return bits > MAX_BALL_BITS or all(block.exact_bits(step) <= bits for block in blocks)


def _public(value: fmpq, as_sympy: bool) -> Any:
    if not as_sympy:
        return to_fraction(value)
    import sympy

    return sympy.Rational(int(value.p), int(value.q))
