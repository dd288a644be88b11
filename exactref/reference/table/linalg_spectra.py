"""numpy.linalg and scipy.linalg: eigenvalues, singular values and their vectors."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from flint import arb, fmpq

from exactref.arithmetic import many, spectra
from exactref.arithmetic.linear_systems import Rows, blurred_whole
from exactref.arithmetic.operations import Routine, Value
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import current_run
from exactref.arithmetic.spectra import Floats, Spectrum
from exactref.reference.real_array import RealArray
from exactref.reference.table.linalg_complex import EIG_CHOICES, complex_spectrum
from exactref.reference.table.matrices import checked, for_each_matrix, matrix_of, rows_of
from exactref.reference.table.registry import exact

_VECTORS = "the choice of sign or basis of an eigenvector or singular vector"


def _near(rows: Rows) -> Floats:
    return np.array([[x.estimate() for x in row] for row in rows])


def _as_computed(values: Floats, vectors: Floats) -> Spectrum:
    """In a float run, LAPACK's own results stand."""

    def exact_values(floats: Floats) -> list[Value]:
        return [fmpq(*x.as_integer_ratio()) for x in floats.tolist()]

    return Spectrum(exact_values(values), [*map(exact_values, vectors.T)])


def _values(rows: Rows, values: Sequence[Value]) -> list[Real]:
    """By Weyl's theorem each moves by no more than the norm of the matrix's error."""
    routine = Routine(lambda radii: [math.hypot(*radii) * 1.001] * len(values))
    return many.routine_results("an eigenvalue problem", routine, [*chain(*rows)], values)


def _vectors(rows: Rows, vectors: Sequence[Sequence[Value]], dtype: Any) -> RealArray:
    """Give the vectors as rows."""
    run = current_run.get()
    signed = [x * run.chosen_sign(i) for i, vector in enumerate(vectors) for x in vector]
    found = many.routine_results(_VECTORS, Routine(None), [*chain(*rows)], signed)
    return matrix_of(found, len(vectors), dtype)


def _mirrored(a: RealArray, side: str) -> Rows:
    rows, places = blurred_whole(rows_of(a if side.upper() == "L" else a.T)), range(len(a))
    return [[rows[max(i, j)][min(i, j)] for j in places] for i in places]


def _symmetric(rows: Rows, start: Floats | None = None) -> Spectrum:
    values, vectors = np.linalg.eigh(_near(rows))
    if current_run.get().is_float_run:
        return _as_computed(values, vectors)
    start, direction = (vectors, 1) if start is None else (start, 0)
    return spectra.symmetric_spectrum(many.matrix(rows), start, direction)


@exact(np.linalg.eigh)
def _eigh(a: Any, UPLO: str = "L") -> Any:
    def decomposed(matrix: RealArray) -> Any:
        values, vectors = _symmetric(rows := _mirrored(matrix, UPLO))
        return _values(rows, values), _vectors(rows, vectors, matrix.dtype).T

    a, plain = checked(np.linalg.eigh, a, UPLO)
    return for_each_matrix(decomposed, plain, a)


@exact(np.linalg.eigvalsh)
def _eigvalsh(a: Any, UPLO: str = "L") -> Any:
    def values(matrix: RealArray) -> list[Real]:
        return _values(rows := _mirrored(matrix, UPLO), _symmetric(rows).values)

    a, plain = checked(np.linalg.eigvalsh, a, UPLO)
    return for_each_matrix(values, plain, a)


def _general(with_vectors: bool, a: Any) -> Any:
    def decomposed(matrix: RealArray) -> Any:
        run, rows = current_run.get(), blurred_whole(rows_of(matrix))
        spectrum = _real_spectrum(rows, with_vectors)
        order = run.chosen_sign(0)
        values, vectors = spectrum.values[::order], spectrum.vectors[::order]
        name = EIG_CHOICES if with_vectors else "the order in which eig gives eigenvalues"
        found = many.routine_results(name, Routine(None), [*chain(*rows)], values)
        return (found, _vectors(rows, vectors, matrix.dtype).T) if with_vectors else found

    a, plain = checked(np.linalg.eig if with_vectors else np.linalg.eigvals, a)
    near = a.estimate()
    if a.ndim == 2 and (near != near.T).any() and (eig := np.linalg.eig(near))[0].imag.any():
        found = complex_spectrum(blurred_whole(rows_of(a)), eig)
        return type(eig)(*found) if with_vectors else found[0]
    return for_each_matrix(decomposed, plain, a)


exact(np.linalg.eig)(partial(_general, True))
exact(np.linalg.eigvals)(partial(_general, False))


def _real_spectrum(rows: Rows, with_vectors: bool) -> Spectrum:
    run = current_run.get()
    values, vectors = np.linalg.eig(_near(rows))
    if run.is_float_run:
        return _as_computed(values.real, vectors.real)
    pairs = zip(chain(*rows), chain(*zip(*rows, strict=True)), strict=True)
    if all(arb(x.value).overlaps(arb(y.value)) for x, y in pairs):
        # A symmetric matrix may have equal eigenvalues. Keep LAPACK's order and signs.
        start = np.linalg.eigh(_near(rows))[1][:, np.argsort(np.argsort(values.real))]
        return _symmetric(rows, start * np.where((start * vectors.real).sum(0) < 0, -1, 1))
    if values.imag.any():
        run.refuse_callee(" on a matrix with complex eigenvalues")
    near = vectors.real if with_vectors else None
    return spectra.real_spectrum(many.matrix(rows), values.real, near)


def _triples(rows: Rows) -> tuple[Spectrum, Spectrum]:
    u, values, vh = np.linalg.svd(_near(rows))
    if current_run.get().is_float_run:
        return _as_computed(values, u), _as_computed(values, vh.T)
    return spectra.singular_triples(many.matrix(rows), u, vh.T)


@exact(np.linalg.svdvals, "scipy.linalg.svdvals")
def singular_values(x: Any) -> Any:
    def values(matrix: RealArray) -> list[Real]:
        rows = blurred_whole(rows_of(matrix if len(matrix) >= matrix.shape[1] else matrix.T))
        _, plain, vh = np.linalg.svd(_near(rows), full_matrices=False)
        if current_run.get().is_float_run:
            return _values(rows, _as_computed(plain, vh).values)
        return _values(rows, spectra.right_singular(many.matrix(rows), vh.T).values)

    a, plain = checked(np.linalg.svdvals, x)
    return for_each_matrix(values, plain, a)


@exact(np.linalg.svd, "scipy.linalg.svd")
def svd(a: Any, full_matrices: bool = True, compute_uv: bool = True) -> Any:
    def decomposed(matrix: RealArray) -> Any:
        left, right = _triples(rows := blurred_whole(rows_of(matrix)))
        kept = None if full_matrices else len(left.values)
        u, vh = (_vectors(rows, side.vectors[:kept], matrix.dtype) for side in (left, right))
        return u.T, _values(rows, left.values), vh

    if not compute_uv:
        return singular_values(a)
    a, plain = checked(np.linalg.svd, a, full_matrices)
    return for_each_matrix(decomposed, plain, a)


@exact("scipy.linalg.eigh")
def _scipy_eigh(a: Any, *, lower: bool = True, eigvals_only: bool = False) -> Any:
    side = "L" if lower else "U"
    return _eigvalsh(a, side) if eigvals_only else tuple(_eigh(a, side))


@exact("scipy.linalg.eigvalsh")
def _scipy_eigvalsh(a: Any, *, lower: bool = True) -> Any:
    return _eigvalsh(a, "L" if lower else "U")
