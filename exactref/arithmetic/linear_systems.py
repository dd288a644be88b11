"""Solves, determinants and least squares: exact values by FLINT, and how far errors move them.

A library's routine gives the exact result for a slightly changed matrix. That change is added to
the inputs' errors, and each `reach` below bounds the effect of them all.
"""

import math
from collections.abc import Sequence
from functools import partial
from itertools import chain

import numpy as np
from flint import arb, arb_mat, fmpq_mat
from numpy.typing import NDArray

from exactref.arithmetic import many
from exactref.arithmetic.operations import BACKWARD_ULPS, Routine, Value, approximate
from exactref.arithmetic.real import Real
from exactref.numbers.rounding import upper_float

Rows = Sequence[Sequence[Real]]
Sizes = NDArray[np.float64]
_MOST_EXACT_ROWS = 20  # In a float run, whose results are rounded anyway. Fractions grow by row.
_UP = 1 + 2.0**-20  # Covers the rounding of a reach itself.


def blurred_by_column(rows: Rows) -> Rows:
    """Elimination with row exchanges errs in each column on the scale of that column."""
    columns = (
        many.blurred(column, BACKWARD_ULPS * len(rows)) for column in zip(*rows, strict=True)
    )
    return list(zip(*columns, strict=True))


def _as_eliminated(rows: Rows) -> Rows:
    """A float run makes the errors of elimination. For a bound, the routine itself allows them."""
    return blurred_by_column(rows) if rows[0][0].run.is_float_run else rows


def blurred_whole(rows: Rows) -> Rows:
    """Orthogonal transformations err everywhere on the scale of the largest entry."""
    width = len(rows[0])
    flat = many.blurred([*chain(*rows)], BACKWARD_ULPS * (len(rows) + width))
    return [flat[start : start + width] for start in range(0, len(flat), width)]


def sizes(matrix: fmpq_mat | arb_mat) -> Sizes:
    """Bound the size of each entry from above."""
    found = [upper_float(abs(arb(entry))) for entry in matrix.entries()]
    return np.array(found).reshape(matrix.nrows(), matrix.ncols())


def solve(a: Rows, b: Rows) -> list[Real] | None:
    """Solve a @ x = b, row by row, or give None if `a` is singular."""
    inputs = [*chain(*_as_eliminated(a), *b)]
    left, right = _matrices(inputs, len(a), len(a))
    try:
        x = left.solve(right)
    except ZeroDivisionError:
        if inputs[0].run.sign(determinant(a)):
            inputs[0].run.undecided("the solution of this linear system")
        return None
    routine = Routine(partial(_solve_reach, left, x), len(a))
    return many.routine_results("a linear solve", routine, inputs, x.entries())


def _matrices(inputs: Sequence[Real], height: int, width: int) -> tuple[Value, Value]:
    """Give the matrix that `inputs` start with, and the one of as many rows that follows."""
    parts = inputs[: height * width], inputs[height * width :]
    rows = (np.fromiter(part, object).reshape(height, -1).tolist() for part in parts)
    left, right = (many.matrix(each, inputs) for each in rows)
    if inputs[0].run.is_float_run and height > _MOST_EXACT_ROWS:
        return arb_mat(left), arb_mat(right)
    return left, right


def _inverse_sizes(a: Value) -> Sizes:
    try:
        return sizes(arb_mat(a).inv())
    except ZeroDivisionError:
        return np.full((a.nrows(), a.nrows()), math.inf)


@np.errstate(all="ignore")
def _solve_reach(a: Value, x: Value, radii: Sequence[float]) -> Sequence[float]:
    """With errors da and db, dx = inv(a) @ (db - da @ x) - inv(a) @ da @ dx."""
    n, inverse = a.nrows(), _inverse_sizes(a)
    da, db = (part.reshape(n, -1) for part in np.split(np.array(radii), [n * n]))
    first = inverse @ (db + da @ sizes(x))
    feedback = (inverse @ da).sum(1, keepdims=True)
    if not feedback.max() < 0.5:
        return [math.inf]
    return [*(_UP * (first + 2 * feedback * first.max(0))).flat]


def determinant(a: Rows) -> Real:
    rows = _as_eliminated(a)
    matrix = many.matrix(rows)
    routine = Routine(partial(_determinant_reach, matrix, value := matrix.det()), len(a))
    [result] = many.routine_results("a determinant", routine, [*chain(*rows)], [value])
    # NumPy takes it as exp of a sum of logarithms, whose rounding grows with their sizes.
    scales = (max(abs(x.estimate()) for x in column) for column in zip(*a, strict=True))
    logs = sum(abs(math.log(s)) for s in (*scales, abs(approximate(value))) if 0 < s < math.inf)
    return many.blurred([result], (len(a) + 4) * (2 * logs + len(a)))[0]


@np.errstate(all="ignore")
def _determinant_reach(a: Value, value: Value, radii: Sequence[float]) -> Sequence[float]:
    """Take the better of Hadamard's bound and one relative to the determinant."""
    errors = np.reshape(radii, (a.nrows(), -1))
    lengths, changes = (np.hypot.reduce(each, 0) for each in (sizes(a), errors))
    longer = lengths + changes
    share = np.divide(changes, longer, where=longer > 0, out=0 * longer).sum()
    hadamard = upper_float(math.prod(map(arb, [*longer, share])))  # Doubles may underflow midway.
    growth = np.expm1(np.hypot.reduce(_inverse_sizes(a) @ errors, 0).sum())
    return [_UP * float(np.fmin(hadamard, upper_float(abs(arb(value))) * growth))]


def least_squares(a: Rows, b: Rows) -> list[Real]:
    """Minimise |a @ x - b| for each column of `b`. The columns of `a` are independent."""
    inputs = [*chain(*blurred_whole(a), *blurred_by_column(b))]
    left, right = _matrices(inputs, len(a), len(a[0]))
    try:
        pseudo_inverse = (left.transpose() * left).solve(left.transpose())
    except ZeroDivisionError:
        inputs[0].run.undecided("this least-squares solution")
    x = pseudo_inverse * right
    routine = Routine(partial(_least_squares_reach, pseudo_inverse, x, right - left * x))
    return many.routine_results("a least-squares solve", routine, inputs, x.entries())


@np.errstate(all="ignore")
def _least_squares_reach(
    pseudo_inverse: Value, x: Value, residual: Value, radii: Sequence[float]
) -> Sequence[float]:
    """For the changed matrix c, dx = pinv(c) @ (db - da @ x) + inv(c'c) @ da' @ residual."""
    count = x.nrows() * residual.nrows()
    da = np.hypot.reduce(radii[:count])
    db = np.reshape(radii[count:], (residual.nrows(), -1))
    norm = np.hypot.reduce(sizes(pseudo_inverse), None)
    if not norm * da < 0.5:
        return [math.inf]
    norm /= 1 - norm * da
    db, size, left = (np.hypot.reduce(each, 0) for each in (db, sizes(x), sizes(residual)))
    return [*np.tile(_UP * norm * (db + da * (size + norm * left)), x.nrows())]
