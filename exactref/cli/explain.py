"""`exactref explain`."""

import os
from typing import Any

import click

from exactref.cli import options
from exactref.errors import InputError

FORMATS = ("text", "json", "html")


@click.command()
@click.argument("source", metavar="EXERCISE|FILE", shell_complete=options.complete_exercise)
@click.argument("words", metavar="[NAME=VALUE...|ID]", nargs=-1)
@click.option("--id", "case_id", metavar="ID", help="The case of FILE to explain.")
@options.exercise_option
@options.arrays_option
@options.precision_option
@options.reading_option
@options.budget_option
@options.format_option(*FORMATS)
@options.output_option
def explain(
    source: str,
    words: tuple[str, ...],
    case_id: str | None,
    exercise: str | None,
    form: str,
    output: str | None,
    **choices: Any,
) -> None:
    """Show why one case has its answer and its verdict.

    Give the case as `run` takes it, or by its id in a case file. For your own function it lists
    the lines that lose the most digits. The HTML page adds pictures, and works offline.

    \b
    Examples:
      exactref explain roots.py:small_root b=1e5 c=0.1
      exactref explain race_to_settle 'M=[[5,2],[2,2]]' 'start=[-1,2]' lr=0.5 beta=0.5 tol=0.001
      exactref explain cases.json --id ordinary --format html -o why.html
    """
    from exactref import explaining
    from exactref.checking import match_parameters
    from exactref.lookup import find_exercise
    from exactref.records import Case
    from exactref.reports.explanations import render_explanation

    if case_id is None and exercise is None and _is_exercise(source, words):
        found = find_exercise(source, choices["arrays"])
        args = match_parameters(found, options.parse_assignments(words, found.signature))
        choices["precision"] = choices["precision"] or "float64"
        why = explaining.explain(found, Case("inline case", args), **choices)
    elif len(words) + (case_id is not None) > 1:
        raise InputError("give a file and one id, or an exercise and NAME=VALUE words.")
    else:
        why = explaining.explain_file(source, words[0] if words else case_id, exercise, **choices)
    options.emit(render_explanation(why, form if form in FORMATS else "text"), output)


def _is_exercise(source: str, words: tuple[str, ...]) -> bool:
    if source in options.BUILT_IN_NAMES:
        return True
    return not os.path.exists(source) and (":" in source or any("=" in word for word in words))
