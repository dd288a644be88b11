"""JSON, for programs."""

from exactref.files.json_text import json_text
from exactref.reports.document import Report
from exactref.reports.renderers.escaping import JSON_ESCAPE, log_safe


def render(report: Report) -> str:
    return log_safe(json_text(report.data), JSON_ESCAPE) + "\n"
