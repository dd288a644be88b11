"""GitHub Actions: annotations, then the text report for the log, and a step summary."""

from collections import Counter
from collections.abc import Sequence
from typing import BinaryIO

from exactref.reports.document import Item, Report
from exactref.reports.renderers import markdown, text
from exactref.reports.renderers.escaping import BACKSLASH, item_text, log_safe, printable

MOST_ANNOTATIONS = 10  # Of each kind, in one step.
MOST_SUMMARY_BYTES = 2**20  # GitHub drops a larger summary whole.

_IN_MESSAGE = {ord("%"): "%25", ord("\n"): "%0A"}
_IN_PROPERTY = _IN_MESSAGE | {ord(":"): "%3A", ord(","): "%2C"}


def render(report: Report) -> str:
    findings = report.findings
    errors = _spread([item for item in findings if item.status != "warning"])
    warnings = _spread([item for item in findings if item.status == "warning"])
    return "".join(map(_annotation, errors + warnings)) + text.render(report)


def append_step_summary(report: Report, summary: BinaryIO) -> None:
    """Add to a file opened for appending. Earlier commands of the step share its limit."""
    room = MOST_SUMMARY_BYTES - summary.tell() - 1
    if page := markdown.render_within(report, room):
        summary.write(f"\n{page}".encode())


def _spread(items: Sequence[Item]) -> list[Item]:
    """Choose those that GitHub will show: every group's first, then every group's second..."""
    seen: Counter[str] = Counter()

    def place_in_group(item: Item) -> int:
        seen[item.group] += 1
        return seen[item.group]

    return sorted(items, key=place_in_group)[:MOST_ANNOTATIONS]


def _annotation(item: Item) -> str:
    kind = "warning" if item.status == "warning" else "error"
    properties = ",".join(
        f"{key}={printable(str(value)).translate(_IN_PROPERTY)}"
        for key, value in [("file", item.file), ("line", item.line), ("title", item.label)]
        if value
    )
    message = item_text(item).translate(_IN_MESSAGE)
    return "::" + log_safe(f"{kind} {properties}::{message}\n", BACKSLASH)
