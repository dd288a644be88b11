"""Cases as a spreadsheet saves them: a header row, then a case a row."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from typing import Any

from exactref.errors import InputError, located
from exactref.files.fields import TOLERANCE_KEYS, layout
from exactref.files.json_text import parse_value
from exactref.limits import MAX_FILE_BYTES
from exactref.numbers.text import brief

_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+(?:[eE][+-]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_VALUE_KEYS = ("args", "expected", *TOLERANCE_KEYS)


def table_rows(text: str, parameters: tuple[str, ...] | None) -> Iterator[tuple[int, Any]]:
    """Give each row's line number and its fields. An empty cell is an absent field."""
    # The header is the first row with two filled cells; a title may stand above it.
    header = re.search(r"^[^\n,;\t]*\w[^\n,;\t]*([,;\t])[^\w\n]*\w", text, re.M)
    delimiter = header[1] if header else ","
    rows = _filled_rows(text, delimiter)
    line, names = next(
        ((line, row) for line, row in rows if not header or sum(map(bool, row)) > 1), (1, [])
    )
    names = [name.removeprefix("args.") for name in names]
    with located(f"line {line}"):
        for index, name in enumerate(names):
            if name and name in names[:index]:
                raise InputError(f"duplicate column {brief(name)}. Keep one.")
        plan = layout(tuple(filter(None, names)), parameters)
    typed = {*plan.args, *(plan.known[key] for key in _VALUE_KEYS if key in plan.known)}
    listed = {plan.known[key] for key in ("tags", "catches") if key in plan.known}
    body = list(rows)
    commas = delimiter != "," and any(
        _DECIMAL_COMMA.fullmatch(cell) and not _MAYBE_THOUSANDS.fullmatch(cell)
        for _, row in body
        for name, cell in zip(names, row, strict=False)
        if name in typed
    )
    for line, row in body:
        fields = {}
        with located(f"line {line}"):
            if any(row[len(names) :]):
                raise InputError(
                    f"the row has {len(row)} cells under {len(names)} column names."
                    ' Put quotes around a cell that holds a list, as in "[1, 2]".'
                )
            for name, cell in zip(names, row, strict=False):
                if cell and (name in typed or (name in listed and cell[0] == "[")):
                    # Until the parameters are known, any column may be the author's prose.
                    unsure = parameters is None and name in plan.args
                    fields[name] = cell
                    with suppress(InputError) if unsure else nullcontext():
                        fields[name] = _cell_value(name, cell, commas)
                elif cell and name:
                    fields[name] = cell
        yield line, fields


def _filled_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    # The csv module has one limit for the whole process, too low for a long vector.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    lines = io.StringIO(text)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        if any(cells := [cell.strip() for cell in row]):
            yield reader.line_num, cells


def _cell_value(name: str, cell: str, decimal_commas: bool) -> Any:
    if decimal_commas and _DECIMAL_COMMA.fullmatch(cell):
        cell = cell.replace(",", ".")
    elif _DECIMAL_COMMA.fullmatch(cell) or (decimal_commas and _MAYBE_THOUSANDS.fullmatch(cell)):
        raise InputError(
            f"{name} is {brief(cell)}, which can be read in two ways. Write decimals with a"
            " point throughout, thousands with no separator, and lists in brackets."
        )
    try:
        return parse_value(cell)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
