"""`eig` of a real matrix that has complex eigenvalues, such as that of a Markov chain."""

from itertools import chain
from typing import Any

import numpy as np
from flint import acb, acb_mat, arb, arb_mat, fmpq

from exactref.arithmetic import many
from exactref.arithmetic.complexes import Complex
from exactref.arithmetic.linear_systems import Rows
from exactref.arithmetic.operations import Routine
from exactref.arithmetic.run import current_run
from exactref.reference.arrays import like

EIG_CHOICES = "the order and the signs in which eig gives its results"


def complex_spectrum(rows: Rows, plain: Any) -> tuple[Any, Any]:
    """Give the values and the vectors, in the order and with the phases of NumPy's `plain`."""
    run, size = current_run.get(), len(rows)
    values = [*map(acb, plain.eigenvalues.tolist())]
    vectors = [[*map(acb, column)] for column in plain.eigenvectors.T.tolist()]
    if not run.is_float_run:  # There, LAPACK's own results stand.
        values, vectors = _enclosed(rows, plain)
    order = run.chosen_sign(0)
    signed = [z * run.chosen_sign(i) for i, vector in enumerate(vectors[::order]) for z in vector]
    parts = [part for z in (*values[::order], *signed) for part in (z.real, z.imag)]
    exact = [part.mid().fmpq() if part.is_exact() else part for part in parts]
    found = many.routine_results(EIG_CHOICES, Routine(None), [*chain(*rows)], exact)
    items = np.fromiter(map(Complex, found[::2], found[1::2]), object).reshape(size + 1, size)
    return like(plain.eigenvalues, items[0]), like(plain.eigenvectors, items[1:].T)


def _enclosed(rows: Rows, plain: Any) -> tuple[list[acb], list[list[acb]]]:
    try:
        roots, right = acb_mat(arb_mat(many.matrix(rows))).eig(right=True)
    except ValueError:  # Some eigenvalues are equal, or too close for this precision.
        current_run.get().undecided("the eigenvalues of this matrix")
    places = np.abs(plain.eigenvalues[:, None] - [*map(complex, roots)]).argmin(1).tolist()
    if len(set(places)) < len(roots):
        current_run.get().refuse_callee(" on a matrix with such close complex eigenvalues")
    columns, values, vectors = right.transpose().tolist(), [], []
    for place, near in zip(places, plain.eigenvectors.T, strict=True):
        is_real = 0 in roots[place].imag
        # LAPACK gives length 1, and makes the largest entry real.
        pivot = int(np.where(near.imag == 0, np.abs(near), -1).argmax())
        vector = [z / columns[place][pivot] for z in columns[place]]
        length = sum((z.real * z.real + z.imag * z.imag for z in vector), arb(0)).sqrt()
        vector = [z * fmpq(int(np.sign(near[pivot].real))) / length for z in vector]
        values.append(acb(roots[place].real) if is_real else roots[place])
        vectors.append([acb(z.real) if is_real or i == pivot else z for i, z in enumerate(vector)])
    return values, vectors
