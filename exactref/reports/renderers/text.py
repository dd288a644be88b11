"""Plain text, for a terminal."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

from exactref.reports.document import Item, Report, Table
from exactref.reports.renderers.escaping import BACKSLASH, log_safe, printable, printable_lines

WIDEST_COLUMN = 60  # A longer cell overhangs, and does not widen every other row.


def render(report: Report) -> str:
    return paragraphs(
        [
            [printable(report.title)],
            *(table_lines(table) for table in report.tables if table.rows),
            *(_finding_lines(item) for item in report.findings),
            printable_lines([report.summary]),
        ]
    )


def paragraphs(blocks: Iterable[Iterable[str]]) -> str:
    """Join blocks of printable lines, with a blank line between them."""
    return log_safe("\n\n".join(filter(None, map("\n".join, blocks))) + "\n", BACKSLASH)


def table_lines(table: Table) -> Iterator[str]:
    rows = [list(map(printable, row)) for row in (table.columns, *table.rows)]
    columns = zip_longest(*rows, fillvalue="")
    widths = [min(max(map(len, column)), WIDEST_COLUMN) for column in columns]
    if table.title:
        yield printable(table.title)
    for row in rows:
        if row:
            yield "  ".join(map(str.ljust, row, widths)).rstrip()


def _finding_lines(item: Item) -> Iterator[str]:
    yield printable(f"{item.label}: {item.headline}")
    for line in printable_lines(item.details):
        yield f"  {line}".rstrip()
