"""Choosing a few rows of a table of hits so that every column is hit."""

from random import Random
from typing import Any, NamedTuple

import numpy as np

Array = Any

RESTARTS = 30
# What the first, second and later hits on one column are worth. Spare hits guard against
# mistakes that resemble a known one, so they break ties.
WORTH = np.array([10**7, 1000, 30, 1, 0])


class Coverage(NamedTuple):
    hits: Array  # Index by [row, column]. Floats, which hold small whole numbers exactly.
    already: Array  # Hits on each column before any row is chosen.
    weights: Array  # Of each column.
    costs: Array  # Of each row, on the scale of WORTH.


def best_rows(table: Coverage, size: int, rng: Random) -> list[int]:
    """Choose `size` rows, by greedy runs from random starts and then by swaps."""
    size, tries = min(size, len(table.hits)), []
    for _ in range(RESTARTS if size <= 24 else 1):
        rows = rng.sample(range(len(table.hits)), min(size, 2))
        while len(rows) < size:
            rows.append(int(_gains(table, rows).argmax()))
        while _swap_one(table, rows):
            pass
        worth = (np.cumsum(WORTH) - WORTH)[_counts(table, rows)] @ table.weights - table.costs[
            rows
        ].sum()
        tries.append((worth, sorted(rows)))
    return max(tries)[1]


def fewest_rows(table: Coverage, most: int, rng: Random) -> list[int]:
    """Find few rows that hit every column that any row hits, or else the best `most`."""

    def covers(rows: list[int]) -> bool:
        return bool(_counts(table, rows)[table.hits.any(0)].all())

    rows: list[int] = []
    while len(rows) < most and not covers(rows):
        rows.append(int(_gains(table, rows).argmax()))
    for size in range(len(rows), 0, -1):
        if not covers(found := best_rows(table, size, rng)):
            break
        rows = found
    return sorted(rows)


def _counts(table: Coverage, rows: list[int]) -> Array:
    return np.minimum(table.already + table.hits[rows].sum(0), len(WORTH) - 1).astype(int)


def _gains(table: Coverage, rows: list[int]) -> Array:
    gains = table.hits @ (WORTH[_counts(table, rows)] * table.weights) - table.costs
    gains[rows] = -np.inf
    return gains


def _swap_one(table: Coverage, rows: list[int]) -> bool:
    for place, row in enumerate(rows):
        gains = _gains(table, rows[:place] + rows[place + 1 :])
        if gains.max() > gains[row]:
            rows[place] = int(gains.argmax())
            return True
    return False
