"""Rendering a `Report`. Each format has a module in `renderers`, loaded only when it is used."""

from importlib import import_module

from exactref.errors import InputError
from exactref.reports.document import Report

FORMATS = ("text", "json", "markdown", "junit", "github", "gradescope", "html", "csv")


def render(report: Report, form: str) -> str:
    """Write `report` in one of FORMATS, ending in a newline."""
    if form not in FORMATS:
        raise InputError(f"format is {form!r}, but must be one of {', '.join(FORMATS)}.")
    text: str = import_module(f"exactref.reports.renderers.{form}").render(report)
    return text
