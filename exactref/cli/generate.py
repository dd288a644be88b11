"""`exactref generate`."""

from functools import partial
from shlex import quote
from typing import TYPE_CHECKING, Any

import click

from exactref.cli import options
from exactref.errors import InputError

if TYPE_CHECKING:
    from exactref.files.cases import CaseFile
    from exactref.generation.solutions import SolutionFile

_SOLUTION: dict[str, Any] = {"metavar": "PATH", "multiple": True, "type": click.Path()}


@click.command()
@click.argument("exercise", shell_complete=options.complete_exercise)
@click.option("-n", type=int, help="Number of cases.  [default: the fewest that catch all it can]")
@click.option("--like", metavar="CASES", type=click.Path(), help="A file of a few example inputs.")
@click.option("--valid", metavar="FILE.py:NAME", help="Returns whether an input is allowed.")
@click.option("--seed", type=int, help="Repeat a run.  [default: drawn, and recorded in the file]")
@options.cases_output_option
@options.precision_option
@click.option("--round", "decimals", type=int, help="For a grader that rounds to so many decimals.")
@options.arrays_option
@options.budget_option
@click.option(
    "--with",
    "with_tags",
    metavar="TAG|all",
    multiple=True,
    help="Add a kind of extreme case, such as overflow, or all kinds.",
)
@click.option("--without", metavar="TAG", multiple=True, help="Leave out a kind, such as tie.")
@click.option("--keep", metavar="FILE", type=click.Path(), help="Put these cases first.")
@click.option("--right", help="Right solutions, which must pass every new case.", **_SOLUTION)
@click.option("--wrong", help="Wrong solutions, which some case should fail.", **_SOLUTION)
@click.option("--check", is_flag=True, help="Only compare with the -o file; exit 1 if it differs.")
@click.option("--verbose", is_flag=True, help="Show which case catches which mistake.")
@options.format_option("text", "json", "markdown", "html")
def generate(
    exercise: str,
    output: str | None,
    right: tuple[str, ...],
    wrong: tuple[str, ...],
    arrays: list[str] | None,
    budget: int,
    check: bool,
    verbose: bool,
    form: str,
    **choices: Any,
) -> None:
    """Write hidden tests that are fair to right solutions and catch wrong ones.

    EXERCISE is your function, as file.py:name, with --like; or race_to_settle or momentum_descent.
    A report on the cases goes to stdout. Without -o, the cases go there and the report to stderr.

    \b
    Examples:
      exactref generate ref.py:softmax --like examples.json --valid ref.py:valid
      exactref generate race_to_settle -n 11 -o cases.json
      exactref generate race_to_settle -n 15 --keep cases.json -o cases.json
      exactref generate race_to_settle --check -o cases.json
    """
    from exactref import generation
    from exactref.files.cases import read_cases
    from exactref.files.writing import is_same_file
    from exactref.generation.recorded import is_from_an_earlier_version, recorded_options
    from exactref.lookup import exercise_for, find_exercise
    from exactref.reports.formats import render
    from exactref.reports.suites import suite_report

    found, stored = find_exercise(exercise, arrays, budget), None
    given = {key: value for key, value in choices.items() if value not in (None, ())}
    if check:
        if not output:
            raise InputError("--check needs the file to compare with. Add -o FILE.")
        stored = read_cases(output, found.parameters)
        found, given = exercise_for(stored, found), recorded_options(stored) | given
        if "seed" not in given:
            raise InputError(
                f"{output} records no seed, so its cases cannot be generated again. "
                "Give --seed, or check its answers with `exactref check`."
            )
    elif output and is_same_file(given.get("keep"), output):
        # A file that grows keeps its seed, unless that is 0, which anyone would try.
        seed = recorded_options(read_cases(output, found.parameters)).get("seed")
        given.setdefault("seed", seed or None)
    with options.progress_bar("cases") as progress:
        given |= {"right": _from_files(right), "wrong": _from_files(wrong)}
        suite = generation.generate(found, progress=progress, **given)
    if stored:
        status = _compare(stored, suite.file, str(output), form)
        if status and is_from_an_earlier_version(stored):
            path = quote(str(output))
            click.echo(
                f"{path} is from an earlier version of exactref, which chose other cases. To check"
                " them and keep them, run this once:\n"
                f"  exactref generate {quote(exercise)} -n {len(stored.cases)}"
                f" --keep {path} -o {path}",
                err=True,
            )
        raise SystemExit(status)
    report = suite_report(suite, verbose=verbose or form == "html", narrow=form == "text")
    if output:
        suite.save(output, force=options.is_forced())
        options.show(report, form)
    else:
        click.echo(suite.text().encode(), nl=False)
        click.echo(render(report, form), nl=False, err=True)


def _from_files(paths: tuple[str, ...]) -> list["SolutionFile"]:
    if not paths:
        return []
    from exactref.auditing import solution_answers
    from exactref.auditing.jobs import Runner
    from exactref.auditing.processes import Limits
    from exactref.auditing.solutions import find_solutions
    from exactref.generation.solutions import SolutionFile

    # A search asks each solution many times, and starting Python takes longer than most answers.
    runner = click.get_current_context().with_resource(Runner(Limits(), jobs=1))
    names = [solution.name for solution in find_solutions(paths, None)]
    return [SolutionFile(name, partial(solution_answers, runner, name)) for name in names]


def _compare(stored: "CaseFile", fresh: "CaseFile", path: str, form: str) -> int:
    from exactref.diffing.case_files import diff_cases
    from exactref.reports.changes import diff_report

    changes = diff_cases(stored, fresh, (path, "a fresh run"))
    options.show(diff_report(changes, path, "a fresh run"), form)
    return int(not changes.ok)
