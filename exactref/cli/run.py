"""`exactref run`."""

import click

from exactref.cli import options
from exactref.numbers.reading import Reading
from exactref.numbers.rounding import Precision


@click.command()
@click.argument("exercise", shell_complete=options.complete_exercise)
@click.argument("assignments", metavar="NAME=VALUE...", nargs=-1)
@options.arrays_option
@options.precision_option
@options.reading_option
@options.near_option
@options.budget_option
@options.format_option("text", "json", "markdown")
def run(
    exercise: str,
    assignments: tuple[str, ...],
    arrays: list[str] | None,
    precision: Precision | None,
    reading: Reading,
    near: float,
    budget: int,
    form: str,
) -> None:
    """Give the exact answer and the verdict for one case.

    EXERCISE is file.py:name or module:name of your own function, or a built-in name. Exits with
    0 if floats must get the case right (safe, likely-safe), with 1 if rounding can or may change
    its answer (fragile, unproven), and with 2 if it cannot be run.

    \b
    Examples:
      exactref run stats.py:above_mean 'xs=[0.7, 0.8, 0.9]'
      exactref run race_to_settle 'M=[[1,0],[0,1]]' 'start=[3,-1]' lr=0.45 beta=0.8 tol=0.001
    """
    from exactref.checking import check_one, is_finding, match_parameters
    from exactref.lookup import find_exercise
    from exactref.records import Case, Settings
    from exactref.reports.cases import run_report

    found = find_exercise(exercise, arrays, budget)
    settings = Settings(precision or "float64", reading, near)
    args = match_parameters(found, options.parse_assignments(assignments, found.signature))
    result = check_one(found, Case("run", args), settings)
    options.show(run_report(found.name, result, settings), form)
    raise SystemExit(2 if result.verdict == "unchecked" else int(is_finding(result)))
