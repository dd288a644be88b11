"""The float filter's set-up: each mode of many races as a1*r1**t + a2*r2**t, and its error.

It applies the theorem of docs/proof.md to a nearby model recurrence: the exact eigenvectors of
the stored M, and in each mode the two floats computed as roots. For that model rho, C and B involve
no cancellation that matters. It uses only the four operations, square roots and complex magnitudes,
on inputs in whose range none overflows or underflows. What separates the model from the real run
is added to the bound, in multiples of U. SLACK covers each sum and product of positive terms.

A lane is one run of one case, first all plain runs and then all momentum runs. Arrays are indexed
[mode, lane].
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactref.momentum.bound import Drift, Modes, Rounding, drift, mode_constants, step_rounding
from exactref.momentum.intervals import Floats
from exactref.momentum.race.inputs import Row
from exactref.momentum.race.reference import UPDATES
from exactref.numbers.rounding import FLOAT64, SLACK, Format

Complexes = NDArray[np.complex128]
Flags = NDArray[np.bool_]

U = FLOAT64.unit
LARGEST_INPUT = 2.0**200
LEAST_INPUTS = 2.0 ** np.array([[-200]] * 7 + [[-500]])  # The last is tol, which is never squared.
# Powers of R are cut off, so that their product with an amplitude stays under CAP. That scales a
# mode and its error down alike, so lower bounds stay true, and it leaves an error above 2**100.
CAP = 2.0**220
TRUSTED = 2.0**200  # An upper bound under this one was not touched by the cut.
LEAST_AMPLITUDE = 2.0**-68

_SIGNS = np.array([[1.0], [-1.0]])


class Errors(NamedTuple):
    """A mode errs by at most (offset + creep*t + min(slope*t, limit))*R**t + floor."""

    offset: Floats
    creep: Floats
    slope: Floats
    limit: Floats
    floor: Floats


class Sizes(NamedTuple):
    """What the second bound needs to work out each update's rounding for itself."""

    weight: Floats  # By which a mode is scaled.
    pull: Floats  # lr*norm.
    unexplained: Floats  # The share of epsilon that is not first-order rounding.
    beta: Floats  # By lane.
    coupled: Flags  # By lane.


class Model(NamedTuple):
    """Modes are scaled so that their squares add up to loss/tol."""

    roots: Complexes  # Over R, by [root, mode, lane].
    parts: Complexes  # a1 and a2, likewise.
    R: Floats
    amplitude: Floats  # Of the block.
    errors: Errors
    sizes: Sizes
    theta: Floats  # By lane: the relative error of computing loss/tol.
    ceiling: Floats  # By lane: a loss under this has no overflow in its monomials.
    lean: Floats  # Where a mode times this outweighs the other, no monomial is negative.
    usable: Flags  # By case. Nothing is known of the others.


class _Basis(NamedTuple):
    eigenvalues: Floats  # Of M.
    start: Floats  # Along the eigenvectors.
    lean: Floats  # |tangent| of the rotation, for the eigenvector on which q*x*y > 0.
    coupled: Flags

    def largest(self, each: Floats) -> Floats:
        """Give each mode the larger value of its block."""
        return np.maximum(each, each[::-1] * self.coupled)

    def norm(self, each: Floats) -> Floats:
        return np.sqrt(each * each + each[::-1] ** 2 * self.coupled)


@np.errstate(all="ignore")  # Whatever overflows or is NaN ends up not usable.
def model_of(rows: Sequence[Row] | Floats, form: Format) -> Model:
    columns = np.asarray(rows, float).T
    lanes = np.concatenate([columns, columns], 1)
    lanes[6, : len(rows)] = 0
    lr, beta, tol = lanes[5:]
    basis = _eigenbasis(lanes)
    roots = _roots((1 + beta) / 2 - lr * basis.eigenvalues, beta)

    largest, tiny = basis.largest(basis.eigenvalues), np.array(max(form.tiny, 2.0**-900))
    step = step_rounding(form, tiny, 2 * largest, lr, np.sqrt(beta), UPDATES)
    pull = 2 * lr * largest
    # For the stored inputs, the eigenvalues (8*U*norm) and the backward error of the roots.
    epsilon = step.epsilon + 48 * U * (3 + pull)
    size = basis.norm(lanes[3:5])
    block, slope, limit = _theorem(basis, roots, step, epsilon, size)

    weight, top_weight = np.sqrt(basis.eigenvalues / tol), np.sqrt(largest / tol)
    parts = _SIGNS[..., None] * roots * (1 - roots[::-1])
    parts *= weight * basis.start / (roots[0] - roots[1])
    errors = _errors(block, slope, limit, weight * SLACK, np.abs(parts).sum(0) * (U * SLACK))
    theta = _loss_error(step, basis.eigenvalues, largest, tol)
    sizes = Sizes(weight, pull, _unexplained(step, pull, epsilon), beta, basis.coupled)

    amplitude = top_weight * block.W
    # The error at step t is at least about gamma*W*R**t. So if that step is proved below, every
    # E_k so far is under this peak, and one test of the range serves all steps.
    peak = (block.W + 4 / (step.gamma * top_weight)).max(0)
    sound = (basis.eigenvalues > 0) & (theta < 0.25) & (tol < form.huge)
    sound &= np.maximum(step.update_peak(peak), step.loss_peak(2 * peak)) < form.huge
    sound &= (size == 0) | (amplitude > LEAST_AMPLITUDE) & (amplitude < CAP)
    usable = sound.reshape(4, -1).all(0) & _in_range(columns)
    ceiling = np.minimum((peak * weight.min(0)) ** 2 / 4, TRUSTED)
    lean = basis.lean * weight[::-1] / weight / SLACK
    return Model(
        roots / block.R, parts, block.R, amplitude, errors, sizes, theta, ceiling, lean, usable
    )


