"""`exactref recheck`."""

from os.path import abspath
from typing import Any

import click

from exactref.cli import options
from exactref.errors import InputError


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path())
@click.option(
    "--target",
    "targets",
    metavar="FILE_OR_MODULE[:name]",
    multiple=True,
    help="The code under test.  [default: the project's own modules]",
)
@click.option("--record", metavar="CASES", help="Write the calls seen to a case file, or a folder.")
@click.option(
    "--timeout",
    type=float,
    metavar="SECONDS",
    help="The limit on one run of a test.  [default: 10]",
)
@click.option("-j", "--jobs", type=int, help="Tests to judge at once.  [default: one a core]")
@options.budget_option
@options.format_option(*options.REPORT_FORMATS, "csv")
@options.output_option
def recheck(paths: tuple[str, ...], form: str, output: str | None, **choices: Any) -> None:
    """Recheck existing tests: is each expected value right, and does any hang on rounding?

    A PATH is whatever pytest collects, a module with doctests, or a folder of Deep-ML questions.
    Each test runs several times, with the exact answer and others in place of the target's
    results. No file is edited. Exits with 1 if a test is failing, wrong or fragile.
    Ctrl-C shows the results so far.

    \b
    Examples:
      exactref recheck tests/ --target mylib.stats
      exactref recheck mylib/stats.py --format json -o before.json
      exactref recheck questions/7_softmax --record seen.json
    """
    from exactref import rechecking
    from exactref.rechecking.supervisor import Interrupted
    from exactref.reports.formats import render
    from exactref.reports.rechecks import recheck_report

    if output and choices["record"] and abspath(output) == abspath(choices["record"]):
        raise InputError(f"-o and --record both name {output}. Choose another for one.")
    given = {name: value for name, value in choices.items() if value is not None}
    try:
        with options.progress_bar("tests") as progress:
            found = rechecking.recheck(paths, **given, force=options.is_forced(), progress=progress)
    except Interrupted as stop:
        if stop.tests:  # A part must not take the place of a whole report.
            report = recheck_report(rechecking.Recheck(stop.tests), paths)
            click.echo(render(report, "text"), err=True)
        raise stop.__cause__ or stop from None
    options.show(recheck_report(found, paths, form, choices["record"]), form, output)
    raise SystemExit(0 if found.ok else 1)
