"""numpy.linalg and scipy.linalg: solves, inverses, determinants, factors and powers."""

import operator
from typing import Any

import numpy as np
from flint import arb_mat
from numpy.linalg import LinAlgError

from exactref.arithmetic import linear_systems, many
from exactref.arithmetic.operations import Routine
from exactref.arithmetic.run import current_run, exactly
from exactref.reference.arrays import as_array, as_floats
from exactref.reference.real_array import RealArray
from exactref.reference.table.matrices import (
    checked,
    for_each_matrix,
    matrix_of,
    require_numbers,
    rows_of,
)
from exactref.reference.table.registry import exact


def _solved(a: RealArray, b: RealArray) -> Any:
    if (x := linear_systems.solve(rows_of(a), rows_of(b))) is None:
        raise LinAlgError("Singular matrix")
    return x


@exact(np.linalg.solve)
def solve(a: Any, b: Any) -> Any:
    b = as_floats(b)
    a, plain = checked(np.linalg.solve, a, np.zeros(b.shape, b.dtype))
    require_numbers(b)
    return for_each_matrix(_solved, plain, a, b[:, None] if b.ndim == 1 else b)


@exact(np.linalg.inv)
def inverse(a: Any) -> Any:
    a, plain = checked(np.linalg.inv, a)
    return for_each_matrix(_solved, plain, a, exactly(np.eye, a.shape[-1], dtype=a.dtype))


@exact(np.linalg.det)
def determinant(a: Any) -> Any:
    a, plain = checked(np.linalg.det, a)
    return for_each_matrix(lambda each: linear_systems.determinant(rows_of(each)), plain, a)


@exact(np.linalg.slogdet)
def _slogdet(a: Any) -> Any:
    a, plain = checked(np.linalg.slogdet, a)
    value = determinant(a)
    return type(plain)(np.sign(value), np.log(abs(value)))


@exact(np.linalg.cholesky)
def cholesky(a: Any, *, upper: bool = False) -> Any:
    a, plain = checked(np.linalg.cholesky, a)
    lower = for_each_matrix(_lower_factor, plain, a.mT if upper else a)
    return lower.mT if upper else lower


def _lower_factor(a: RealArray) -> Any:
    factor = exactly(np.zeros_like, a)
    for j in range(len(a)):
        column = a[j:, j] - factor[j:, :j] @ factor[j, :j]
        if not column[0] > 0:
            raise LinAlgError("Matrix is not positive definite")
        factor[j, j] = np.sqrt(column[0])
        factor[j + 1 :, j] = column[1:] / factor[j, j]
    return factor


@exact(np.linalg.qr)
def _qr(a: Any, mode: str = "reduced") -> Any:
    run = current_run.get()
    if mode not in ("reduced", "complete", "r"):
        run.refuse_callee(f" in the mode {mode!r}")
    a, plain = checked(np.linalg.qr, a, mode)
    run.outside_model("the choice of signs in a QR factorization")

    def factors(matrix: RealArray) -> Any:
        q, r = _reflected(matrix)
        signs = np.array([run.chosen_sign(i) for i in range(len(r))])
        kept = len(r) if mode == "complete" else min(r.shape)
        q, r = (q * signs)[:, :kept], (r * signs[:, None])[:kept]
        return r if mode == "r" else (q, r)

    return for_each_matrix(factors, plain, a)


def _reflected(a: RealArray) -> tuple[Any, Any]:
    """Factor by Householder reflections, with LAPACK's signs."""
    q, r = exactly(np.eye, len(a), dtype=a.dtype), a.copy()
    for j in range(min(len(a) - 1, a.shape[1])):
        v = r[j:, j].copy()
        if all(x.value == 0 for x in v[1:]):
            continue
        diagonal = np.sqrt(v @ v) * (1 if v[0] < 0 else -1)
        v[0] -= diagonal
        scaled = v * (2 / (v @ v))
        r[j:, j + 1 :] -= scaled[:, None] * (v @ r[j:, j + 1 :])
        q[:, j:] -= (q[:, j:] @ v)[:, None] * scaled
        r[j:, j], r[j, j] = 0, diagonal
    return q, r


@exact(np.linalg.matrix_power)
def _matrix_power(a: Any, n: int) -> Any:
    a = as_array(a)
    result = as_array(np.linalg.matrix_power(np.zeros(a.shape, int), 0), a.dtype)
    a, n = inverse(a) if operator.index(n) < 0 else a, abs(n)
    if n == 3:  # The products are grouped as NumPy groups them.
        return exactly(np.matmul, exactly(np.matmul, a, a), a)
    for place, bit in enumerate(reversed(f"{n:b}")):
        a = exactly(np.matmul, a, a) if place else a
        if bit == "1":
            result = exactly(np.matmul, result, a) if n % (1 << place) else a
    return result


def _as_in_scipy(a: Any) -> Any:
    """SciPy may eliminate on the transpose or symmetrically, so a small column is not spared."""
    a, _ = checked(np.linalg.det, a)
    return for_each_matrix(
        lambda each: linear_systems.blurred_whole(rows_of(each)), a.estimate(), a
    )


exact("scipy.linalg.inv")(lambda a: inverse(_as_in_scipy(a)))
exact("scipy.linalg.det")(lambda a: determinant(_as_in_scipy(a)))


@exact("scipy.linalg.solve")
def _scipy_solve(a: Any, b: Any, *, assume_a: str | None = None, check_finite: bool = True) -> Any:
    if assume_a in ("sym", "symmetric", "pos", "positive definite"):
        a = exactly(np.triu, a) + exactly(np.triu, a, 1).T
    elif assume_a not in (None, "gen", "general"):
        current_run.get().refuse_callee(f" with assume_a={assume_a!r}")
    return solve(_as_in_scipy(a), b)


@exact("scipy.linalg.solve_triangular")
def _solve_triangular(
    a: Any, b: Any, trans: Any = 0, lower: bool = False, *, check_finite: bool = True
) -> Any:
    a = exactly(np.tril if lower else np.triu, a)
    return solve(a if trans in (0, "N") else a.T, b)


@exact("scipy.linalg.cholesky")
def _scipy_cholesky(a: Any, lower: bool = False, *, check_finite: bool = True) -> Any:
    return cholesky(a, upper=not lower)


@exact("scipy.linalg.cho_factor")
def _cho_factor(a: Any, lower: bool = False, *, check_finite: bool = True) -> Any:
    unused = exactly(np.triu, a, 1) if lower else exactly(np.tril, a, -1)
    return cholesky(a, upper=not lower) + unused, lower


@exact("scipy.linalg.cho_solve")
def _cho_solve(c_and_lower: Any, b: Any, *, check_finite: bool = True) -> Any:
    factor, lower = c_and_lower
    half = _solve_triangular(factor, b, int(not lower), lower)
    return _solve_triangular(factor, half, int(lower), lower)


@exact("scipy.linalg.expm")
def _expm(A: Any) -> Any:
    def exponential(a: RealArray) -> RealArray:
        values = arb_mat(many.matrix(rows_of(a))).exp().entries()
        found = many.routine_results("the matrix exponential", Routine(None), [*a.flat], values)
        return matrix_of(found, len(a), a.dtype)

    a, plain = checked(np.linalg.inv, A)
    return for_each_matrix(exponential, plain, a)
