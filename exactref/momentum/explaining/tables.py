"""The tables of losses and modes, the same in a terminal and on the page."""

from collections.abc import Sequence
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal

from exactref.momentum.explaining.algebra import Quantity
from exactref.momentum.explaining.losses import Ending, Loss, RunLosses
from exactref.momentum.explaining.modes import Analysis
from exactref.momentum.explaining.runs import DIGITS
from exactref.table import Status, Table

# A band is rounded outwards, so that it stays a bound.
_DOWN, _UP = (Context(2, way, MIN_EMIN, MAX_EMAX) for way in (ROUND_FLOOR, ROUND_CEILING))


def analysis_tables(analysis: Analysis, matrix: str) -> list[Table]:
    return [_eigenvalue_table(analysis, matrix), _rate_table(analysis), _tuning_table(analysis)]


def ending_table(endings: Sequence[Ending]) -> Table:
    rows = [[end.run, *map(repr, end.weights.values()), _decimal_text(end.loss)] for end in endings]
    return Table("After the last update, exactly", ["run", *endings[0].weights, "loss"], rows)


def loss_table(run: RunLosses, float_run: str) -> Table:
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
        ["step", "exact loss", float_run, f"{band}, barring overflow"],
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


def _cells(quantity: Quantity) -> list[str]:
    return [_decimal_text(quantity.value), quantity.exact or ""]


def _share_text(share: Quantity) -> str:
    return f"{share.value:.3g}" if share.value else "exactly 0"


def _decimal_text(value: Decimal) -> str:
    return f"{value:f}" if -5 < value.adjusted() < DIGITS // 2 else f"{value:e}"


def _float_text(value: float | None) -> str:
    return "too long to run" if value is None else repr(value)
