"""`exactref export`."""

from typing import Any

import click

from exactref.cli import options
from exactref.cli.output import force_option, is_forced, refuse_inputs
from exactref.reports.document import counted


@click.command()
@click.argument("file", type=click.Path())
@click.option(
    "--to",
    required=True,
    type=click.Choice(["pytest", "deep-ml", "problem-package"]),
    help="A test file, Deep-ML's tests.json, or a folder for Kattis or DOMjudge.",
)
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(),
    help="A file, or a new folder for a package.",
)
@force_option
@options.exercise_option
@options.arrays_option
@options.budget_option
@options.precision_option
@click.option(
    "--accepted",
    type=click.Path(dir_okay=False),
    help="A package's accepted solution.  [default: the reference]",
)
def export(file: str, to: str, output: str, **choices: Any) -> None:
    """Write a case file as tests that run without exactref.

    Nothing is written if an expected value is wrong, or rounding could fail a right solution.
    The pytest file tests solution.py, or the file that the variable EXACTREF_SOLUTION names.

    \b
    Examples:
      exactref export cases.json --exercise ref.py:mean --to pytest -o test_it.py
      exactref export cases.json --to deep-ml -o tests.json
      exactref export cases.json --to problem-package -o race
    """
    from exactref import exports

    refuse_inputs(output)
    with options.progress_bar("cases") as progress:
        count = exports.export(file, to, output, **choices, force=is_forced(), progress=progress)
    # On stderr, since the output may be /dev/stdout.
    click.echo(f"Exported {counted(count, 'case')} to {output}.", err=True)
