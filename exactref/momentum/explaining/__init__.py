"""What `explain` shows of a built-in case: its deciding losses, its modes and their pictures."""

from pathlib import Path

from exactref.collector import collector_paused
from exactref.exercise import Insight, Pictures
from exactref.momentum.explaining.descent_runs import descent_runs
from exactref.momentum.explaining.figures import figure_data
from exactref.momentum.explaining.losses import deciding_losses, endings
from exactref.momentum.explaining.modes import analyse
from exactref.momentum.explaining.race_runs import race_runs
from exactref.momentum.explaining.runs import Runs
from exactref.momentum.explaining.tables import analysis_tables, ending_table, loss_table
from exactref.records import CaseResult, Settings

TEMPLATES = Path(__file__).with_name("templates")


def explain_race(result: CaseResult, settings: Settings) -> Insight:
    return _insight(race_runs(result, settings), result, settings, "M", hessian_factor=2)


@collector_paused()
def explain_descent(result: CaseResult, settings: Settings) -> Insight | None:
    if not result.expected:
        return None
    return _insight(descent_runs(result, settings), result, settings, "curvature", hessian_factor=1)


def _insight(
    runs: Runs, result: CaseResult, settings: Settings, matrix: str, hessian_factor: int
) -> Insight:
    losses = deciding_losses(runs, result)
    analysis = analyse(runs.blocks, hessian_factor)
    tables = [loss_table(run, runs.float_run.label) for run in losses]
    ends = [] if runs.is_race else list(endings(runs))
    if ends:
        tables.append(ending_table(ends))
    data = {
        "runs": losses,
        "float_run": runs.float_run.variant,
        "endings": ends,
        "analysis": analysis,
    }

    def pictures() -> Pictures:
        return Pictures(TEMPLATES, figure_data(runs, result, settings))

    return Insight([*tables, *analysis_tables(analysis, matrix)], pictures, data)
