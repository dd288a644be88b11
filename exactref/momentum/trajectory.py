"""One optimizer's run, at any step, in exact rationals or in balls that enclose them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from flint import acb, arb, arb_mat, fmpq, fmpq_mat

from exactref.errors import BudgetError
from exactref.limits import MAX_BALL_BITS, MAX_EXACT_BITS, MAX_STEPS
from exactref.numbers.reading import read_whole
from exactref.numbers.rounding import to_fraction, working_precision

Enclosure: TypeAlias = arb | fmpq  # A comparison is true only if it is certain.


class Block(NamedTuple):
    """One weight, or two that are coupled, under v <- beta*v - lr*H*w, then w <- w + v."""

    hessian: tuple[tuple[fmpq, ...], ...]
    start: tuple[fmpq, ...]
    lr: fmpq
    beta: fmpq

    @property
    def at_rest(self) -> bool:
        return not any(self.start)

    def step_matrix(self) -> fmpq_mat:
        """Map (w, v) to the next (w, v)."""
        push, b = -self.lr, self.beta
        if len(self.start) == 1:
            a = push * self.hessian[0][0]
            return fmpq_mat(2, 2, [a + 1, b, a, b])
        (p, q), (_, r) = ([push * h for h in row] for row in self.hessian)
        return fmpq_mat([[p + 1, q, b, 0], [q, r + 1, 0, b], [p, q, b, 0], [q, r, 0, b]])

    def exact_bits(self, step: int) -> int:
        """Estimate the length of an exact weight."""
        if self.at_rest:
            return 0
        whole, denominator = self.step_matrix().numer_denom()
        per_step = int(max(map(abs, [denominator, *whole.entries()])) - 1).bit_length()
        return per_step * step + max(int(w.height_bits()) for w in self.start)

    def weights(self, steps: Sequence[int], *, exact: bool) -> Iterator[list[Enclosure]]:
        """Yield the weights at each of the rising `steps`; as balls, at the working precision."""
        if exact and steps and (bits := self.exact_bits(steps[-1])) > MAX_EXACT_BITS:
            raise BudgetError(
                f"an exact weight at step {steps[-1]:,} has about {bits:,} bits, "
                f"over the limit of {MAX_EXACT_BITS:,}. Use fewer steps or shorter numbers."
            )
        size, moving = len(self.start), not self.at_rest
        matrix, state = self.step_matrix(), fmpq_mat(2 * size, 1, [*self.start, *[0] * size])
        if not exact:
            matrix, state = arb_mat(matrix), arb_mat(state)
        reached = 0
        for step in steps:
            if step > reached and moving:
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


class BallMode:
    """Encloses z_t, where z_{t+1} = 2*mean*z_t - beta*z_{t-1}, from a start of 1 at rest.

    This closed form is much quicker than powers of the step matrix.
    With the roots mean ± gap, z_t = a*r1**t + (1 - a)*r2**t, where a = (1 + tilt)/2. If the
    roots cannot be told apart, `tilt` is not finite, and so neither is any result.
    """

    __slots__ = ("gap", "mean", "oscillates", "tilt")

    def __init__(self, mean: arb, beta: arb) -> None:
        discriminant = mean * mean - beta
        self.mean, self.oscillates = mean, discriminant < 0
        self.gap = abs(discriminant).sqrt()
        self.tilt = (mean - beta) / self.gap

    def at(self, step: int) -> arb:
        if self.oscillates:
            power = acb(self.mean, self.gap) ** step
            return power.real + self.tilt * power.imag
        first, second = (self.mean + self.gap) ** step, (self.mean - self.gap) ** step
        return (first + second + self.tilt * (first - second)) / 2

    def envelope(self) -> list[tuple[arb, arb]]:
        """List pairs (size, rate) such that |z_t| is at most the sum of size*rate**t."""
        if self.oscillates:
            return [(abs(acb(1, self.tilt)), abs(acb(self.mean, self.gap)))]
        return [(abs(1 + s * self.tilt) / 2, abs(self.mean + s * self.gap)) for s in (1, -1)]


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
