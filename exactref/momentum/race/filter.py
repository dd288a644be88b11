"""The float filter: one array kernel that encloses every loss of many races at once.

It solves each mode in closed form, as a1*r1**t + a2*r2**t, and widens the result by the bound
of momentum/bound.py. The enclosure holds for every faithful implementation, and so also for the
exact run under either reading. "The filter's own rounding" in docs/proof.md derives the margins
below. Arrays are indexed [case, run, mode]; the last axis of a result is the step, 1000 first.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from exactref.momentum.bound import Modes, drift, mode_constants, step_rounding
from exactref.momentum.race.inputs import Row
from exactref.momentum.race.reference import UPDATES
from exactref.numbers.rounding import FLOAT64, Format

Array = Any

U = FLOAT64.unit
SLACK = 1 + 2.0**-20  # Covers the relative rounding of the bound's own sums and products.
INPUT_RANGE = 2.0**200
CAP = 2.0**220  # Powers are cut off here, which keeps lower bounds true.
TRUSTED = 2.0**200  # An upper bound under this one was not touched by the cut.
LEAST_AMPLITUDE = 2.0**-68
SIDE = 32  # A step is SIDE*j + k, so that two short tables of powers give all of them.
LAST = SIDE * SIDE - 1 - UPDATES  # Where step 1000 lies when steps run backwards.

_DOUBLINGS = (1, 2, 4, 8, 16)
_ROW_ENDS = np.arange(SIDE * SIDE - 1.0, 0, -SIDE)[:, None, None, None]
_BETA_OF_RUN = np.array([[0.0], [1.0]])
_SIGNS = np.array([1.0, -1.0])


class Enclosures(NamedTuple):
    low: Array  # Of loss/tol, at each step. Nothing is known of a case that is not `usable`.
    high: Array
    usable: Array  # By case.
    ceiling: Array  # By case: a loss with `high` under this has no overflow in its monomials.
    aligned: Array  # By run: at step 1000 no monomial of the loss is negative.


@np.errstate(all="ignore")  # Whatever overflows or is NaN ends up not usable.
def enclose(rows: Sequence[Row] | Array, form: Format) -> Enclosures:
    values = np.array(rows, dtype=float)[:, None, :]
    p, q, r, lr, beta, tol = (values[..., i : i + 1] for i in (0, 1, 2, 5, 6, 7))
    start, coupled = values[..., 3:5], q != 0

    def of_block(each: Array) -> Array:
        return np.maximum(each, each[..., ::-1] * coupled)

    # One Jacobi rotation gives the eigenvalues of M and the start in its eigenbasis.
    half = (p - r) / 2
    tangent = q / (half + np.copysign(np.sqrt(half * half + q * q) + ~coupled, half))
    eigenvalues = values[..., 0:3:2] + tangent * q * _SIGNS
    modal = (start + tangent * start[..., ::-1] * _SIGNS) / np.sqrt(1 + tangent * tangent)
    size = np.sqrt(start * start + start[..., ::-1] ** 2 * coupled)
    moving = size > 0

    beta = beta * _BETA_OF_RUN
    r1, r2 = _roots((1 + beta) / 2 - lr * eigenvalues, beta)
    gap, from_one = r1 - r2, 1 - r1
    rho = of_block(np.abs(r1)) * (1 + 8 * U)
    _, C, B = mode_constants(
        rho, np.abs(r2), np.abs(gap) / 2, np.abs(from_one), UPDATES, np.maximum
    )

    largest = of_block(eigenvalues)
    step = step_rounding(form, max(form.tiny, 2.0**-900), 2 * largest, lr, np.sqrt(beta), UPDATES)
    epsilon = step.epsilon + 48 * U * (3 + 2 * lr * largest)
    start_error = (step.start_error(size) + 24 * U * size) * moving
    R, W, offset, slope, floor = drift(
        Modes(rho, of_block(C) * SLACK, of_block(B)),
        epsilon,
        step.nu * moving,
        of_block(B) * size,
        start_error,
    )
    R = R * (1 + 4 * U)

    # From here on, weights are scaled so that their squares add up to loss/tol.
    weight, top_weight = np.sqrt(eigenvalues / tol), np.sqrt(largest / tol)
    amplitude = top_weight * W
    parts = np.empty((*R.shape, 2), complex)
    parts[..., 0], parts[..., 1] = r1 * (1 - r2), -r2 * from_one
    parts *= (weight * modal / gap)[..., None]
    own = np.abs(parts).sum(-1) * U
    floor = floor * weight * UPDATES
    offset, slope = weight * offset + floor + 64 * own, weight * slope + 8 * own
    work: Array = np.empty((3, len(R), 2, SIDE, SIDE))
    _evaluate(np.stack((r1, r2), -1), R, parts, offset * SLACK, slope * SLACK, amplitude, work)
    work = work.reshape(3, len(R), 2, -1)
    error = work[2]
    error += floor.sum(-1, keepdims=True) * SLACK

    ends = np.abs(work[:2, ..., LAST].transpose(1, 2, 0)) / weight
    spread = error[..., LAST, None] / weight
    dominant = (ends - spread) * np.abs(tangent) > (ends + spread)[..., ::-1] * SLACK
    aligned = (dominant & (tangent * q * _SIGNS > 0) | ~coupled).any(-1)

    by_size, fixed = step.loss_error()
    theta = (by_size + 32 * U * largest) / eigenvalues + (2 * fixed + step.eta) / tol
    theta = (theta.max(-1, keepdims=True) + step.gamma + 32 * U) * SLACK
    low, high = _squares(work, theta)

    peak = (W + 4 / (step.gamma * top_weight)).max((1, 2), keepdims=True)
    magnitudes = np.abs(values)
    usable = (
        (np.maximum(step.update_peak(peak), step.loss_peak(2 * peak)) < form.huge)
        & (eigenvalues > 0)
        & (theta < 0.25)
        & (tol < form.huge)
        & (~moving | (amplitude > LEAST_AMPLITUDE) & (amplitude < CAP))
    ).all((1, 2))
    usable &= ((magnitudes < INPUT_RANGE) & (magnitudes > 1 / INPUT_RANGE) | (values == 0)).all(
        (1, 2)
    )
    ceiling = np.minimum((peak * weight).min((1, 2)) ** 2 / 4, TRUSTED)
    return Enclosures(low, high, usable, ceiling, aligned)


def _roots(mean: Array, beta: Array) -> tuple[Array, Array]:
    """Solve r**2 - 2*mean*r + beta = 0, the larger root first, keeping the two apart."""
    square = mean * mean
    half_gap = np.sqrt(np.maximum(np.abs(square - beta), U * (square + beta) + 2.0**-200))
    real = square >= beta
    larger = mean + np.copysign(half_gap, mean)
    r1 = np.where(real, larger, mean + 1j * half_gap)
    return r1, np.where(real, beta / larger, r1.conj())


def _evaluate(
    roots: Array, R: Array, parts: Array, offset: Array, slope: Array, amplitude: Array, out: Array
) -> None:
    """Write each mode's value, then each run's error, at every step, by two matrix products."""
    inner, outer = _powers(roots / R[..., None])
    inner_scale, outer_scale = _powers(R)
    np.minimum(inner_scale, CAP, out=inner_scale)
    np.minimum(outer_scale, CAP / (amplitude + LEAST_AMPLITUDE), out=outer_scale)
    outer *= parts
    # Re(a*b) is the dot product of a and conj(b), each seen as two reals.
    np.conjugate(inner, out=inner)
    left = outer.view(float).transpose(3, 1, 2, 0, 4)
    right = inner.view(float).transpose(3, 1, 2, 4, 0)
    left = np.multiply(left, outer_scale.transpose(3, 1, 2, 0)[..., None], order="C")
    right = np.multiply(right, inner_scale.transpose(3, 1, 2, 0)[..., None, :], order="C")
    np.matmul(left, right, out=out[:2])
    reach = (offset + slope * _ROW_ENDS) * outer_scale
    np.matmul(
        reach.transpose(1, 2, 0, 3).copy(), inner_scale.transpose(1, 2, 3, 0).copy(), out=out[2]
    )


def _powers(base: Array) -> Array:
    """Tabulate base**k and base**(SIDE*j) along a new first axis, the highest power first."""
    tables = np.empty((2, SIDE, *base.shape), base.dtype)
    tables[:, -1] = 1
    factors = np.empty((2, 1, *base.shape), base.dtype)
    factors[0] = base
    for _ in _DOUBLINGS:
        base = base * base
    factors[1] = base
    for done in _DOUBLINGS:
        np.multiply(tables[:, -done:], factors, out=tables[:, -2 * done : -done])
        factors *= factors
    return tables


def _squares(work: Array, theta: Array) -> tuple[Array, Array]:
    """Turn the two modes and the error into the two bounds, in place."""
    low, high, error = work
    np.square(work[:2], out=work[:2])
    low += high
    np.sqrt(low, out=low)
    np.add(low, error, out=high)
    low -= error
    low *= np.abs(low, out=error)  # A negative lower bound stays negative.
    low *= 1 - theta
    high *= high
    high *= 1 / (1 - theta)
    return low[..., LAST:], high[..., LAST:]
