"""`exactref explain`."""

import os

import click

from exactref.cli import options
from exactref.errors import InputError
from exactref.numbers.reading import Reading
from exactref.numbers.rounding import Precision


@click.command()
@click.argument("source", metavar="EXERCISE|FILE", shell_complete=options.complete_exercise)
@click.argument("words", metavar="[NAME=VALUE...|ID]", nargs=-1)
@click.option("--id", "case_id", metavar="ID", help="The case of FILE to explain.")
@options.exercise_option
@options.precision_option
@options.reading_option
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "html"]),
    help="[default: text, or html if the output's name ends in .html]",
)
@options.output_option
def explain(
    source: str,
    words: tuple[str, ...],
    case_id: str | None,
    exercise: str | None,
    precision: Precision | None,
    reading: Reading,
    form: str | None,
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
    from exactref.exercises.lookup import find_exercise
    from exactref.files.writing import refuse_overwriting, write_text
    from exactref.records import Case
    from exactref.reports.explanations import render_explanation

    if case_id is None and exercise is None and _is_exercise(source, words):
        found = find_exercise(source)
        case = Case("inline case", match_parameters(found, options.parse_assignments(words)))
        why = explaining.explain(found, case, precision=precision or "float64", reading=reading)
    else:
        if len(words) + (case_id is not None) > 1:
            raise InputError("give a file and one id, or an exercise and NAME=VALUE words.")
        refuse_overwriting(output, source, "case file")
        case_id = words[0] if words else case_id
        why = explaining.explain_file(
            source, case_id, exercise, precision=precision, reading=reading
        )
    text = render_explanation(why, form or ("html" if str(output).endswith(".html") else "text"))
    if output:
        write_text(output, text)
    else:
        click.echo(text, nl=False)


def _is_exercise(source: str, words: tuple[str, ...]) -> bool:
    if source in options.BUILT_IN_NAMES:
        return True
    return not os.path.exists(source) and (":" in source or any("=" in word for word in words))
