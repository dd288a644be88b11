"""The command line. Each command has a module of its name, loaded only when it is used."""

import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from exactref.errors import ExactrefError

COMMANDS = ["run", "check", "recheck", "generate", "export", "audit", "diff", "explain"]
COULD_NOT_CHECK = 2


class _Terminated(KeyboardInterrupt):
    """Raised on SIGTERM, so that children and scratch files are cleared away as after Ctrl-C."""


def _terminate(number: int, frame: object) -> None:
    raise _Terminated


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    before = signal.signal(signal.SIGTERM, _terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"exactref.cli.{cmd_name}"), cmd_name)
        command.short_help = (command.help or "").partition("\n")[0]  # Wrapped, and not cut.
        return command

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # Its encoding may lack a letter of an id.
            sys.stdout.reconfigure(errors="backslashreplace")
        if threading.current_thread() is threading.main_thread():
            ctx.with_resource(_unwinding_on_sigterm())
        # Click would exit with 1 on an interrupt or a closed pipe, and 1 means a finding.
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt as stop:
            click.echo("exactref: interrupted", err=True)
            ctx.exit(128 + (signal.SIGTERM if isinstance(stop, _Terminated) else signal.SIGINT))
        except RecursionError:
            click.echo("exactref: lists or calls nest too deeply. Flatten them.", err=True)
        except MemoryError:
            click.echo("exactref: out of memory. Split the input, or allow more.", err=True)
        except ExactrefError as error:
            click.echo(f"exactref: {error}", err=True)
        except OSError as error:
            # Python flushes stdout once more as it exits, which must not fail again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if not isinstance(error, BrokenPipeError):
                click.echo(f"exactref: {error.filename or 'output'}: {error.strerror}.", err=True)
        ctx.exit(COULD_NOT_CHECK)


@click.group(
    "exactref",
    cls=_Commands,
    commands=dict.fromkeys(COMMANDS),  # Click takes its "Did you mean" from these names.
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="exactref")
def main() -> None:
    """Run numerical Python in exact arithmetic, and find what hangs on rounding.

    \b
    Examples:
      exactref run stats.py:mean 'xs=[0.1, 0.2]'
      exactref recheck tests/
      exactref generate stats.py:mean --like examples.json -n 11 -o cases.json
      exactref audit solution.py --exercise stats.py:mean --cases cases.json

    Exits with 0 if all is well, 1 on a finding, and 2 if it could not check.
    """
