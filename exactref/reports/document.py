"""The one record that every report format renders. All its strings are untrusted plain text."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from exactref.table import Status as Status
from exactref.table import Table as Table

Reveal = Literal["visible", "after_due_date", "after_published", "hidden"]


class Item(NamedTuple):
    """One judged thing: a case, a solution on a case, a change."""

    name: str
    status: Status
    headline: str  # One line, starting with the verdict.
    details: Sequence[str] = ()  # A line each.
    group: str = ""  # What it belongs to, such as a solution's path.
    file: str | None = None  # For annotations.
    line: int | None = None
    hidden: bool = False  # Its input and answer, from a learner.

    @property
    def label(self) -> str:
        return ": ".join(filter(None, dict.fromkeys([self.group, self.name])))


class Report(NamedTuple):
    """Formats for people show the tables, the items that did not pass, and the summary.

    Formats for test runners show every item. JSON shows `data` alone.
    """

    title: str
    summary: str
    items: Sequence[Item]
    tables: Sequence[Table]
    data: Mapping[str, Any]
    reveal: Reveal = "after_published"  # When Gradescope lists the hidden items.
    facts: Mapping[str, Mapping[str, str]] = {}  # Of each group, for formats that have no table.

    @property
    def findings(self) -> list[Item]:
        return [item for item in self.items if item.status != "passed"]


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Put a number before a noun.

    >>> counted(1, "case"), counted(2000, "case"), counted(0, "fix", "fixes")
    ('1 case', '2,000 cases', '0 fixes')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
