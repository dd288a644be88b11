"""Cases as a spreadsheet saves them: a row of column names, then a case a row."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from exactref.errors import InputError, located
from exactref.files.claims import Cell
from exactref.files.fields import CASE_KEYS, TOLERANCE_KEYS, layout
from exactref.files.typed_values import parse_argument, parse_value
from exactref.limits import MAX_FILE_BYTES
from exactref.numbers.text import brief
from exactref.signatures import Signature

_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+(?:[eE][+-]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_TIGHT_PAIR = re.compile(r"(?<![\d,])\d+,\d+(?!,?\d)")  # 1,5 but not 1,5,2.
_SPACED_COMMA = re.compile(r"\d, +-?\d")
_VALUE_KEYS = ("args", "expected", *TOLERANCE_KEYS)
_LIST_HINT = 'A list goes in one cell, in quotes, as "[1, 2]".'


def lines_of(text: str) -> Iterator[str]:
    """Split at line feeds alone, and never hold all the lines."""
    return (line[0] for line in re.finditer(r".*\n|.+", text))


def table_rows(
    text: str, parameters: tuple[str, ...] | None = None, signature: Signature | None = None
) -> Iterator[tuple[int, Any]]:
    """Give each row's line number and its fields. An empty cell is an absent field."""
    start, delimiter = _find_header(text, parameters or ())
    rows = _filled_rows(text, start, delimiter)
    line, names = next(rows)
    names = [name.removeprefix("args.") for name in names]
    with located(f"line {line}"):
        _check_names(names)
        plan = layout(tuple(filter(None, names)), parameters)
    typed = {*plan.args, *(plan.known[key] for key in _VALUE_KEYS if key in plan.known)}
    listed = {plan.known[key] for key in ("tags", "catches") if key in plan.known}
    decimal_commas = delimiter != "," and any(
        _DECIMAL_COMMA.fullmatch(cell) and not _MAYBE_THOUSANDS.fullmatch(cell)
        for _, row in _filled_rows(text, start, delimiter)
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
                if name == plan.known.get("expected") and cell[0] not in "[({\"'":
                    fields[name] = Cell(_with_point(cell, delimiter, decimal_commas))
                elif name in typed:
                    value = _with_point(cell, delimiter, decimal_commas)
                    fields[name] = parse_argument(value, name, signature)
                elif name in listed and cell[0] == "[":
                    fields[name] = parse_value(cell)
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
    lines = islice(lines_of(text), start, None)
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


def _with_point(cell: str, delimiter: str, decimal_commas: bool) -> str:
    """Respell a decimal comma, and refuse a comma that may or may not be one."""
    if decimal_commas and _DECIMAL_COMMA.fullmatch(cell):
        return cell.replace(",", ".")
    if _DECIMAL_COMMA.fullmatch(cell) or (decimal_commas and _MAYBE_THOUSANDS.fullmatch(cell)):
        raise InputError(
            f"{brief(cell)} can be read in two ways. Write decimals with a point throughout,"
            " thousands with no separator, and lists in brackets."
        )
    doubtful = decimal_commas or (delimiter != "," and _SPACED_COMMA.search(cell))
    if doubtful and cell[0] in "[({" and "." not in cell and _TIGHT_PAIR.search(cell):
        raise InputError(
            f"{brief(cell)} is ambiguous, since a comma may be a decimal comma here. In a list,"
            " write decimals with a point and put a space after each comma, as in [1.5, 2]."
        )
    return cell
