"""`exactref check`."""

from typing import Any

import click

from exactref.cli import options


@click.command()
@click.argument("file", type=click.Path())
@options.exercise_option
@options.arrays_option
@options.precision_option
@options.reading_option
@options.near_option
@options.budget_option
@options.format_option()
@options.output_option
def check(file: str, exercise: str | None, form: str, output: str | None, **choices: Any) -> None:
    """Give the exact answer and the verdict for each case of a file.

    FILE is JSON, JSON Lines or CSV. Exits with 1 if an expected value in it is wrong, or if
    rounding can or may change an answer (fragile, unproven), and with 2 if a case cannot be run.

    \b
    Examples:
      exactref check cases.json
      exactref check cases.csv --exercise reference.py:adam --format junit -o report.xml
    """
    from exactref.checking import check_file
    from exactref.reports.cases import check_report

    with options.progress_bar("cases") as progress:
        checked = check_file(file, exercise, **choices, progress=progress)
    report = check_report(checked, form)
    options.show(report, form, output)
    statuses = {item.status for item in report.items}
    raise SystemExit(2 if "error" in statuses else int("failed" in statuses))