def _eigenbasis(lanes: Floats) -> _Basis:
    """Diagonalize M by one Jacobi rotation."""
    p, q, r = lanes[:3]
    start, coupled, half = lanes[3:5], q != 0, (p - r) / 2
    tangent = q / (half + np.copysign(np.sqrt(half * half + q * q) + ~coupled, half))
    turn = tangent * _SIGNS
    rotated = (start + turn * start[::-1]) / np.sqrt(1 + tangent * tangent)
    return _Basis(lanes[0:3:2] + turn * q, rotated, np.abs(tangent) * (turn * q > 0), coupled)


def _roots(mean: Floats, beta: Floats) -> Complexes:
    """Solve r**2 - 2*mean*r + beta = 0, the larger root first.

    Nearly equal roots are pushed apart, by a relative change of U in the discriminant's terms, so
    that a1 and a2 stay finite.
    """
    square = mean * mean
    half_gap = np.sqrt(np.maximum(np.abs(square - beta), U * (square + beta) + 2.0**-200))
    real = square >= beta
    larger = mean + np.copysign(half_gap, mean)
    r1 = np.where(real, larger, mean + 1j * half_gap)
    return np.array([r1, np.where(real, beta / larger, r1.conj())])


def _theorem(
    basis: _Basis, roots: Complexes, step: Rounding[Floats], epsilon: Floats, size: Floats
) -> tuple[Drift[Floats], Floats, Floats]:
    """Bound the block in closed form, then each mode by the corollary: a slope and its limit."""
    larger, smaller = np.abs(roots) * (1 + 8 * U)
    rho, half_gap = basis.largest(larger), np.abs(roots[0] - roots[1]) / 2
    _, C, B = mode_constants(rho, smaller, half_gap, np.abs(1 - roots[0]), UPDATES, np.maximum)
    modes = Modes(rho, basis.largest(C) * SLACK, basis.largest(B))
    # Rotating the start into the eigenbasis errs by at most 24*U of its size.
    start_error = (step.start_error(size) + 24 * U * size) * (size > 0)
    block = drift(modes, epsilon, step.nu * (size > 0), basis.norm(B * basis.start), start_error)
    R = block.R * (1 + 4 * U)
    push = epsilon * block.W / R
    total_response = R / (R - larger) * R / np.maximum(R - smaller, half_gap)
    return block._replace(R=R), push * C, push * total_response


def _errors(
    block: Drift[Floats], slope: Floats, limit: Floats, weight: Floats, own: Floats
) -> Errors:
    """Scale the bound like the modes, and add the rounding of evaluating them.

    By t complex products that is (64 + 8*t)*own*R**t, where own is U*(|a1| + |a2|). Underflow in
    the powers is far below U on this scale.
    """
    floor = block.floor * weight * UPDATES
    offset = block.offset * weight + floor + 64 * own
    return Errors(offset, 8 * own, slope * weight, limit * weight, floor)


def _unexplained(step: Rounding[Floats], pull: Floats, epsilon: Floats) -> Floats:
    carried = 1 + 2 * step.sigma
    first_order = carried * step.gamma * (carried + pull) * (1 - 2 * step.sigma * step.gamma)
    return SLACK - first_order / epsilon


def _loss_error(step: Rounding[Floats], eigenvalues: Floats, top: Floats, tol: Floats) -> Floats:
    """Bound the relative error of loss/tol. Eigenvalues and squares add 32*U*(1 + condition).

    Absolute errors count as relative to tol, which is valid for the one comparison made, with 1.
    """
    by_size, fixed = step.loss_error()
    theta = (by_size + 32 * U * top) / eigenvalues + (2 * fixed + step.eta) / tol
    return np.asarray((theta.max(0) + step.gamma + 32 * U) * SLACK)


def _in_range(columns: Floats) -> Flags:
    sizes = np.abs(columns)
    return np.asarray(((sizes < LARGEST_INPUT) & (sizes > LEAST_INPUTS) | (sizes == 0)).all(0))
