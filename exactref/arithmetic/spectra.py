"""Eigenvalues and singular values with their vectors, as balls that hold the true ones.

LAPACK's doubles are refined by the iteration of Ogita and Aishima, so its choice of signs stays.
"""

from collections.abc import Sequence
from functools import cmp_to_key, partial
from typing import NamedTuple

import numpy as np
from flint import acb_mat, arb, arb_mat, ctx, fmpq, fmpq_mat
from numpy.typing import NDArray

from exactref.arithmetic.functions import rational_root
from exactref.arithmetic.operations import Value

Floats = NDArray[np.float64]
_LARGEST_FACTORED = 40  # Rows. Past this, rational eigenvalues are not looked for.
_EQUAL_BITS = 1024  # Eigenvalues that balls this fine cannot part are taken for one.


class Spectrum(NamedTuple):
    values: list[Value]
    vectors: list[list[Value]]  # One for each value, of length 1.


def symmetric_spectrum(a: fmpq_mat | arb_mat, start: Floats, direction: int) -> Spectrum:
    """Refine the eigenvectors in the columns of `start`. A ball that is not finite is undecided.

    The values rise for a `direction` of 1, fall for -1, and for 0 keep the order of `start`.
    """
    n, balls = a.nrows(), arb_mat(a)
    x, norm = arb_mat(start.tolist()), _norm(balls)
    for steps_left in range(ctx.prec.bit_length() - 4, -1, -1):
        skew, projected = _identity(n) - x.transpose() * x, x.transpose() * balls * x
        middles = [(projected[i, i] / (1 - skew[i, i])).mid() for i in range(n)]
        off = projected - arb_mat([[middles[i] * (i == j) for j in range(n)] for i in range(n)])
        # By Weyl's and Ostrowski's theorems, each eigenvalue is this near its middle.
        radius = (4 * (_norm(off) + norm * _norm(skew))).upper() if _norm(skew) < 0.1 else arb.nan()
        if not steps_left or radius.is_zero():
            break
        x = (x + x * _correction(middles, off, skew, radius)).mid()
    values = _with_rational_roots(a, [middle + arb(0, radius) for middle in middles])
    vectors = []
    for i, column in enumerate(x.transpose().tolist()):
        gaps = [abs(middles[i] - other) for other in middles]
        is_repeated = sum(not gap > 4 * radius for gap in gaps) > 1
        if is_repeated and type(values[i]) is arb and ctx.prec < _EQUAL_BITS:
            error = arb.nan()
        else:  # By the theorem of Davis and Kahan.
            apart = (4 * radius / gap for gap in gaps if gap > 4 * radius)
            error = (sum(apart, arb(0)) + _norm(skew)).upper()
        vectors.append([_exact_if_it_is(entry + arb(0, error)) for entry in column])

    def side(i: int, j: int, least_gap: Value) -> int:
        gap = middles[i] - middles[j]
        return direction if gap > least_gap else -direction if gap < -least_gap else 0

    # Doubles may have close values in the wrong order. The vectors of equal ones keep theirs.
    by_value, by_vector = (
        sorted(range(n), key=cmp_to_key(partial(side, least_gap=gap))) for gap in (0, 4 * radius)
    )
    return Spectrum([values[i] for i in by_value], [vectors[i] for i in by_vector])


def _correction(middles: list[arb], off: arb_mat, skew: arb_mat, radius: arb) -> arb_mat:
    def entry(i: int, j: int) -> arb:
        gap = middles[j] - middles[i]
        return (off[i, j] + middles[j] * skew[i, j]) / gap if abs(gap) > radius else skew[i, j] / 2

    places = range(len(middles))
    return arb_mat([[entry(i, j).mid() for j in places] for i in places])


def _identity(n: int) -> arb_mat:
    return arb_mat(np.eye(n, dtype=int).tolist())


def _norm(matrix: arb_mat) -> arb:
    """Bound the spectral norm from above."""
    return sum((entry.abs_upper() for entry in matrix.entries()), arb(0)).upper()


def _exact_if_it_is(ball: arb) -> Value:
    return ball.fmpq() if ball.is_exact() and ball.is_finite() else ball


def _with_rational_roots(a: fmpq_mat | arb_mat, values: list[arb]) -> list[Value]:
    found: list[Value] = list(values)
    if type(a) is fmpq_mat and len(values) <= _LARGEST_FACTORED:
        for root, times in a.charpoly().roots():
            places = [i for i, ball in enumerate(values) if ball.overlaps(arb(root))]
            for place in places if len(places) == times else ():
                found[place] = root
    return found


def right_singular(a: fmpq_mat | arb_mat, v: Floats) -> Spectrum:
    squares, vectors = symmetric_spectrum(a.transpose() * a, v, -1)
    return Spectrum([*map(_root, squares)], vectors)


def singular_triples(a: fmpq_mat | arb_mat, u: Floats, v: Floats) -> tuple[Spectrum, Spectrum]:
    """Refine a full SVD. Give the left and the right vectors, each with the singular values."""
    right = right_singular(a, v)
    values = right.values[: len(u)]
    # Where a value is not zero the two sides must match, even in a space of equal values.
    left: list[list[Value]] = []
    for value, vector in zip(values, right.vectors, strict=False):
        if value > 0:
            left.append((arb_mat(a) * arb_mat([vector]).transpose() / value).entries())
    if len(left) < len(u):
        left += symmetric_spectrum(a * a.transpose(), u, -1).vectors[len(left) :]
    return Spectrum(values, left), Spectrum(values, right.vectors)


def _root(square: Value) -> Value:
    root = rational_root(square, 2) if type(square) is fmpq else None
    return arb(square).nonnegative_part().sqrt() if root is None else root


def real_spectrum(a: fmpq_mat | arb_mat, values: Floats, vectors: Floats | None) -> Spectrum:
    """Enclose the eigenvalues, all real, of any matrix. They come in the order of `values`."""
    columns: Sequence[Sequence[Value]] = []
    unknown = Spectrum([arb.nan()] * len(values), [[arb.nan()] * len(values)] * len(values))
    if vectors is None and type(a) is fmpq_mat:
        roots = [root for root, times in a.charpoly().complex_roots() for _ in range(times)]
    else:
        try:
            roots, right = acb_mat(arb_mat(a)).eig(right=True)
        except ValueError:  # Some eigenvalues are equal, or too close for this precision.
            return unknown
        columns = right.transpose().tolist()
    if not all(0 in root.imag for root in roots):
        return unknown
    rising = sorted(range(len(roots)), key=lambda i: roots[i].real.mid())
    places = [rising[rank] for rank in np.argsort(np.argsort(values)).tolist()]
    found = _with_rational_roots(a, [roots[place].real for place in places])
    if vectors is None:
        return Spectrum(found, [])
    return Spectrum(found, [*map(_unit_like, (columns[place] for place in places), vectors.T)])


def _unit_like(vector: Sequence[Value], plain: Floats) -> list[Value]:
    largest = int(np.abs(plain).argmax())
    real = [(entry / vector[largest]).real for entry in vector]
    length = sum((entry * entry for entry in real), arb(0)).sqrt() * int(np.sign(plain[largest]))
    return [entry / length for entry in real]
