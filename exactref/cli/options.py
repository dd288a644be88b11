"""Options and progress that several commands share."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from exactref.cli.output import cases_output_option as cases_output_option
from exactref.cli.output import emit as emit
from exactref.cli.output import is_forced as is_forced
from exactref.cli.output import output_option as output_option
from exactref.cli.output import show as show
from exactref.errors import InputError, located
from exactref.progress import Progress, quiet
from exactref.signatures import Signature

REPORT_FORMATS = ("text", "json", "markdown", "junit", "github", "html")
BUILT_IN_NAMES = ("race_to_settle", "momentum_descent")


def complete_exercise(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
    return [name for name in BUILT_IN_NAMES if name.startswith(start)]


exercise_option = click.option(
    "--exercise",
    metavar="FUNCTION",
    shell_complete=complete_exercise,
    help="The function that defines the answers: file.py:name, module:name or a built-in's name.",
)
arrays_option = click.option(
    "--arrays",
    metavar="X,y",
    callback=lambda ctx, param, text: text if text is None else text.replace(",", " ").split(),
    help="The parameters that take NumPy arrays; '' for none.  [default: found by trying]",
)
precision_option = click.option(
    "--precision",
    type=click.Choice(["float64", "float32", "float16", "bfloat16"]),
    help="The narrowest float format that solutions may use.  [default: the file's, or float64]",
)
reading_option = click.option(
    "--reading",
    type=click.Choice(["written", "stored"]),
    default="written",
    show_default=True,
    help="Whether 0.1 means 1/10, or the double that stores it.",
)
budget_option = click.option(
    "--budget",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Allow N times the usual time and operations for each case of your own function.",
)
near_option = click.option(
    "--near",
    type=click.FloatRange(min=0),
    default=1e-6,
    show_default=True,
    help="Flag a case in which the sides of a comparison differ by less than this, relatively.",
)


def format_option(*formats: str) -> Callable[[Any], Any]:
    choice = click.Choice(formats or REPORT_FORMATS)
    text = "How to write the report.  [default: text]"
    return click.option("--format", "form", type=choice, default="text", help=text)


def parse_assignments(words: Iterable[str], signature: Signature | None = None) -> dict[str, Any]:
    """Read NAME=VALUE words. A value that the shell split at a space is joined again."""
    from exactref.files.typed_values import parse_argument

    texts: dict[str, str] = {}
    name = ""
    for word in words:
        if "=" in word:
            name, _, text = word.partition("=")
            if name in texts:
                raise InputError(f"{name!r} is given twice. Keep one.")
            texts[name] = text
        elif name and texts[name].count("[") > texts[name].count("]"):
            texts[name] += f" {word}"
        else:
            raise InputError(f"{word[:60]!r} is not NAME=VALUE, as in lr=0.1 or 'start=[1, 2]'.")
    values = {}
    for name, text in texts.items():
        with located(name):
            values[name] = parse_argument(text, name, signature)
    return values


@contextmanager
def progress_bar(unit: str) -> Iterator[Progress]:
    """Show progress on stderr if that is a terminal and the work lasts."""
    if not sys.stderr.isatty():
        yield quiet
        return
    from tqdm import tqdm

    with tqdm(unit=f" {unit}", delay=0.5, leave=False) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance
