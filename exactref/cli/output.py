"""Where a command's result goes: -o and --force, and the format that a file's name asks for."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from exactref.errors import InputError
from exactref.files.checksums import pieces_with_checksum
from exactref.files.writing import check_output, is_same_file, refuse_overwriting, write_text
from exactref.reports.document import Report

Command = Callable[..., None]

FORMAT_OF_SUFFIX = {".md": "markdown", ".xml": "junit", ".htm": "html"} | {
    f".{name}": name for name in ("json", "html", "csv", "tsv", "jsonl", "xlsx", "pdf")
}
_STDOUT = ("-", "/dev/stdout")
_FORCE = "exactref.force"

force_option = click.option(
    "--force",
    is_flag=True,
    expose_value=False,
    callback=lambda ctx, param, value: ctx.meta.update({_FORCE: value}),
    help="Replace a file even if exactref did not write it, or it was edited since.",
)


def is_forced() -> bool:
    return bool(click.get_current_context().meta.get(_FORCE))


def output_option(command: Command) -> Command:
    """Add -o for a report. A path that cannot take it is refused before the work."""

    @wraps(command)
    def guarded(output: str | None, form: str, **params: Any) -> None:
        if output:
            refuse_inputs(output)
            form = _format_for(form, output)
            check_output(output, force=is_forced())
        command(output=output, form=form, **params)

    return _with_output(guarded, "Write here, in the format that the name's suffix stands for.")


def cases_output_option(command: Command) -> Command:
    """Add -o for a case file, which --keep may grow in place and --check only reads."""

    @wraps(command)
    def guarded(**params: Any) -> None:
        from exactref.files.cases import check_case_output

        if (output := params["output"]) and not params["check"]:
            grows = is_same_file(output, params["keep"])
            if not grows:
                refuse_inputs(output)
            check_case_output(output, force=grows or is_forced())
        command(**params)

    return _with_output(guarded, "Write the cases here, as JSON.")


def _with_output(command: Command, help_text: str) -> Command:
    return click.option(
        "-o",
        "--output",
        type=click.Path(dir_okay=False),
        callback=lambda ctx, param, path: None if path in _STDOUT else path,
        help=f"{help_text}  [default: stdout]",
    )(force_option(command))


def refuse_inputs(output: str) -> None:
    """Refuse an output that would replace a file that the command reads, even with --force."""
    for path in _named_files(click.get_current_context()):
        refuse_overwriting(output, path, "input")


def _named_files(ctx: click.Context) -> Iterator[str]:
    for param in ctx.command.params:
        value = None if param.name == "output" else ctx.params.get(param.name or "")
        for word in value if isinstance(value, tuple) else [value]:
            if isinstance(word, str):
                yield word.rpartition(":")[0]  # Of file.py:name.
                if isinstance(param.type, click.Path) or param.name == "source":
                    yield word


def _format_for(form: str, output: str | None) -> str:
    """Let the name of the output choose the format, unless --format does."""
    ctx = click.get_current_context()
    if not output or ctx.get_parameter_source("form") != ParameterSource.DEFAULT:
        return form
    wanted = FORMAT_OF_SUFFIX.get(Path(output).suffix.lower(), form)
    [formats] = (
        param.type.choices
        for param in ctx.command.params
        if param.name == "form" and isinstance(param.type, click.Choice)
    )
    if wanted not in formats:
        raise InputError(
            f"{output}: {ctx.command.name} has no {wanted} format. Choose another name, or give"
            f" --format with one of {', '.join(formats)}."
        )
    return wanted


def emit(text: str | Iterable[str], output: str | None) -> None:
    ctx = click.get_current_context()
    form = _format_for(ctx.params["form"], output)
    pieces = [text] if isinstance(text, str) else text
    # A format for programs gets it on stdout too, so that > FILE gives what -o FILE does.
    if output or ("output" in ctx.params and form not in ("text", "github")):
        pieces = pieces_with_checksum(pieces, form)
    if output:
        write_text(output, pieces, force=is_forced())
    else:
        sys.stdout.writelines(pieces)
        sys.stdout.flush()


def show(report: Report, form: str, output: str | None = None) -> None:
    from exactref.reports.formats import render
    from exactref.reports.renderers import json

    emit(json.pieces(report) if form == "json" else render(report, form), output)
    if form == "github" and (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        from exactref.reports.renderers.github import append_step_summary

        with open(path, "ab") as summary:
            append_step_summary(report, summary)
