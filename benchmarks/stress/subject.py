"""What exactref claims. Nothing else in the stress test touches the product."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from exactref import check
from exactref.momentum.descent.error_bounds import LONG_VECTOR
from exactref.momentum.race.ball_proof import narrow_by_bands
from exactref.momentum.race.filter import filter_races
from exactref.momentum.race.inputs import NEVER, read_inputs, read_row
from exactref.momentum.race.shortcut import quick_counts
from exactref.numbers.rounding import FORMATS

__all__ = ["ball_spans", "check", "filter_spans", "long_vector_bound", "quick_answer"]

PORTION = 256


def filter_spans(cases: Sequence[Mapping[str, Any]], precision: str) -> Any:
    """Give the filter's proved counts by [case, run, end]. Never is 1001."""
    spans = []
    for first in range(0, len(cases), PORTION):
        rows = [read_row(args) for args in cases[first : first + PORTION]]
        found = filter_races(rows, FORMATS[precision], margins=False)
        spans.append(np.stack([found.least, found.most], -1))
    return np.concatenate(spans)


def quick_answer(args: Mapping[str, Any]) -> list[int] | None:
    """Give the counts that one call of `race_to_settle` finds without the filter, if it does."""
    return quick_counts(read_row(args))


def ball_spans(args: Mapping[str, Any], precision: str) -> list[tuple[int, int]]:
    """Give the proof in balls, which `check` skips when it has the filter's proof or a witness."""
    inputs = read_inputs(args)
    return [
        narrow_by_bands(run, inputs.tol, FORMATS[precision], (0, NEVER)) for run in inputs.runs()
    ]


def long_vector_bound(args: Mapping[str, Any], precision: str, reading: str) -> float:
    """Give the bound of one weight where it is the last of many, and so found in intervals."""
    longer = {name: args[name] * LONG_VECTOR for name in ("curvature", "w0")}
    case = {"args": {**args, **longer}, "atol": 1e308}
    [result] = check(
        "momentum_descent", [case], precision=precision, reading=reading, witnesses=False
    )
    return result.proved[-1]
