"""Solutions against cases, as tables for the audit's page."""

import os
from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import NamedTuple

from exactref.table import Status, Table

MOST_COLUMNS = 24  # As many as a sheet of paper holds. The rest go in further tables.


class Mark(NamedTuple):
    sign: str
    meaning: str
    status: Status


def grid_tables(exercise: str, marks: Mapping[str, Mapping[str, Mark]]) -> Iterator[Table]:
    """Lay out `marks[solution][case]`, the longer of the two going down the page.

    Names are too long to head narrow columns, so columns are numbered, and a table names them.
    """
    solutions = list(marks)
    cases = list(dict.fromkeys(case for row in marks.values() for case in row))
    by_case = len(cases) > len(solutions)
    down, across = (cases, solutions) if by_case else (solutions, cases)
    row_noun, column_noun = ("case", "solution") if by_case else ("solution", "case")
    folder = _common_folder(solutions)  # Said once, in the title.
    shown = {solution: solution.removeprefix(folder) for solution in solutions}
    legend = {mark.sign: mark.meaning for row in marks.values() for mark in row.values()}

    for first in range(0, len(across), MOST_COLUMNS):
        columns = dict(enumerate(across[first : first + MOST_COLUMNS], first + 1))
        rows, statuses, links = [], [], []
        for name in down:
            pairs = [(other, name) if by_case else (name, other) for other in columns.values()]
            cells = [(solution, marks[solution].get(case)) for solution, case in pairs]
            found = [label if mark and mark.status != "passed" else None for label, mark in cells]
            rows.append([shown.get(name, name), *(mark.sign if mark else "" for _, mark in cells)])
            statuses.append([None, *(mark.status if mark else None for _, mark in cells)])
            links.append([next(filter(None, found), None), *found])
        part = f", {column_noun}s {min(columns)} to {max(columns)}" * (len(across) > MOST_COLUMNS)
        title = f"Solutions against cases: {exercise}{part}" + f", in {folder}" * bool(folder)
        yield Table(title, [row_noun, *map(str, columns)], rows, statuses, links, legend)
        key = [[str(number), shown.get(name, name)] for number, name in columns.items()]
        key_links = [[None, name] for name in columns.values()]
        yield Table("", ["column", column_noun], key, links=key_links)


def _common_folder(paths: list[str]) -> str:
    levels = zip(*(path.split(os.sep)[:-1] for path in paths), strict=False)
    shared = takewhile(lambda names: len(set(names)) == 1, levels)
    return "".join(names[0] + os.sep for names in shared)
