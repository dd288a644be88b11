"""One HTML page that needs no other file and no network."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PackageLoader, StrictUndefined
from markupsafe import Markup

from exactref.reports.document import Report, Table
from exactref.reports.renderers.escaping import REFERENCE, log_safe, printable


def render(report: Report) -> str:
    return page("report.html", report=report)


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
    environment.tests["grid"] = _is_grid
    text = environment.get_template(template).render(values)
    return log_safe(text.encode("ascii", "xmlcharrefreplace").decode(), REFERENCE)


def _shown(value: Any) -> Any:
    if isinstance(value, str) and not isinstance(value, Markup) and not value.isprintable():
        return "\n".join(map(printable, value.split("\n")))
    return value


def _is_grid(table: Table) -> bool:
    """Tell a table of many narrow columns, such as solutions against cases."""
    return len(table.columns) > 7 and all(len(cell) < 10 for row in table.rows for cell in row[1:])
