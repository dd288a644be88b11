"""Reading a case file from JSON, JSON Lines or CSV, and writing it as JSON."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from exactref.collector import collector_paused
from exactref.errors import InputError, located
from exactref.files.checksums import JSON_KEY, with_checksum
from exactref.files.fields import (
    FILE_KEYS,
    NOTE_KEYS,
    TOLERANCE_KEYS,
    known_keys,
    layout,
    read_case,
    read_names,
    refuse_misspelt,
    tolerance_fields,
)
from exactref.files.json_reading import parse_json, parse_json_file
from exactref.files.json_text import json_text
from exactref.files.packing import Packed
from exactref.files.tables import lines_of, table_rows
from exactref.files.writing import AnyPath, check_output, holds_users_work, is_same_file, write_text
from exactref.limits import MAX_FILE_BYTES
from exactref.numbers.rounding import FORMATS, Precision
from exactref.numbers.text import brief
from exactref.records import UNCLAIMED, Case
from exactref.signatures import Signature

FORMAT = 1
_HEADER_KEYS = (*FILE_KEYS, *TOLERANCE_KEYS, "generated")
_OTHER_FORMATS = (".csv", ".tsv", ".jsonl", ".xlsx", ".html", ".xml", ".md", ".py")
Rows = Iterable[tuple[int, Any]]  # The fields of each case, after its line or its index.
# An exercise's parameters, or a way to find them from a file's header and first case.
Parameters = Signature | Sequence[str] | Callable[["CaseFile"], Sequence[str] | None] | None


class CaseFile(NamedTuple):
    exercise: str | None
    cases: Sequence[Case]
    header: Mapping[str, Any]  # Every other top-level field, the author's included.
    path: str = ""  # Of the file that its cases were read from.

    @property
    def precision(self) -> Precision:
        precision: Precision = self.header.get("precision", "float64")
        return precision


def read_cases(path: str | os.PathLike[str], parameters: Parameters = None) -> CaseFile:
    """Read a case file.

    In a case with no `args`, `parameters` tells the arguments from the author's own fields.
    Without it, every unknown key there is taken for an argument.
    """
    with located(path):
        file = parse_cases(read_text(path), Path(path).suffix, parameters)
    return file._replace(path=os.fspath(path))


def read_text(path: str | os.PathLike[str]) -> str:
    try:
        with open(path, encoding="utf-8-sig") as file:
            size, pieces = os.fstat(file.fileno()).st_size, []
            # A pipe has no size, so count as well.
            while size <= MAX_FILE_BYTES and (piece := file.read(2**20)):
                pieces.append(piece)
                size = max(size, (len(pieces) - 1) * 2**20 + len(piece))
    except OSError as error:
        raise InputError(f"cannot read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text. Save it as JSON or CSV in UTF-8.") from None
    if size > MAX_FILE_BYTES:
        raise InputError(f"larger than the limit of {MAX_FILE_BYTES >> 20} MiB. Split it.")
    return "".join(pieces)


@collector_paused()
def parse_cases(text: str, suffix: str, parameters: Parameters = None) -> CaseFile:
    """Read the text of a case file whose name ends in `suffix`."""
    if not text or text.isspace():
        raise InputError("the file is empty. Add a case.")
    if text.startswith("```"):
        raise InputError("line 1 opens a Markdown code block. Remove the ``` lines.")
    if suffix.lower() not in (".json", ".jsonl") and not re.match(r"\s*[\[{]", text):
        if callable(parameters):  # The columns of a table are read by what they stand for.
            parameters = parameters(_case_file({}, islice(table_rows(text), 1), "line {}", None))
        signature = parameters if isinstance(parameters, Signature) else None
        rows = table_rows(text, _names(parameters), signature)
        return _case_file({}, rows, "line {}", parameters)
    if re.match(r"\s*{.*}[ \t]*\n\s*{", text):
        numbered = enumerate(lines_of(text), 1)
        lines = ((n, parse_json(line.rstrip(), n)) for n, line in numbered if not line.isspace())
        first = next(lines)
        if _is_header(first[1]):
            return _case_file(first[1], lines, "line {}", parameters)
        return _case_file({}, chain([first], lines), "line {}", parameters)
    return cases_in(parse_json_file(text), parameters)


def cases_in(data: Any, parameters: Parameters = None) -> CaseFile:
    """Read parsed JSON: a whole case file, a bare list of cases, or one case."""
    header, cases = {}, data
    if isinstance(data, dict):
        if key := known_keys(list(data), ["cases"]).get("cases"):
            header, cases = {name: data[name] for name in data if name != key}, data[key]
        elif _is_header(data):
            header, cases = data, []
        else:
            refuse_misspelt(list(data), ["cases"])
            cases = [data]
    if not isinstance(cases, list | Packed):
        check_format(header.get("format", FORMAT))
        raise InputError(f'found {brief(cases)}, but needs a list, as in {{"cases": [...]}}.')
    return _case_file(header, enumerate(cases), "cases[{}]", parameters)


def check_format(version: Any) -> None:
    if str(version) not in (f"{FORMAT}", f"{FORMAT}.0"):
        raise InputError(
            f"format is {brief(version)}, but this exactref reads format version {FORMAT}."
            " For a newer file, upgrade exactref."
        )


def case_file_text(file: CaseFile) -> str:
    """Write format 1, a case a line. The same cases always give the same bytes."""
    named = {} if file.exercise is None else {"exercise": file.exercise}
    head = json_text({"format": FORMAT, **named, **file.header}, ascii_only=False)
    lines = ",\n".join(json_text(_fields(case), ascii_only=False) for case in file.cases)
    return f'{head[:-1]}, "cases": [\n{lines}\n]}}\n'


def check_case_output(path: AnyPath, *, force: bool = False) -> None:
    if Path(path).suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"{path}: cases are written as JSON. Give a name that ends in .json.")
    check_output(path, force=force)


def save_cases(file: CaseFile, path: AnyPath, *, force: bool = False) -> None:
    """Write a case file. It may replace the one that it grew from, since it holds all of that."""
    grows = is_same_file(path, file.path)
    check_case_output(path, force=force or grows)
    text = case_file_text(file)
    # With no checksum, a file of the author's own cases stays theirs as it grows.
    if not (grows and holds_users_work(path)):
        text = with_checksum(text, "json")
    write_text(path, text, force=force or grows)


def _fields(case: Case) -> dict[str, Any]:
    fields: dict[str, Any] = {"id": case.id, "args": case.args}
    if case.claimed is not UNCLAIMED:
        fields["expected"] = case.claimed
    ours_first = {key: case.notes[key] for key in NOTE_KEYS if key in case.notes}
    return {**fields, **tolerance_fields(case.tolerance), **ours_first, **case.notes}


def _is_header(fields: Any) -> bool:
    """Tell a first line about the whole file from a case."""
    if not isinstance(fields, dict):
        return False
    known = known_keys(list(fields), (*_HEADER_KEYS, "id", "args", "expected", "cases"))
    is_case = known.keys() & {"id", "args", "expected", "cases"}
    return not is_case and ("format" in known or len(known) == len(fields))


def _read_header(fields: Mapping[str, Any]) -> dict[str, Any]:
    ours = {key: name for name, key in known_keys(list(fields), _HEADER_KEYS).items()}
    header = {ours.get(key, key): value for key, value in fields.items() if key != JSON_KEY}
    check_format(header.get("format", FORMAT))
    if "arrays" in header:
        header["arrays"] = read_names(header["arrays"])
    absent = [key for key in (*FILE_KEYS, *TOLERANCE_KEYS, "cases") if key not in header]
    refuse_misspelt([key for key in fields if key not in ours], absent)
    return header


def _names(parameters: Signature | Sequence[str] | None) -> tuple[str, ...] | None:
    names = parameters.kinds if isinstance(parameters, Signature) else parameters
    return None if names is None else tuple(names)


def _case_file(top: Mapping[str, Any], rows: Rows, place: str, parameters: Parameters) -> CaseFile:
    if callable(parameters):
        opening = list(islice(rest := iter(rows), 1))
        rows, parameters = chain(opening, rest), parameters(_case_file(top, opening, place, None))
    names, header = _names(parameters), _read_header(top)
    shared = {key: header.pop(key) for key in TOLERANCE_KEYS if key in header}
    cases = Packed[Case]()
    seen: dict[str, int] = {}
    for number, fields in rows:
        try:
            if not isinstance(fields, dict):
                raise InputError(f'found {brief(fields)}, but needs a case: {{"args": {{...}}}}.')
            plan = layout(tuple(fields), names)
            for key in FILE_KEYS:
                if key in plan.known:
                    _share(header, key, fields[plan.known[key]])
            case = read_case(fields, plan, f"case-{len(cases) + 1}", shared)
            if seen.setdefault(case.id, number) != number:
                first = place.format(seen[case.id])
                raise InputError(f"duplicate id {brief(case.id)}, also at {first}. Rename one.")
        except InputError as error:
            raise InputError(f"{place.format(number)}: {error}") from None
        cases.append(case)
    check_format(header.pop("format", FORMAT))
    exercise = header.pop("exercise", None)
    if not isinstance(exercise, str | None):
        raise InputError(f"exercise is {brief(exercise)}, but must be a name.")
    file = CaseFile(exercise, cases.finished(), header)
    if file.precision not in list(FORMATS):
        choices = ", ".join(FORMATS)
        raise InputError(f"precision is {brief(file.precision)}, but must be one of {choices}.")
    return file


def _share(header: dict[str, Any], key: str, value: Any) -> None:
    value = read_names(value) if key == "arrays" else value
    if header.setdefault(key, value) != value:
        raise InputError(
            f"{key} is {brief(value)} here and {brief(header[key])} earlier."
            " A file has only one: split it."
        )
