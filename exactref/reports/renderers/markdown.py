"""Markdown, as GitHub and GitLab read it."""

import html
import re
from collections.abc import Iterable, Iterator

from exactref.reports.document import Report
from exactref.reports.renderers.escaping import REFERENCE, log_safe, printable, printable_lines

_MARKUP = re.compile(
    r"""[\\`*\[\]<>&|~$#@]
    | (?<![^\W_])_ | _(?![^\W_])  # Inside a word an underscore is plain.
    | :(?=//) | (?<=www)\.        # Bare addresses become links.
    | ^[-+=: ] | ^\d+[.)](?!\d)   # Lists, rules and indented code.
    """,
    re.VERBOSE | re.IGNORECASE,
)
_REFERENCES = {"<": "&lt;", ">": "&gt;", "&": "&amp;", " ": "&#32;", "\\": "&#92;"}
_CUT_SHORT = "\n*Cut short to fit. The log has the whole report.*\n"


def render(report: Report) -> str:
    return "".join(_pieces(report))


def render_within(report: Report, most_bytes: int) -> str:
    """Render as much as fits, cutting only between rows or findings."""
    room = most_bytes - len(_CUT_SHORT)
    kept: list[str] = []
    for piece in _pieces(report):
        room -= len(piece.encode())
        if room < 0:
            return "".join([*kept, _CUT_SHORT]) if kept else ""
        kept.append(piece)
    return "".join(kept)


def _pieces(report: Report) -> Iterator[str]:
    """Findings come before tables, so that a cut spares them."""
    yield f"## {_escaped(report.title)}\n"
    for line in report.summary.split("\n"):
        yield f"\n{_escaped(line)}\n"
    for item in report.findings:
        finding = f"\n#### {_escaped(f'{item.label}: {item.headline}')}\n"
        if item.details:
            details = html.escape("\n".join(printable_lines(item.details)), quote=False)
            finding += log_safe(f"\n<pre>\n{details}\n</pre>\n", REFERENCE)
        yield finding
    for table in report.tables:
        if table.rows:
            columns = table.columns or [""] * len(table.rows[0])
            title = f"\n### {_escaped(table.title)}\n" if table.title else ""
            yield f"{title}\n{_row(columns)}|{' --- |' * len(columns)}\n"
            yield from map(_row, table.rows)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(_escaped, cells))} |\n"


def _escaped(text: str) -> str:
    def escape_last(match: re.Match[str]) -> str:
        last = match[0][-1]
        return match[0][:-1] + _REFERENCES.get(last, "\\" + last)

    return _MARKUP.sub(escape_last, printable(text))
