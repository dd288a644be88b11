"""numpy.linalg and scipy.linalg: norms, ranks, pseudo-inverses and least squares."""

import math
from typing import Any

import numpy as np

from exactref.arithmetic import linear_systems
from exactref.arithmetic.run import current_run, exactly
from exactref.reference.arrays import as_array, as_floats, like, shadow
from exactref.reference.real_array import RealArray
from exactref.reference.table.linalg_solving import inverse
from exactref.reference.table.linalg_spectra import singular_values, svd
from exactref.reference.table.matrices import (
    checked,
    for_each_matrix,
    matrix_of,
    require_numbers,
    rows_of,
)
from exactref.reference.table.registry import exact


@exact(np.linalg.norm, "scipy.linalg.norm")
def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    x, order = as_floats(abs(as_array(x)) if np.iscomplexobj(shadow(x)) else x), shadow(ord)
    plain = np.linalg.norm(np.ones(x.shape, x.dtype), order, axis, keepdims)
    axes = tuple(range(x.ndim)) if axis is None else tuple(np.atleast_1d(axis).tolist())
    if order in (None, "fro", "f") or (order == 2 and len(axes) == 1):
        size = np.sqrt(exactly(np.sum, x * x, axes))
    elif len(axes) == 1:
        size = _vector_norm(abs(x), ord, order, axes)
    else:
        size = _matrix_norm(exactly(np.moveaxis, x, axes, (-2, -1)), order)
    return like(plain, as_floats(size).reshape(np.shape(plain)))


def _vector_norm(sizes: RealArray, ord: Any, order: float, axes: tuple[int, ...]) -> Any:
    if math.isinf(order):
        return exactly(np.max if order > 0 else np.min, sizes, axes)
    if order in (0, 1):
        return exactly(np.sum, sizes if order else sizes != 0, axes)
    return exactly(np.sum, sizes**ord, axes) ** (1 / as_floats(ord)[()])


def _matrix_norm(x: RealArray, order: Any) -> Any:
    if order == "nuc":
        return exactly(np.sum, singular_values(x), -1)
    sizes = singular_values(x) if abs(order) == 2 else abs(x).sum(-2 if abs(order) == 1 else -1)
    return exactly(np.max if order > 0 else np.min, sizes, -1)


@exact(np.linalg.vector_norm)
def _any_vector_norm(
    x: Any, *, axis: int | None = None, keepdims: bool = False, ord: Any = 2
) -> Any:
    x = as_floats(x)
    if axis is not None:
        return norm(x, ord, int(axis), keepdims)
    size = norm(x.ravel(), ord)
    return size.reshape([1] * x.ndim) if keepdims else size


@exact(np.linalg.matrix_norm)
def _any_matrix_norm(x: Any, *, keepdims: bool = False, ord: Any = "fro") -> Any:
    return norm(x, ord, (-2, -1), keepdims)


@exact(np.linalg.cond)
def _condition(x: Any, p: Any = None) -> Any:
    if shadow(p) not in (None, 2, -2):
        return norm(x, p, (-2, -1)) * norm(inverse(x), p, (-2, -1))
    ends = singular_values(x)[..., [0, -1] if p is None or p > 0 else [-1, 0]]
    return ends[..., 0] / ends[..., 1]


def _rank(values: RealArray, cutoff: Any) -> int:
    """Count the singular values above the cutoff."""
    run = current_run.get()
    if any(not x.value > 0 for x in values) and values[0].value > 0:
        # The usual cutoff lies just above the rounding of a zero, and so within its error bound.
        run.outside_model("the numerical rank of a singular matrix")
    return sum(bool(x > cutoff) for x in values)


def _epsilons(a: RealArray) -> Any:
    return current_run.get().binary_value(max(a.shape[-2:]) * float(np.finfo(a.dtype).eps))


def _from_lower_half(a: Any) -> Any:
    return exactly(np.tril, a) + exactly(np.tril, a, -1).mT


@exact(np.linalg.matrix_rank)
def _matrix_rank(A: Any, tol: Any = None, hermitian: bool = False, *, rtol: Any = None) -> Any:
    def rank(a: RealArray) -> int:
        values = singular_values(a)
        return _rank(
            values, values[0] * (_epsilons(a) if rtol is None else rtol) if tol is None else tol
        )

    if (a := as_floats(A)).ndim < 2:
        return int(a.any())
    a, plain = checked(np.linalg.matrix_rank, _from_lower_half(a) if hermitian else a)
    return for_each_matrix(rank, plain, a)


def _times_pseudo_inverse(a: RealArray, rank: int, b: RealArray) -> Any:
    if rank == a.shape[1]:
        return matrix_of(linear_systems.least_squares(rows_of(a), rows_of(b)), rank, a.dtype)
    if rank == len(a):
        return _times_pseudo_inverse(a.T, rank, exactly(np.eye, a.shape[1], dtype=a.dtype)).T @ b
    u, values, vh = svd(a, full_matrices=False)
    return vh[:rank].T @ (u[:, :rank].T @ b / values[:rank, None])


@exact(np.linalg.pinv)
def _pinv(a: Any, rcond: Any = None, hermitian: bool = False, *, rtol: Any = None) -> Any:
    def inverted(matrix: RealArray) -> Any:
        values, share = singular_values(matrix), rcond if rtol is None else rtol
        rank = _rank(values, values[0] / 10**15 if share is None else values[0] * share)
        return _times_pseudo_inverse(matrix, rank, exactly(np.eye, len(matrix), dtype=matrix.dtype))

    a, plain = checked(np.linalg.pinv, _from_lower_half(a) if hermitian else a)
    return for_each_matrix(inverted, plain, a)


@exact("scipy.linalg.pinv")
def _scipy_pinv(a: Any, *, rtol: Any = None) -> Any:
    return _pinv(a, rtol=_epsilons(as_floats(a)) if rtol is None else rtol)


@exact(np.linalg.lstsq)
def _lstsq(a: Any, b: Any, rcond: Any = None) -> Any:
    b = as_floats(b)
    a, (plain, *_) = checked(np.linalg.lstsq, a, np.zeros(b.shape, b.dtype))
    require_numbers(b)
    if rcond is None or rcond < 0:
        rcond = _epsilons(a) / (1 if rcond is None else 2 * max(a.shape))
    values, columns = singular_values(a), b.reshape(len(b), -1)
    rank = _rank(values, values[0] * rcond)
    x = _times_pseudo_inverse(a, rank, columns)
    misses = columns - a @ x if len(a) > a.shape[1] == rank else columns[:, :0]
    return like(plain, x.reshape(plain.shape)), (misses * misses).sum(0), np.int32(rank), values
