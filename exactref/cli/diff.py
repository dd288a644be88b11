"""`exactref diff`."""

import click

from exactref.cli.options import format_option, output_option, show


@click.command()
@click.argument("old", type=click.Path())
@click.argument("new", type=click.Path())
@format_option()
@output_option
def diff(old: str, new: str, form: str, output: str | None) -> None:
    """Compare two case files, or two JSON reports of audit or recheck, by meaning.

    The order of cases and the spelling of numbers do not count.
    Exits with 1 if cases changed or a result got worse.

    \b
    Examples:
      exactref diff old.json new.json
      git show main:cases.json | exactref diff /dev/stdin cases.json
      exactref diff before.json after.json --format markdown
    """
    from exactref import diffing
    from exactref.reports.changes import diff_report

    found = diffing.diff(old, new)
    show(diff_report(found, old, new, form), form, output)
    raise SystemExit(0 if found.ok else 1)
