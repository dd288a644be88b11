"""How far any faithful float run can drift from the exact one. docs/proof.md has the proof.

The formulas take Arb balls, intervals or plain arrays. The first two account for their own
rounding; the race's filter does so for the last. Every quantity is an upper bound.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Generic, NamedTuple, TypeVar

from flint import arb, fmpq

from exactref.momentum.intervals import Floats, Intervals
from exactref.momentum.trajectory import Block
from exactref.numbers.rounding import Format

K = 12  # Roundings that one monomial may pass through, those of its inputs included.

Enclosing = TypeVar("Enclosing", Intervals, arb)
Real = TypeVar("Real", Intervals, Floats, arb)


def delta(form: Format) -> float:
    """Bound the relative error of K roundings."""
    return K * form.unit / (1 - K * form.unit)


def gamma(form: Format) -> float:
    """The same, with room for the errors that return through the velocity."""
    return (K + (1 if form.bits > 10 else 2)) * form.unit


class Modes(NamedTuple, Generic[Real]):
    """The linear recurrence of one block: |g_n| <= C*rho**n, and |h_t| <= B*rho**t.

    g is its response to one push, and h its run from a start of 1.
    """

    rho: Real
    C: Real
    B: Real


def mode_constants(
    rho: Real,
    smaller: Real,
    half_gap: Real,
    from_one: Real,
    steps: int,
    larger_of: Callable[[Real, Real], Real],
) -> Modes[Real]:
    """Bound one mode with roots r1, r2, where rho >= |r1| >= |r2| (Lemma 1).

    `smaller` is |r2|, `half_gap` is |r1 - r2|/2, and `from_one` is at least |1 - r1|.
    """
    C = rho / larger_of(rho / (steps + 1), larger_of(half_gap, rho - smaller))
    return Modes(rho, C, 1 + smaller * from_one * C / rho)


@dataclass(frozen=True)
class Rounding(Generic[Real]):
    """What rounding can add to one block in one update (Lemma 2).

    If E bounds the size of the float weights, the push is at most epsilon*E + nu.
    """

    sigma: Real  # E may shrink by no more than this factor a step.
    epsilon: Real
    nu: Real
    gamma: float
    eta: Real  # The absolute error that underflow can add to a sum of monomials.
    norm: Real  # Of H.
    phi: Real  # Any product of coefficients.
    steps: int

    def start_error(self, size: Real) -> Real:
        return self.gamma * size + self.eta

    def update_peak(self, E: Real) -> Real:
        """Bound every intermediate value of an update, if E has bounded the weights so far."""
        return 8 * self.phi * (1 + 4 * self.steps * E)

    def loss_peak(self, size: Real) -> Real:
        return 8 * (2 + self.norm) * (1 + size * size)

    def loss_error(self) -> tuple[Real, Real]:
        """Give (a, b) such that computing the loss of weights w errs by at most a*|w|**2 + b."""
        underflow = self.eta * (2 + self.norm)
        return self.gamma * self.norm / 2 + underflow, underflow


def step_rounding(
    form: Format, tiny: Real, norm: Real, lr: Real, root_beta: Real, steps: int
) -> Rounding[Real]:
    """Bound one update's rounding. `tiny` is at least the smallest subnormal of `form`."""
    steps = max(steps, 1)
    sigma = root_beta + gamma(form)
    eta = 8 * K * tiny
    phi = (1 + lr) * (2 + norm)
    carried = 1 + 2 * sigma  # An error made in the last update returns through the velocity.
    underflow = eta * phi
    relative = gamma(form) * (carried + lr * norm) + underflow * (4 * steps) / sigma
    return Rounding(
        sigma, carried * relative, carried * underflow, gamma(form), eta, norm, phi, steps
    )


class Drift(NamedTuple, Generic[Real]):
    """After t updates the error is at most (offset + slope*t)*R**t + floor*t*max(R, 1)**t.

    The float weights themselves are at most W*R**t plus that last term.
    """

    R: Real
    W: Real
    offset: Real
    slope: Real
    floor: Real


def drift(
    modes: Modes[Real], epsilon: Real, nu: Real, exact: Real, start_error: Real
) -> Drift[Real]:
    """Solve the theorem's recurrence in closed form, where |w_t| <= exact*rho**t."""
    gain = modes.C * epsilon
    R = modes.rho + gain
    offset = modes.B * start_error
    return Drift(R, exact + offset, offset, exact * gain / R, modes.C * nu)


def block_bounds(block: Block, form: Format, steps: int) -> tuple[Modes[arb], Rounding[arb]]:
    """Evaluate both lemmas for one block in balls, at the working precision."""
    return mode_bounds(block.eigenvalues(), block.lr, block.beta, form, steps, arb)


def mode_bounds(
    eigenvalues: Sequence[Enclosing],
    exact_lr: fmpq,
    exact_beta: fmpq,
    form: Format,
    steps: int,
    enclose: Callable[[fmpq | float], Enclosing],
) -> tuple[Modes[Enclosing], Rounding[Enclosing]]:
    """Evaluate both lemmas from the eigenvalues of a block, the largest first."""
    lr, beta = enclose(exact_lr), enclose(exact_beta)
    root_beta, larger_of = ball_root(beta), type(beta).max
    roots = []
    for eigenvalue in eigenvalues:
        mean = (1 + beta - lr * eigenvalue) / 2
        discriminant = mean * mean - beta
        larger = root_beta.max(abs(mean) + ball_root(discriminant))
        roots.append((mean, ball_root(abs(discriminant)), larger))
    # The added unit keeps rho positive when one update lands on zero.
    rho = reduce(larger_of, [larger + form.unit for _, _, larger in roots]).upper()
    C = B = enclose(1)
    for mean, gap, larger in roots:
        smaller = beta / larger if exact_beta else beta
        mode = mode_constants(rho, smaller, gap, abs(1 - mean) + gap, steps, larger_of)
        C, B = C.max(mode.C).upper(), B.max(mode.B).upper()
    norm, tiny = abs(eigenvalues[0]), enclose(form.tiny)
    return Modes(rho, C, B), step_rounding(form, tiny, norm, lr, root_beta, steps)


def ball_root(ball: Enclosing) -> Enclosing:
    """Enclose the square root of max(0, x)."""
    return ball.nonnegative_part().sqrt()
