"""The tables of an explanation, the same in a terminal and on the page."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from exactref.answers import error_of, is_finite, key_text, leaf_paths, leaves, same_shape
from exactref.explaining import Explanation
from exactref.records import Answer, CaseResult, Tolerance
from exactref.reports.cases import LONGEST_ANSWER, answer_text
from exactref.reports.lossy_lines import lossy_table
from exactref.table import Status, Table


def explanation_tables(explanation: Explanation) -> Iterator[Table]:
    if explanation.lossy_lines:
        yield lossy_table(explanation.lossy_lines)
    yield from _error_table(explanation.result)
    if explanation.insight:
        yield from explanation.insight.tables


def _error_table(result: CaseResult) -> Iterator[Table]:
    """Set each float of the answer beside the float run, or reading, that misses it most."""
    runs = {name: _leaves_like(result.expected, got) for name, got in (result.floats or {}).items()}
    runs = {name: got for name, got in runs.items() if got}
    if not (runs and (tolerance := result.tolerance)):
        return
    wanted = list(leaves(result.expected))
    floats = [entry for entry, want in enumerate(wanted) if isinstance(want, float)]
    shown = _worst(floats, wanted, runs.values(), tolerance)
    paths = list(leaf_paths(result.expected))
    rows, statuses = [], []
    for entry in shown:
        want = wanted[entry]
        error, source = max((error_of(want, got[entry]), name) for name, got in runs.items())
        allowed = tolerance.allowed(want) if math.isfinite(want) else 0.0
        got = answer_text(runs[source][entry])
        place = ", ".join(map(key_text, paths[entry])) or "0"
        rows.append([place, repr(want), got, f"{error:.2g}", f"{allowed:.2g}", source])
        status: Status | None = "failed" if error > allowed else None
        statuses.append([None, None, None, status])
    cut = f": the worst {len(shown)} of {len(floats):,}" if len(shown) < len(floats) else ""
    if rows:
        columns = ["entry", "exact", "furthest answer", "error", "allowed", "from"]
        yield Table(f"Float results{cut}", columns, rows, statuses)


def _leaves_like(expected: Answer, got: Answer) -> list[Any]:
    """List the leaves of `got`, or none if its shape is not that of `expected`."""
    if all(type(each) is list and set(map(type, each)) == {float} for each in (expected, got)):
        return got if len(got) == len(expected) else []  # A long vector need not be walked.
    return list(leaves(got)) if same_shape(expected, got) else []


@np.errstate(all="ignore")
def _worst(
    entries: list[int], wanted: list[Any], runs: Iterable[list[Any]], tolerance: Tolerance
) -> list[int]:
    """Pick the entries whose errors use most of their tolerance."""
    want = np.array([wanted[entry] for entry in entries])
    got = np.array([_floats([run[entry] for entry in entries]) for run in runs])
    alike = (got == want) | (np.isnan(got) & np.isnan(want))
    share = abs(got - want) / (tolerance.atol + tolerance.rtol * abs(want) + math.ulp(0))
    shares = np.where(alike, 0, np.nan_to_num(share, nan=math.inf)).max(axis=0)
    return [entries[i] for i in sorted(np.argsort(-shares, kind="stable")[:LONGEST_ANSWER])]


def _floats(values: list[Any]) -> list[float]:
    return [x if type(x) is float or is_finite(x) else math.nan for x in values]
