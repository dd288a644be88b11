"""`exactref check`."""

import click

from exactref.cli import options
from exactref.numbers.reading import Reading
from exactref.numbers.rounding import Precision


@click.command()
@click.argument("file", type=click.Path())
@options.exercise_option
@options.precision_option
@options.reading_option
@options.near_option
@options.format_option()
@options.output_option
def check(
    file: str,
    exercise: str | None,
    precision: Precision | None,
    reading: Reading,
    near: float,
    form: str,
    output: str | None,
) -> None:
    """Check every case of a file: JSON, JSON Lines or CSV.

    Exits with 1 if a claimed value is wrong, or a case is fragile or unproven.

    \b
    Examples:
      exactref check cases.json
      exactref check cases.csv --exercise reference.py:adam --format junit -o report.xml
    """
    from exactref.checking import check_file
    from exactref.reports.cases import check_report

    with options.progress_bar("cases") as progress:
        checked = check_file(
            file, exercise, precision=precision, reading=reading, near=near, progress=progress
        )
    report = check_report(checked, form)
    options.show(report, form, output)
    statuses = {item.status for item in report.items}
    raise SystemExit(2 if "error" in statuses else int("failed" in statuses))
