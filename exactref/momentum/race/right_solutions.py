"""Right solutions outside the proof's model. A generated case must be fair to them too."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from exactref.momentum.closed_form import mode_factor
from exactref.momentum.forms import Array
from exactref.momentum.race.inputs import NEVER
from exactref.momentum.race.reference import count
from exactref.records import Args


@np.errstate(all="ignore")
def by_matrix_power(M: Any, start: Any, lr: float, beta: float, tol: float) -> list[int | None]:
    """Raise the step matrix to every power, and take the loss as a completed square."""
    (p, q), (_, r) = M
    paths = (_path(np.array(M, float), start, lr, b) for b in (0.0, beta))
    return [count(p * (x + q / p * y) ** 2 + (r - q * (q / p)) * y * y, tol) for x, y in paths]


@np.errstate(all="ignore")
def by_eigenbasis(M: Any, start: Any, lr: float, beta: float, tol: float) -> list[int | None]:
    """Solve each mode on its own, in closed form."""
    values, vectors = np.linalg.eigh(np.array(M, float))
    modes, steps = list(zip(values, vectors.T @ start, strict=True)), np.arange(NEVER)

    def losses(b: float) -> Array:
        each = (e * (z * mode_factor(2 * lr * e, b, steps)) ** 2 for e, z in modes if z)
        return sum(each, np.zeros(NEVER))

    return [count(losses(0.0), tol), count(losses(beta), tol)]


@np.errstate(all="ignore")
def by_cholesky(M: Any, start: Any, lr: float, beta: float, tol: float) -> list[int | None]:
    """Take the loss as the squared length of L^T w, where M = L L^T."""
    factor = np.linalg.cholesky(M := np.array(M, float))
    lengths = (np.linalg.norm(factor.T @ _path(M, start, lr, b), axis=0) for b in (0.0, beta))
    return [count(length**2, tol) for length in lengths]


@np.errstate(all="ignore")
def by_principal_axes(M: Any, start: Any, lr: float, beta: float, tol: float) -> list[int | None]:
    """Turn the bowl by an angle, so that the cross term vanishes."""
    (p, q), (_, r) = M
    angle = np.arctan2(2 * q, p - r) / 2
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    values = np.diag(turn @ M @ turn.T)
    paths = (_path(np.diag(values), turn @ start, lr, b) for b in (0.0, beta))
    return [count(values @ path**2, tol) for path in paths]


@np.errstate(all="ignore")
def by_diagonalising(M: Any, start: Any, lr: float, beta: float, tol: float) -> list[int | None]:
    """Expand the start in the eigenvectors of the step matrix, found by `np.linalg.eig`."""

    def losses(b: float) -> Array:
        roots, vectors = np.linalg.eig(_step_matrix(np.array(M, float), lr, b))
        shares = np.linalg.solve(vectors, [*start, 0, 0])
        path = (vectors[:2] * shares @ roots[:, None] ** np.arange(NEVER)).real
        return (path * (M @ path)).sum(0)

    return [count(losses(0.0), tol), count(losses(beta), tol)]


def weights_at(args: Args, betas: Array, steps: Sequence[int]) -> Array:
    """Jump to a few steps for many values of beta. Index the result by [weight, step, beta]."""
    matrices = _step_matrix(np.array(args["M"], float), args["lr"], betas[:, None, None])
    jumps = np.array([np.linalg.matrix_power(matrices, step) for step in steps])
    return np.moveaxis(jumps[..., :2, :2] @ args["start"], -1, 0)


def _step_matrix(M: Array, lr: float, beta: Array) -> Array:
    carry, pull = np.broadcast_arrays(beta * np.eye(2), 2 * lr * M)
    return np.block([[np.eye(2) - pull, carry], [-pull, carry]])


def _path(M: Array, start: Any, lr: float, beta: float) -> Array:
    step, powers = _step_matrix(M, lr, beta), np.eye(4)[None]
    while len(powers) < NEVER:
        powers = np.concatenate([powers, powers @ (powers[-1] @ step)])
    return (powers[:NEVER, :2, :2] @ np.array(start, float)).T


RIGHT_SOLUTIONS = {
    "matrix power": by_matrix_power,
    "eigenbasis": by_eigenbasis,
    "Cholesky factor": by_cholesky,
    "principal axes": by_principal_axes,
    "diagonalised step": by_diagonalising,
}
