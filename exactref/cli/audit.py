"""`exactref audit`."""

from typing import Any, get_args

import click

from exactref.cli.options import (
    REPORT_FORMATS,
    arrays_option,
    budget_option,
    exercise_option,
    format_option,
    output_option,
    precision_option,
    progress_bar,
    reading_option,
    show,
)
from exactref.errors import InputError, located
from exactref.reports.document import Report, Reveal


@click.command()
@click.argument("solutions", metavar="SOLUTION...", nargs=-1, type=click.Path())
@click.option("--cases", type=click.Path(), help="A case file.  [default: generated cases]")
@click.option(
    "--case",
    "picked",
    metavar="ID|JSON",
    multiple=True,
    help="Run only this case: its id, or the case as JSON.",
)
@exercise_option
@arrays_option
@budget_option
@precision_option
@reading_option
@click.option(
    "--command", metavar="CMD", help="Run this program instead of Python. See docs/audit.md."
)
@click.option("--python", metavar="PATH", help="The interpreter that runs the solutions.")
@click.option("--fresh", type=int, help="Random cases to add.  [default: 24, or 0 with --cases]")
@click.option("--seed", type=int, help="For the random cases.  [default: 0]")
@click.option(
    "--timeout", type=float, metavar="SECONDS", help="The limit on one call.  [default: 10]"
)
@click.option(
    "--memory", type=int, metavar="MB", help="The limit on one solution.  [default: 2048]"
)
@click.option(
    "--shrink",
    type=int,
    metavar="N",
    help="Find a small failing input for the first N solutions that fail.  [default: 5]",
)
@click.option(
    "--verdicts-only", is_flag=True, help="Do not say why solutions fail, which is faster."
)
@click.option("-j", "--jobs", type=int, help="Solutions to run at once.  [default: one a core]")
@click.option("--strict", is_flag=True, help="Exit 1 for a difference in rounding too.")
@click.option(
    "--ignore",
    metavar="PATTERN",
    multiple=True,
    help="Leave out a folder's files that match, such as '*.pdf'.",
)
@click.option("--learner", is_flag=True, help="Reveal no hidden case, and confine solutions.")
@click.option(
    "--allow-read",
    metavar="PATH",
    multiple=True,
    help="With --learner, a file or folder that all solutions may read.",
)
@click.option("--unconfined", is_flag=True, help="With --learner, let solutions read your files.")
@click.option(
    "--reveal",
    type=click.Choice(get_args(Reveal)),
    default="after_published",
    show_default=True,
    help="When Gradescope shows which hidden cases passed.",
)
@format_option(*REPORT_FORMATS, "csv", "gradescope")
@output_option
def audit(
    picked: tuple[str, ...],
    strict: bool,
    reveal: Reveal,
    form: str,
    output: str | None,
    **options: Any,
) -> None:
    """Run solutions against exact answers: is a difference rounding or a bug, and which bug?

    A SOLUTION is a Python file, a notebook or a folder of them. Each runs in a child process, with
    your rights. Under --learner or --format gradescope it is confined to its own files.

    \b
    Examples:
      exactref audit solution.py
      exactref audit submissions/ --cases cases.json --learner -o grades.csv
      exactref audit --command "node race.js" --exercise race_to_settle

    \b
    In the table, each case has a mark:
      . pass   ~ rounding   ? undecided   X wrong   E error   T timeout
    """
    from exactref import auditing
    from exactref.auditing.solutions import NoSolutionError
    from exactref.files.cases import parse_cases
    from exactref.reports.audits import audit_report

    inline = [text for text in picked if text.lstrip().startswith("{")]
    if inline and (options["cases"] or len(inline) < len(picked)):
        raise InputError("--case as JSON stands alone. Leave out --cases and the ids.")
    if inline:
        with located("--case"):
            options["cases"] = parse_cases(f"[{','.join(inline)}]", ".json").cases
    else:
        options["only"] = picked
    if form == "gradescope":
        options |= {"learner": True, "one_learner": True}
    given = {name: value for name, value in options.items() if value is not None}
    try:
        with progress_bar("solutions") as progress:
            result = auditing.audit(**given, progress=progress)
    except NoSolutionError as error:
        if form == "gradescope":  # With no results, Gradescope would blame the grader.
            show(Report("Audit", str(error), [], [], {}), form, output)
        raise
    show(audit_report(result, form, strict)._replace(reveal=reveal), form, output)
    raise SystemExit(result.exit_status(strict))
