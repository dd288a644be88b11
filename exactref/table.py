"""A table of plain text, for a terminal or a page."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

Status = Literal["passed", "warning", "failed", "error"]


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    statuses: Sequence[Sequence[Status | None]] | None = None  # Of each cell, for colour.
    # The label of the finding that each cell leads to. By default a row's first cell is a label.
    links: Sequence[Sequence[str | None]] | None = None
    legend: Mapping[str, str] = {}  # Of a grid of marks: what each one means.
