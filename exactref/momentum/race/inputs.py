"""Reading and validating the arguments of a race, and how its counts are held."""

import math
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from exactref.errors import InputError
from exactref.momentum.race.reference import UPDATES
from exactref.momentum.readings import read_beta, read_positive
from exactref.momentum.trajectory import Block, Trajectory
from exactref.numbers.reading import Reading, as_stored, entries, has_narrow_floats, read_vector
from exactref.numbers.rounding import nearest_float, to_fmpq
from exactref.numbers.text import brief, decimal_text
from exactref.records import Args

RUNS = ("plain", "momentum")
NEVER = UPDATES + 1  # A count is an int here, and this one stands for None.
Span = tuple[int, int]  # The least and the greatest count of any faithful implementation.
Row = tuple[float, ...]  # The doubles nearest to p, q, r, x, y, lr, beta, tol.


def public_count(count: int) -> int | None:
    return None if count == NEVER else count


class Inputs(NamedTuple):
    p: fmpq
    q: fmpq
    r: fmpq
    x: fmpq
    y: fmpq
    lr: fmpq
    beta: fmpq
    tol: fmpq

    def runs(self) -> list[Trajectory]:
        p, q, r, x, y, lr, beta, _ = self
        parts: list[Any] = [(((2 * p,),), (x,)), (((2 * r,),), (y,))]
        if q:
            parts = [(((2 * p, 2 * q), (2 * q, 2 * r)), (x, y))]
        return [Trajectory([Block(H, w, lr, b) for H, w in parts]) for b in (0 * beta, beta)]

    def stored_row(self) -> Row:
        """Give the doubles that a float program receives."""
        return tuple(map(nearest_float, self))

    def filter_row(self) -> Row:
        """The filter takes a zero for exact, so what underflows stays nonzero, and out of range."""
        return tuple(nearest_float(x) or 5e-324 * ((x > 0) - (x < 0)) for x in self)


def read_inputs(args: Args, reading: Reading = "written") -> Inputs:
    rows = entries(args["M"], "M", 2)
    (p, q), (mirrored, r) = (_pair(rows[i], f"M[{i}]", "written") for i in (0, 1))
    if q != mirrored:
        raise InputError(
            f"M is {brief(rows)}, but must be symmetric. Make M[0][1] and M[1][0] equal."
        )
    corners = rows[0][1], rows[1][0]
    if has_narrow_floats(corners) and as_stored(corners[0]) != as_stored(corners[1]):
        raise InputError(
            f"M is {brief(rows)}, but must be symmetric as a program receives it too. "
            "Give M[0][1] and M[1][0] one float type."
        )
    if p <= 0 or p * r <= q * q:
        raise InputError(
            f"M is {brief(rows)}, but must be positive definite: M[0][0] > 0 and a determinant "
            f"above 0, which here is {decimal_text(p * r - q * q, 6)}."
        )
    if reading != "written":
        (p, q), (_, r) = (_pair(rows[i], f"M[{i}]", reading) for i in (0, 1))
    x, y = _pair(args["start"], "start", reading)
    lr, beta = read_positive(args["lr"], "lr", reading), read_beta(args["beta"], reading)
    return Inputs(p, q, r, x, y, lr, beta, read_positive(args["tol"], "tol", reading))


def _pair(value: Any, name: str, reading: Reading) -> list[fmpq]:
    return list(map(to_fmpq, read_vector(value, name, reading, 2)))


_SEQUENCES = {list, tuple}
_PLAIN = {float, int}
_LARGE = 1e60  # Under this and over its inverse, the products below are right to three roundings.


def read_row(args: Args) -> Row:
    """Validate a race and round it to doubles. Clearly valid plain numbers skip exact numbers.

    No one row is near both readings of a float32 or float16, so a race with one gets NaN.
    """
    M, start, lr, beta, tol = args["M"], args["start"], args["lr"], args["beta"], args["tol"]
    if type(M) is np.ndarray or type(start) is np.ndarray:
        M, start = entries(M, "M"), entries(start, "start")
    try:
        (p, q), (mirrored, r) = top, bottom = M
        x, y = start
    except (TypeError, ValueError):
        pass
    else:
        row = (p, q, r, x, y, lr, beta, tol)
        if (
            {type(M), type(top), type(bottom), type(start)} <= _SEQUENCES
            and {type(mirrored), *map(type, row)} <= _PLAIN
            and type(q) is type(mirrored)
            and q == mirrored
            and 1 / _LARGE < p < _LARGE
            and 1 / _LARGE < r < _LARGE
            and abs(q) < _LARGE
            and q * q < 0.999999 * p * r
            and abs(x) < _LARGE
            and abs(y) < _LARGE
            and 0 < lr < _LARGE
            and 0 <= beta < 1
            and 0 < tol < _LARGE
        ):
            return row
    inputs = read_inputs(args)
    return (math.nan,) * len(inputs) if has_narrow_floats(args) else inputs.filter_row()
