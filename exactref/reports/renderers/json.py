"""JSON, for programs."""

from collections.abc import Iterator
from itertools import chain, pairwise

from exactref.files.json_text import json_pieces
from exactref.reports.document import Report
from exactref.reports.renderers.escaping import JSON_ESCAPE, log_safe


def render(report: Report) -> str:
    return "".join(pieces(report))


def pieces(report: Report) -> Iterator[str]:
    """Render bit by bit, since the text for a million cases takes hundreds of megabytes."""
    for piece, following in pairwise(chain(json_pieces(report.data), [""])):
        yield log_safe(piece, JSON_ESCAPE) + ("" if following else "\n")
