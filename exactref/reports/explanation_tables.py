"""The tables of an explanation, the same in a terminal and on the page."""

import math
from collections.abc import Iterator
from heapq import nlargest
from typing import Any, NamedTuple

from exactref.answers import error_of, leaves, same_shape
from exactref.explaining import Explanation
from exactref.records import CaseResult
from exactref.reports.cases import LONGEST_ANSWER, answer_text
from exactref.table import Table


def explanation_tables(explanation: Explanation) -> Iterator[Table]:
    yield from _error_table(explanation.result)
    if explanation.insight:
        yield from explanation.insight.tables


class _Miss(NamedTuple):
    entry: int
    want: float
    got: Any
    source: str
    error: float
    allowed: float


def _error_table(result: CaseResult) -> Iterator[Table]:
    misses = list(_furthest(result))
    worst = sorted(nlargest(LONGEST_ANSWER, misses, lambda m: m.error / (m.allowed or math.ulp(0))))
    cut = f": the worst {len(worst)} of {len(misses):,}" if len(worst) < len(misses) else ""
    rows = [
        [str(entry), repr(want), answer_text(got), f"{error:.2g}", f"{allowed:.2g}", source]
        for entry, want, got, source, error, allowed in worst
    ]
    if rows:
        yield Table(
            f"Float results{cut}",
            ["entry", "exact", "furthest answer", "error", "allowed", "from"],
            rows,
            [[None, None, None, "failed" if m.error > m.allowed else None] for m in worst],
        )


def _furthest(result: CaseResult) -> Iterator[_Miss]:
    """Set each float of the answer beside the float run, or reading, that misses it most."""
    runs = {
        name: list(leaves(answer))
        for name, answer in (result.floats or {}).items()
        if same_shape(result.expected, answer)
    }
    for entry, want in enumerate(leaves(result.expected)):
        if runs and result.tolerance and isinstance(want, float):
            error, source = max((error_of(want, got[entry]), name) for name, got in runs.items())
            allowed = result.tolerance.allowed(want) if math.isfinite(want) else 0.0
            yield _Miss(entry, want, runs[source][entry], source, error, allowed)
