"""Options, progress and output that several commands share."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from itertools import chain
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from exactref.errors import InputError, located
from exactref.progress import Progress, quiet
from exactref.reports.document import Report

REPORT_FORMATS = ("text", "json", "markdown", "junit", "github", "html")
DEFAULT = ParameterSource.DEFAULT
FORMAT_OF_SUFFIX = {".json": "json", ".md": "markdown", ".xml": "junit", ".html": "html"}
BUILT_IN_NAMES = ("race_to_settle", "momentum_descent")


def complete_exercise(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
    return [name for name in BUILT_IN_NAMES if name.startswith(start)]


exercise_option = click.option(
    "--exercise",
    metavar="E",
    shell_complete=complete_exercise,
    help="A built-in name, file.py:name or module:name.",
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
near_option = click.option(
    "--near",
    type=click.FloatRange(min=0),
    default=1e-6,
    show_default=True,
    help="Flag a case whose margin is under this.",
)


def output_option(command: Callable[..., None]) -> Callable[..., None]:
    return click.option(
        "-o", "--output", type=click.Path(dir_okay=False), help="Write here, not to stdout."
    )(sparing_inputs(command))


def sparing_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Refuse an output that would replace a file that the command reads."""

    @wraps(command)
    def guarded(**params: Any) -> None:
        from exactref.files.writing import refuse_overwriting

        if output := params["output"]:
            for path in _named_files(params, output):
                refuse_overwriting(output, path, "input")
        command(**params)

    return guarded


def _named_files(params: dict[str, Any], output: str) -> Iterator[str | Path]:
    """Yield what the arguments may name: a path, the file of file.py:name, a folder's solutions."""
    # Growing a file in place is what --keep is for.
    given = [value for name, value in params.items() if name not in ("output", "keep")]
    words = chain.from_iterable(value if isinstance(value, tuple) else [value] for value in given)
    for word in (word for word in words if isinstance(word, str)):
        yield from (word, word.rpartition(":")[0])
        if output.endswith(".py") and os.path.isdir(word):
            yield from Path(word).rglob("*.py")


def format_option(*formats: str) -> Callable[[Any], Any]:
    choice = click.Choice(formats or REPORT_FORMATS)
    return click.option("--format", "form", type=choice, default="text", show_default=True)


def parse_assignments(words: Iterable[str]) -> dict[str, Any]:
    """Read NAME=VALUE words. A value that the shell split at a space is joined again."""
    from exactref.files.json_text import parse_value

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
            values[name] = parse_value(text)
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


def format_for(form: str, output: str | None) -> str:
    """Let the name of the output choose the format, unless --format does."""
    if not output or click.get_current_context().get_parameter_source("form") != DEFAULT:
        return form
    return FORMAT_OF_SUFFIX.get(Path(output).suffix.lower(), form)


def emit(text: str, output: str | None) -> None:
    from exactref.files.writing import write_text

    if output:
        write_text(output, text)
    else:
        click.echo(text, nl=False)


def show(report: Report, form: str, output: str | None = None) -> None:
    from exactref.reports.formats import render

    emit(render(report, format_for(form, output)), output)
    if form == "github" and (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        from exactref.reports.renderers.github import append_step_summary

        with open(path, "ab") as summary:
            append_step_summary(report, summary)
