"""The lines of a user's function that lose accuracy: as a table, and in their source."""

import linecache
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exactref.records import LossyLine
from exactref.table import Status, Table

MOST_LINES = 10  # In a table or on a page. JSON has them all.
CONTEXT = 6  # Lines of source on either side of a lossy one.


class SourceLine(NamedTuple):
    number: int
    text: str
    note: str = ""
    status: Status | None = None


def lossy_table(lines: Sequence[LossyLine]) -> Table:
    shown = lines[:MOST_LINES]
    cut = f": the worst {len(shown)} of {len(lines):,}" if len(shown) < len(lines) else ""
    return Table(
        f"Lines that lose the most digits{cut}",
        ["line", "digits lost", "share of the error bound", "source"],
        [[f"{x.file}:{x.line}", f"{x.digits:.1f}", f"{x.share:.0%}", x.source] for x in shown],
        [[None, _status(line)] for line in shown],
    )


def source_listings(lines: Sequence[LossyLine]) -> dict[str, list[SourceLine]]:
    """Give, for each file, its lossy lines among their neighbours."""
    by_file: dict[str, dict[int, LossyLine]] = {}
    for line in lines[:MOST_LINES]:
        by_file.setdefault(line.file, {})[line.line] = line
    return {file: list(_listing(file, lossy)) for file, lossy in by_file.items()}


def _listing(file: str, lossy: dict[int, LossyLine]) -> Iterator[SourceLine]:
    source = {number: line.source for number, line in lossy.items()}
    linecache.checkcache(file)
    texts = linecache.getlines(file)
    source |= {
        number: text.rstrip().expandtabs(4)
        for number, text in enumerate(texts, 1)
        if any(abs(number - other) <= CONTEXT for other in lossy)
        and (number < len(texts) or text.strip())
    }
    for number, text in sorted(source.items()):
        if line := lossy.get(number):
            note = f"loses {line.digits:.1f} digits; makes {line.share:.0%} of the error bound"
            yield SourceLine(number, text, note, _status(line))
        else:
            yield SourceLine(number, text)


def _status(line: LossyLine) -> Status:
    return "failed" if line.digits >= 3 else "warning"
