"""`exactref generate`."""

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from exactref.cli import options
from exactref.errors import InputError

if TYPE_CHECKING:
    from exactref.exercise import Exercise
    from exactref.files.cases import CaseFile
    from exactref.records import Mistake

_SOLUTION: dict[str, Any] = {"metavar": "PATH", "multiple": True, "type": click.Path()}


@click.command()
@click.argument("exercise", shell_complete=options.complete_exercise)
@click.option("-n", type=int, help="So many cases.  [default: the fewest that cover all it knows]")
@click.option("--seed", type=int, help="Another seed gives other numbers.  [default: 0]")
@options.output_option
@options.precision_option
@click.option("--round", "decimals", type=int, help="For a grader that rounds to so many decimals.")
@click.option("--without", metavar="TAG", multiple=True, help="Leave out a kind, such as overflow.")
@click.option("--keep", metavar="FILE", type=click.Path(), help="Start from these cases.")
@click.option("--right", help="Solutions that every new case must pass.", **_SOLUTION)
@click.option("--wrong", help="Solutions that some case should catch.", **_SOLUTION)
@click.option("--check", is_flag=True, help="Write nothing; exit with 1 if the -o file is stale.")
@options.format_option("text", "json", "markdown", "html")
def generate(
    exercise: str,
    output: str | None,
    right: tuple[str, ...],
    wrong: tuple[str, ...],
    check: bool,
    form: str,
    **choices: Any,
) -> None:
    """Write hidden tests that are fair to right solutions and catch wrong ones.

    With -o, the table of cases against mistakes goes to stdout. Without it the cases do, and
    the table goes to stderr.

    \b
    Examples:
      exactref generate race_to_settle -n 11 -o cases.json
      exactref generate race_to_settle -n 15 --keep cases.json -o cases.json
      exactref generate race_to_settle --check -o cases.json
    """
    from exactref import generation
    from exactref.files.cases import read_cases
    from exactref.lookup import find_exercise
    from exactref.reports.formats import render
    from exactref.reports.suites import suite_report

    found, stored = find_exercise(exercise), None
    given = {key: value for key, value in choices.items() if value not in (None, ())}
    if check:
        if not output:
            raise InputError("--check needs the file to compare with. Add -o FILE.")
        stored = read_cases(output, found.parameters)
        given = generation.recipe_of(stored) | given
    with options.progress_bar("cases") as progress:
        given |= {"right": _from_files(found, right), "wrong": _from_files(found, wrong)}
        suite = generation.generate(found, progress=progress, **given)
    if stored:
        raise SystemExit(_compare(stored, suite.file, str(output), form))
    if output:
        suite.save(output)
        options.show(suite_report(suite), form)
    else:
        click.echo(suite.text().encode(), nl=False)
        click.echo(render(suite_report(suite), form), nl=False, err=True)


def _from_files(exercise: "Exercise", paths: tuple[str, ...]) -> list["Mistake"]:
    if not paths:
        return []
    from exactref.auditing import solution_answers
    from exactref.auditing.solutions import find_solutions
    from exactref.records import Mistake

    names = [solution.name for solution in find_solutions(paths, None)]
    return [Mistake(name, "", partial(solution_answers, name, exercise)) for name in names]


def _compare(stored: "CaseFile", fresh: "CaseFile", path: str, form: str) -> int:
    from exactref.diffing.cases import diff_cases
    from exactref.reports.changes import diff_report

    changes = diff_cases(stored, fresh, (path, "a fresh run"))
    options.show(diff_report(changes, path, "a fresh run"), form)
    return int(not changes.ok)
