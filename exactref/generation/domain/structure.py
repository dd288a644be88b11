"""Rules on a vector or a matrix as a whole: order, sums of 1, symmetry and the like."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise, product
from random import Random
from typing import Any

import numpy as np

from exactref.generation.domain.layout import Field
from exactref.generation.domain.places import (
    Pattern,
    Values,
    is_binary,
    is_number,
    label,
    lists_at,
    short,
)
from exactref.generation.domain.rules import Rule, names

Vector = list[float]
Matrix = list[Vector]
_SUM_ERROR = 1e-9


def structure_rules(examples: Sequence[Values], field: Field) -> Iterator[Rule]:
    if not field.numbers or field.pattern[-1] is not ...:
        return
    rows = field.pattern[:-1]
    vectors = [row for example in examples for row in _parts(example, rows, _is_vector)]
    # Order in a few short lists may well be an accident.
    steps = 0 if ... in rows else sum(len(row) - 1 for row in vectors)
    if steps >= 3:
        for (word, sign), strict in product([("increasing", 1), ("decreasing", -1)], (True, False)):
            text = f"is {'strictly ' * strict}{word}"
            holds, mend = partial(_is_sorted, sign, strict), partial(_sort, field, sign, strict)
            yield _rule(rows, text, _is_vector, holds, mend)._replace(topic=(rows, "order"))
    if any(len(row) > 1 for row in vectors):
        yield _rule(rows, "sums to 1", _is_vector, _sums_to_one, partial(_normalise, field))
        if field.may_be_labels and steps >= 4:
            distinct = _rule(rows, "has no repeats", _is_vector, _is_distinct, _make_distinct)
            yield distinct._replace(topic=(rows, "order"))
    if rows[-1] is ...:
        yield from _matrix_rules(examples, field, rows[:-1])


def spread_rules(field: Field) -> Iterator[Rule]:
    """Propose that no list, row or column is all zero or constant, as weights or a sample."""
    if field.pattern[-1] is not ...:
        return
    rows, leave = field.pattern[:-1], lambda part, rng: None
    for text, holds in (("all zero", any), ("constant", _varies)):
        yield _rule(rows, f"is not {text}", _is_vector, holds, leave)
        if rows[-1] is ...:
            in_columns = partial(_in_each_column, holds)
            yield _rule(rows[:-1], f"has no {text} column", _is_matrix, in_columns, leave)


def _varies(row: Vector) -> bool:
    return len(set(row)) > 1 or len(row) < 2


def _in_each_column(holds: Callable[[Vector], bool], matrix: Matrix) -> bool:
    return all(map(holds, _transposed(matrix)))


def _matrix_rules(examples: Sequence[Values], field: Field, at: Pattern) -> Iterator[Rule]:
    matrices = [each for example in examples for each in _parts(example, at, _is_matrix)]
    if not any(len(matrix) > 1 and len(matrix[0]) > 1 for matrix in matrices):
        return
    rule = partial(_rule, at)
    yield rule("sums to 1", _is_matrix, lambda m: _sums_to_one(_flat(m)), partial(_share, field))
    yield rule(
        "has columns that sum to 1",
        _is_matrix,
        partial(_in_each_column, _sums_to_one),
        partial(_normalise_columns, field),
    )
    if all(map(_is_polygon, matrices)) and max(map(len, matrices)) > 3:
        yield rule("is a convex polygon", _is_polygon, _is_convex, partial(_make_convex, field))
    if not all(map(_is_square, matrices)):
        return
    for text, entry in _SQUARES.items():
        yield rule(text, _is_square, partial(_has_entries, entry), partial(_set_entries, entry))
    strengthen = partial(_strengthen_diagonal, field)
    for text, holds in _DIAGONALS.items():
        yield rule(text, _is_square, holds, strengthen)._replace(topic=(at, "diagonal"))


def _rule(
    at: Pattern,
    text: str,
    applies: Callable[[Any], bool],
    holds: Callable[[Any], bool],
    mend: Callable[[Any, Random], None],
) -> Rule:
    def mend_each(args: Values, rng: Random) -> None:
        for part in _parts(args, at, applies):
            if not holds(part):
                mend(part, rng)

    def all_hold(args: Values) -> bool:
        return all(map(holds, _parts(args, at, applies)))

    return Rule(f"{label(at)} {text}", all_hold, mend_each, names(at))


def _parts(args: Values, at: Pattern, applies: Callable[[Any], bool]) -> list[Any]:
    return [part for part in lists_at(args, at) if applies(part)]


def _is_vector(part: Any) -> bool:
    return isinstance(part, list) and bool(part) and all(map(is_number, part))


def _is_matrix(part: list[Any]) -> bool:
    return all(map(_is_vector, part)) and len({len(row) for row in part}) == 1


def _is_square(part: list[Any]) -> bool:
    return _is_matrix(part) and len(part) == len(part[0])


def _is_polygon(part: list[Any]) -> bool:
    return _is_matrix(part) and len(part) > 2 and len(part[0]) == 2


def _flat(matrix: Matrix) -> Vector:
    return [value for row in matrix for value in row]


def _transposed(matrix: Matrix) -> Matrix:
    return [list(column) for column in zip(*matrix, strict=True)]


def _is_sorted(sign: int, strict: bool, row: Vector) -> bool:
    return all(sign * a < sign * b or (a == b and not strict) for a, b in pairwise(row))


def _sort(field: Field, sign: int, strict: bool, row: Vector, rng: Random) -> None:
    row.sort()
    for i in range(1, len(row) * strict):
        if row[i] <= row[i - 1]:
            row[i] = field.typed(row[i - 1] + (abs(field.draw(rng) - field.draw(rng)) / 2 or 1))
    row[:] = row[::sign]


def _is_distinct(row: Vector) -> bool:
    return len(set(row)) == len(row)


def _make_distinct(row: Vector, rng: Random) -> None:
    first = int(min(row) > 0)
    row[:] = rng.sample(range(first, max(int(max(row)) + 1, first + len(row))), len(row))


def _sums_to_one(row: Vector) -> bool:
    return abs(math.fsum(row) - 1) < _SUM_ERROR


def _normalise(field: Field, row: Vector, rng: Random) -> None:
    """Scale to short numbers, and let the largest make up the difference."""
    total, largest = sum(map(abs, row)), row.index(max(row))
    shares = [abs(value) / total if total and field.real else 0 for value in row]
    if all(map(is_binary, row)):
        row[:] = [field.typed(math.floor(share * 32) / 32) for share in shares]
    else:
        row[:] = [field.typed(short(share, 2)) for share in shares]
    row[largest] = field.typed(1 - math.fsum(row) + row[largest])


def _share(field: Field, matrix: Matrix, rng: Random) -> None:
    flat, width = _flat(matrix), len(matrix[0])
    _normalise(field, flat, rng)
    matrix[:] = [flat[start : start + width] for start in range(0, len(flat), width)]


def _normalise_columns(field: Field, matrix: Matrix, rng: Random) -> None:
    columns = _transposed(matrix)
    for column in columns:
        _normalise(field, column, rng)
    matrix[:] = _transposed(columns)


def _is_convex(points: Matrix) -> bool:
    corners = [complex(*point) for point in points]
    sides = [
        ((b - a).conjugate() * (c - a)).imag
        for i, (a, b) in enumerate(pairwise([*corners, corners[0]]))
        for c in (corners * 2)[i + 2 : i + len(corners)]
    ]
    return min(sides) > 0 or max(sides) < 0


def _make_convex(field: Field, points: Matrix, rng: Random) -> None:
    (x, y), turn = points[0], rng.choice([-1, 1]) * math.tau / len(points)
    radius = max(map(abs, field.numbers)) * rng.uniform(0.5, 1) * len(points) / 4
    x, y = (max(x, radius), max(y, radius)) if min(field.numbers) >= 0 else (x, y)
    for i, point in enumerate(points):
        angle = turn * (i + rng.uniform(0, 0.7))
        corner = x + radius * math.cos(angle), y + radius * math.sin(angle)
        point[:] = [field.typed(round(value, 1)) for value in corner]


Entry = Callable[[Matrix, int, int], float]  # What a matrix of some form has at row i, column j.
_SQUARES: dict[str, Entry] = {
    "is symmetric": lambda m, i, j: m[min(i, j)][max(i, j)],
    "is lower triangular": lambda m, i, j: m[i][j] * (j <= i) + 0,
    "is upper triangular": lambda m, i, j: m[i][j] * (j >= i) + 0,
    "has zeros on its diagonal": lambda m, i, j: m[i][j] * (i != j) + 0,
    "has ones on its diagonal": lambda m, i, j: m[i][j] * (i != j) + (i == j),
}


def _has_entries(entry: Entry, matrix: Matrix) -> bool:
    return all(
        matrix[i][j] == entry(matrix, i, j) for i, j in product(range(len(matrix)), repeat=2)
    )


def _set_entries(entry: Entry, matrix: Matrix, rng: Random) -> None:
    for i, j in product(range(len(matrix)), repeat=2):
        matrix[i][j] = entry(matrix, i, j)


_DIAGONALS: dict[str, Callable[[Matrix], bool]] = {
    "is positive definite": lambda m: m == _transposed(m) and np.linalg.eigvalsh(m)[0] > 1e-9,
    "is diagonally dominant": lambda m: all(
        2 * abs(row[i]) > sum(map(abs, row)) for i, row in enumerate(m)
    ),
    "is invertible": lambda m: bool(np.linalg.matrix_rank(m) == len(m)),
}


def _strengthen_diagonal(field: Field, matrix: Matrix, rng: Random) -> None:
    for i, row in enumerate(matrix):
        row[i] = field.typed(sum(map(abs, row)) + (not row[i]))
