"""Cases as a spreadsheet saves them: a row of column names, then a case a row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from exactref.errors import InputError, located
from exactref.files.claims import Cell
from exactref.files.fields import CASE_KEYS, TOLERANCE_KEYS, layout
from exactref.files.json_text import parse_value
from exactref.limits import MAX_FILE_BYTES
from exactref.numbers.text import brief

_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+(?:[eE][+-]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_VALUE_KEYS = ("args", "expected", *TOLERANCE_KEYS)
_LIST_HINT = 'A list goes in one cell, in quotes, as "[1, 2]".'


def table_rows(text: str, parameters: tuple[str, ...] | None) -> Iterator[tuple[int, Any]]:
    """Give each row's line number and its fields. An empty cell is an absent field."""
    start, delimiter = _find_header(text, parameters or ())
    [(line, names), *rows] = _filled_rows(text, start, delimiter)
    names = [name.removeprefix("args.") for name in names]
    with located(f"line {line}"):
        _check_names(names)
        plan = layout(tuple(filter(None, names)), parameters)
    typed = {*plan.args, *(plan.known[key] for key in _VALUE_KEYS if key in plan.known)}
    listed = {plan.known[key] for key in ("tags", "catches") if key in plan.known}
    decimal_commas = delimiter != "," and any(
        _DECIMAL_COMMA.fullmatch(cell) and not _MAYBE_THOUSANDS.fullmatch(cell)
        for _, row in rows
        for name, cell in zip(names, row, strict=False)
        if name in typed
    )
    # A first column with no name holds row numbers.
    named = {0, *(index for index, name in enumerate(names) if name)}
    for line, row in rows:
        if stray := [cell for index, cell in enumerate(row) if cell and index not in named]:
            raise InputError(
                f"line {line}: {brief(stray[0])} is under no column name. {_LIST_HINT}"
            )
        fields = {name: cell for name, cell in zip(names, row, strict=False) if name and cell}
        for name, cell in fields.items():
            try:
                if name == plan.known.get("expected"):
                    fields[name] = _claim(cell, decimal_commas)
                elif name in typed or (name in listed and cell[0] == "["):
                    fields[name] = _cell_value(cell, decimal_commas)
            except InputError as error:
                # Until the parameters are known, such a column may be the author's prose.
                if parameters is not None or name not in plan.args:
                    raise InputError(f"line {line}: {name}: {error}") from None
        yield line, fields


def _find_header(text: str, parameters: Sequence[str]) -> tuple[int, str]:
    """Find the line, perhaps under a title, and the delimiter that give most column names."""
    known = {*CASE_KEYS, *map(str.lower, parameters)}
    lines = text[: 2**16].split("\n")[:50]

    def names_found(choice: tuple[int, str]) -> tuple[int, int]:
        cells = {cell.strip(' "').lower() for cell in lines[choice[0]].split(choice[1])}
        return len(cells & known), sum(cell.removeprefix("args.").isidentifier() for cell in cells)

    best = max(((n, mark) for n in range(len(lines)) for mark in ",;\t"), key=names_found)
    if not any(names_found(best)):
        raise InputError("neither JSON nor a table. CSV needs column names in its first row.")
    return best


def _filled_rows(text: str, start: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    # The csv module has one limit for the whole process, too low for a long vector.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    lines = io.StringIO(text.split("\n", start)[-1])
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]) or line == start + 1:
                yield line, cells
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: not valid CSV: {error}. Check its quotes.") from None


def _check_names(names: Sequence[str]) -> None:
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise InputError(f"duplicate column {brief(name)}. Keep one.")
        if re.search(r"\[\d+]$", name):
            raise InputError(f"column {brief(name)} holds one entry of a list. {_LIST_HINT}")


def _cell_value(cell: str, decimal_commas: bool) -> Any:
    if decimal_commas and _DECIMAL_COMMA.fullmatch(cell):
        return parse_value(cell.replace(",", "."))
    if _DECIMAL_COMMA.fullmatch(cell) or (decimal_commas and _MAYBE_THOUSANDS.fullmatch(cell)):
        raise InputError(
            f"{brief(cell)} can be read in two ways. Write decimals with a point throughout,"
            " thousands with no separator, and lists in brackets."
        )
    return parse_value(cell)


def _claim(cell: str, decimal_commas: bool) -> Any:
    """Leave 0101 or None as it stands, since the answer may be text."""
    if cell[0] in "[({\"'" or _DECIMAL_COMMA.fullmatch(cell) or _MAYBE_THOUSANDS.fullmatch(cell):
        return _cell_value(cell, decimal_commas)
    return Cell(cell)
