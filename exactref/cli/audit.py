"""`exactref audit`."""

from typing import Any

import click

from exactref.cli.options import (
    REPORT_FORMATS,
    exercise_option,
    format_option,
    output_option,
    precision_option,
    progress_bar,
    show,
)
from exactref.errors import InputError, located


@click.command()
@click.argument("solutions", metavar="SOLUTION...", nargs=-1, type=click.Path())
@click.option("--cases", type=click.Path(), help="A case file.  [default: golden and fresh cases]")
@click.option("--case", "picked", metavar="ID|JSON", multiple=True, help="Only this case.")
@exercise_option
@precision_option
@click.option("--command", metavar="CMD", help="A program that speaks the JSON Lines protocol.")
@click.option("--python", metavar="PATH", help="The interpreter that runs the solutions.")
@click.option("--fresh", type=int, help="Fresh cases to add.  [default: 24, or 0 with --cases]")
@click.option("--seed", type=int, help="For the fresh cases.  [default: 0]")
@click.option("--timeout", type=float, metavar="SECONDS", help="For one call.  [default: 10]")
@click.option("--memory", type=int, metavar="MB", help="For one solution.  [default: 2048]")
@click.option("--shrink", type=int, metavar="N", help="Shrink N failing solutions.  [default: 5]")
@click.option("-j", "--jobs", type=int, help="Solutions to run at once.  [default: one a core]")
@click.option("--strict", is_flag=True, help="Exit 1 for a difference in rounding too.")
@click.option("--learner", is_flag=True, help="Reveal no hidden input or answer.")
@format_option(*REPORT_FORMATS, "gradescope")
@output_option
def audit(
    picked: tuple[str, ...],
    strict: bool,
    form: str,
    output: str | None,
    **options: Any,
) -> None:
    """Run solutions against exact answers: is a difference rounding or a bug, and which bug?

    A SOLUTION is a Python file or a folder of them. Each runs in a child process, with your
    rights: this is no sandbox, but --command can put one around it.

    \b
    Examples:
      exactref audit solution.py
      exactref audit submissions/ --cases cases.json --format junit -o report.xml
      exactref audit --command "node race.js" --exercise race_to_settle

    \b
    In the table, each case has a mark:
      . pass   ~ rounding   ? undecided   X wrong   E error   T timeout
    """
    from exactref import auditing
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
    options["learner"] |= form == "gradescope"
    with progress_bar("solutions") as progress:
        given = {name: value for name, value in options.items() if value is not None}
        result = auditing.audit(**given, progress=progress)
    show(audit_report(result, form, strict), form, output)
    raise SystemExit(result.exit_status(strict))
