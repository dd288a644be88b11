"""One HTML page that needs no other file and no network."""

from collections.abc import Iterator, Sequence
from itertools import chain, repeat, zip_longest
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PackageLoader, StrictUndefined
from markupsafe import Markup

from exactref.reports.document import Report, Status, Table
from exactref.reports.renderers.escaping import REFERENCE, log_safe, printable


def render(report: Report) -> str:
    anchors = {item.label: number for number, item in enumerate(report.findings, 1)}
    return page("report.html", report=report, anchors=anchors)


def page(template: str, folders: Sequence[Path] = (), **values: Any) -> str:
    """Fill a template. Every value is escaped, and only ASCII leaves, so any encoding will do."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader("exactref.reports"), FileSystemLoader(folders)]),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["cells"] = _cells
    text = environment.get_template(template).render(values)
    return log_safe(text.encode("ascii", "xmlcharrefreplace").decode(), REFERENCE)


def _shown(value: Any) -> Any:
    if isinstance(value, str) and not isinstance(value, Markup) and not value.isprintable():
        return "\n".join(map(printable, value.split("\n")))
    return value


def _cells(table: Table) -> Iterator[Iterator[tuple[str, Status | None, str | None]]]:
    """Give each cell of each row with its status and its link."""
    links = table.links or [row[:1] for row in table.rows]
    for row, statuses, targets in zip_longest(
        table.rows, table.statuses or (), links, fillvalue=()
    ):
        yield zip(row, chain(statuses, repeat(None)), chain(targets, repeat(None)), strict=False)
