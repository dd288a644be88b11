"""A table of plain text, for a terminal or a page."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Status = Literal["passed", "warning", "failed", "error"]


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    statuses: Sequence[Sequence[Status | None]] | None = None  # Of each cell, for colour.
