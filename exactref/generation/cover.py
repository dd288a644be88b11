"""Choosing a few rows of a table of hits so that every column is hit."""

from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

RESTARTS = 30
ORDINARY_FIRST = 2  # A reader should meet the exercise before its corners.
# What the first, second and later hits on one column are worth. Spare hits guard against
# mistakes that resemble a known one, so they break ties.
WORTH = np.array([10**7, 1000, 30, 1, 0])


class Coverage(NamedTuple):
    hits: NDArray[np.float64]  # Index by [row, column]. Floats multiply faster than ints.
    weights: NDArray[np.int_]  # Of each column.
    costs: NDArray[np.int_]  # Of each row, on the scale of WORTH.
    is_ordinary: NDArray[np.bool_]  # Of each row.
    already: NDArray[np.int_] | int = 0  # Hits on each column by the rows that are kept.
    kept: int = 0  # How many those are.

    @property
    def opening(self) -> int:
        """Count the first places, which are for ordinary rows alone."""
        return min(max(ORDINARY_FIRST - self.kept, 0), int(self.is_ordinary.sum()))


def best_rows(table: Coverage, size: int, rng: Random, restarts: int = RESTARTS) -> list[int]:
    """Choose `size` rows, by greedy runs from random starts and then by swaps."""
    size, tries = min(size, len(table.hits)), []
    openers, opening = np.flatnonzero(table.is_ordinary).tolist(), min(table.opening, size)
    for _ in range(restarts if size <= 24 else 1):
        rows = rng.sample(openers, opening)
        others = [row for row in range(len(table.hits)) if row not in rows]
        rows += rng.sample(others, min(size - opening, 2))
        while len(rows) < size:
            rows.append(int(_gains(table, rows, len(rows)).argmax()))
        while _swap_one(table, rows):
            pass
        worth = (np.cumsum(WORTH) - WORTH)[_counts(table, rows)] @ table.weights
        in_order = sorted(rows[:opening]) + sorted(rows[opening:])
        tries.append((worth - table.costs[rows].sum(), in_order))
    return max(tries)[1]


def fewest_rows(table: Coverage, most: int, rng: Random) -> list[int]:
    """Find few rows that hit every column that any row hits, or else the best `most`."""

    def covers(rows: list[int]) -> bool:
        return bool(_counts(table, rows)[table.hits.any(0)].all())

    rows: list[int] = []
    while len(rows) < most and (len(rows) < table.opening or not covers(rows)):
        rows.append(int(_gains(table, rows, len(rows)).argmax()))
    for size in range(len(rows), max(table.opening - 1, 0), -1):
        if not covers(found := best_rows(table, size, rng)):
            break
        rows = found
    return rows


def _counts(table: Coverage, rows: list[int]) -> Any:
    return np.minimum(table.already + table.hits[rows].sum(0), len(WORTH) - 1).astype(int)


def _gains(table: Coverage, rows: list[int], place: int) -> Any:
    """Give what each row would add to `rows`, if it stood at `place`."""
    gains = table.hits @ (WORTH[_counts(table, rows)] * table.weights) - table.costs
    gains[rows] = -np.inf
    if place < table.opening:
        gains[~table.is_ordinary] = -np.inf
    return gains


def _swap_one(table: Coverage, rows: list[int]) -> bool:
    for place, row in enumerate(rows):
        gains = _gains(table, rows[:place] + rows[place + 1 :], place)
        if gains.max() > gains[row]:
            rows[place] = int(gains.argmax())
            return True
    return False
