"""What `explain` shows of a built-in case: its deciding losses, its modes and their pictures."""

from collections.abc import Callable
from pathlib import Path

from exactref.exercise import Insight, Pictures
from exactref.momentum.explaining.descent_runs import descent_runs
from exactref.momentum.explaining.figures import figure_data
from exactref.momentum.explaining.losses import deciding_losses
from exactref.momentum.explaining.modes import analyse
from exactref.momentum.explaining.race_runs import race_runs
from exactref.momentum.explaining.samples import SampledRuns
from exactref.momentum.explaining.tables import analysis_tables, loss_table
from exactref.records import Args, CaseResult, Settings

TEMPLATES = Path(__file__).with_name("templates")


def explain_race(result: CaseResult, settings: Settings) -> Insight | None:
    return _insight(race_runs, result, settings, "M", hessian_factor=2)


def explain_descent(result: CaseResult, settings: Settings) -> Insight | None:
    return _insight(descent_runs, result, settings, "curvature", hessian_factor=1)


def _insight(
    runs_of: Callable[[Args, Settings], SampledRuns],
    result: CaseResult,
    settings: Settings,
    matrix: str,
    hessian_factor: int,
) -> Insight | None:
    sampled = runs_of(result.case.args, settings)
    if not (blocks := sampled.runs["momentum"].blocks):
        return None
    analysis = analyse(blocks, hessian_factor)
    losses = deciding_losses(sampled, result, settings.precision)
    tables = [loss_table(run, settings.precision) for run in losses]

    def pictures() -> Pictures:
        return Pictures(TEMPLATES, figure_data(sampled, losses, result.case.args, settings))

    return Insight([*tables, *analysis_tables(analysis, matrix)], pictures, losses, analysis)
