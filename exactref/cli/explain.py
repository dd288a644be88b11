"""`exactref explain`."""

import os

import click

from exactref.cli import options
from exactref.errors import InputError
from exactref.numbers.reading import Reading
from exactref.numbers.rounding import Precision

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
    arrays: list[str] | None,
    precision: Precision | None,
    reading: Reading,
    budget: int,
    form: str,
    output: str | None,
) -> None:
    """Show why one case has its answer and its verdict.

    Give the case inline, or by its id in a file. The HTML page adds pictures, and works offline.

    \b
    Examples:
      exactref explain race_to_settle 'M=[[5,2],[2,2]]' 'start=[-1,2]' lr=0.5 beta=0.5 tol=0.001
      exactref explain cases.json --id ordinary --format html -o why.html
    """
    from exactref import explaining
    from exactref.checking import match_parameters
    from exactref.lookup import find_exercise
    from exactref.records import Case
    from exactref.reports.explanations import render_explanation

    if case_id is None and exercise is None and _is_exercise(source, words):
        found = find_exercise(source, arrays)
        case = Case(
            "inline case",
            match_parameters(found, options.parse_assignments(words, found.signature)),
        )
        why = explaining.explain(
            found, case, precision=precision or "float64", reading=reading, budget=budget
        )
    else:
        if len(words) + (case_id is not None) > 1:
            raise InputError("give a file and one id, or an exercise and NAME=VALUE words.")
        case_id = words[0] if words else case_id
        why = explaining.explain_file(
            source,
            case_id,
            exercise,
            precision=precision,
            reading=reading,
            arrays=arrays,
            budget=budget,
        )
    options.emit(render_explanation(why, form if form in FORMATS else "text"), output)


def _is_exercise(source: str, words: tuple[str, ...]) -> bool:
    if source in options.BUILT_IN_NAMES:
        return True
    return not os.path.exists(source) and (":" in source or any("=" in word for word in words))
