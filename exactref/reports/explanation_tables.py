"""The tables of an explanation, the same in a terminal and on the page."""

import math
from collections.abc import Iterator
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from heapq import nlargest
from typing import Any, NamedTuple

from exactref.answers import error_of, leaves, same_shape
from exactref.explaining import Explanation
from exactref.explaining.algebra import Number
from exactref.explaining.losses import DIGITS, Loss, RunLosses
from exactref.explaining.modes import Analysis
from exactref.records import CaseResult
from exactref.reports.cases import LONGEST_ANSWER, answer_text
from exactref.reports.document import Status, Table

# A band is rounded outwards, so that it stays a bound.
_DOWN, _UP = (Context(2, way, MIN_EMIN, MAX_EMAX) for way in (ROUND_FLOOR, ROUND_CEILING))


def explanation_tables(explanation: Explanation) -> Iterator[Table]:
    yield from _error_table(explanation.result)
    for run in explanation.losses:
        yield _loss_table(run, explanation.settings.precision)
    if analysis := explanation.analysis:
        yield _eigenvalue_table(analysis, explanation.exercise.parameters[0])
        yield _rate_table(analysis)
        yield _tuning_table(analysis)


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


def _loss_table(run: RunLosses, precision: str) -> Table:
    has_tol = run.losses[0].side is not None
    outcome = "never settles" if run.settles_at is None else f"settles at step {run.settles_at}"
    band = "any faithful run" if has_tol else "exact loss of any faithful weights"
    rows, statuses = [], []
    for loss in run.losses:
        exact, seen = _decimal_text(loss.exact), _float_text(loss.float_loss)
        if has_tol:
            exact += {"below": " < tol", "equal": " = tol", "above": " > tol"}[str(loss.side)]
            seen += " < tol" if loss.float_below else ", not below"
        differs = has_tol and loss.float_below != (loss.side == "below")
        status: Status | None = "failed" if differs else None
        rows.append([f"{loss.step:,}", exact, seen + " (!)" * differs, _band_text(loss)])
        statuses.append([None, None, status, None])
    return Table(
        f"The {run.run} run {outcome}" if has_tol else f"The last losses of the {run.run} run",
        ["step", "exact loss", f"one {precision} run", f"{band}, barring overflow"],
        rows,
        statuses,
    )


def _band_text(loss: Loss) -> str:
    """Give the band by its reach from the exact loss, if it is narrow; else by its ends."""
    if loss.exact and loss.low.is_finite() and loss.high.is_finite():
        reach = _UP.divide(
            max(_UP.subtract(loss.high, loss.exact), _UP.subtract(loss.exact, loss.low)),
            loss.exact.copy_abs(),
        )
        if reach < Decimal("0.01"):
            return f"within {reach:.1e} of it, relatively"
    return (
        f"{_decimal_text(_DOWN.normalize(loss.low))} to {_decimal_text(_UP.normalize(loss.high))}"
    )


def _eigenvalue_table(analysis: Analysis, matrix: str) -> Table:
    title = "Modes" if analysis.hessian_factor == 1 else f"Modes: the Hessian is 2*{matrix}"
    if analysis.distinct_modes > len(analysis.modes):
        title += f": the flattest and steepest of {analysis.distinct_modes:,}"
    rows = [
        [str(n), *_cells(mode.eigenvalue), _share_text(mode.share)]
        for n, mode in enumerate(analysis.modes, 1)
    ]
    name = matrix if analysis.hessian_factor == 1 else f"eigenvalue of {matrix}"
    return Table(title, ["mode", name, "exactly", "share of the start"], rows)


def _rate_table(analysis: Analysis) -> Table:
    rows = [
        [run, str(n), mode.motion[run].regime, *_cells(mode.motion[run].rate)]
        for run in analysis.tuning
        for n, mode in enumerate(analysis.modes, 1)
    ]
    return Table(
        "Rates: what an update multiplies a mode by, in the long run",
        ["run", "mode", "regime", "rate", "exactly"],
        rows,
        [[None, None, "failed" if row[2] == "unstable" else None, None, None] for row in rows],
    )


def _tuning_table(analysis: Analysis) -> Table:
    rows = []
    for run, tuning in analysis.tuning.items():
        limit = _cells(tuning.unstable_lr) if tuning.unstable_lr else ["none: the loss is flat", ""]
        rows.append([run, "unstable above lr", *limit])
        for name, best in tuning.best._asdict().items() if tuning.best else ():
            if (run, name) != ("plain", "beta"):
                rows.append([run, f"best {name}", *_cells(best)])
    return Table("Tuning", ["run", "quantity", "value", "exactly"], rows)


def _cells(number: Number) -> list[str]:
    return [_decimal_text(number.value), number.exact or ""]


def _share_text(share: Number) -> str:
    return f"{share.value:.3g}" if share.value else "exactly 0"


def _decimal_text(value: Decimal) -> str:
    return f"{value:f}" if -5 < value.adjusted() < DIGITS // 2 else f"{value:e}"


def _float_text(value: float | None) -> str:
    return "too long to run" if value is None else repr(value)
