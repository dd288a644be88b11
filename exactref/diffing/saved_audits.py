"""Reading back the report that `audit --format json` wrote."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from exactref.errors import InputError, located
from exactref.files.cases import FORMAT, check_format
from exactref.files.json_reading import parse_json
from exactref.numbers.rounding import FLOAT64, FORMATS, Format
from exactref.numbers.text import brief

SEVERITY = {"pass": 0, "rounding": 1, "undecided": 2, "wrong": 3, "error": 3, "timeout": 3}
_FACTS = ("args", "expected", "got")


class Outcome(NamedTuple):
    """How a solution did, on all its cases or on one."""

    name: str  # The solution's path, or the case's id.
    verdict: str
    exercise: str
    facts: Mapping[str, Any]
    cases: Sequence["Outcome"]
    proved: Any = None  # Of a case: the error bound of each entry.
    form: Format = FLOAT64


def audit_in(text: str) -> list[Outcome] | None:
    """Read the solutions of an audit report, or give None if `text` is some other file."""
    if '"solutions"' not in text:
        return None
    try:
        data = parse_json(text)
    except InputError:
        return None
    if not isinstance(data, dict) or "solutions" not in data or "cases" in data:
        return None
    check_format(data.get("format", FORMAT))
    return _outcomes(data, "solutions", "path")


def _outcomes(parent: Mapping[str, Any], key: str, label: str) -> list[Outcome]:
    entries = parent.get(key, [])
    if not isinstance(entries, list):
        raise InputError(f"{key} is {brief(entries)}, but must be a list. Run the audit again.")
    outcomes = []
    for index, entry in enumerate(entries):
        with located(f"{key}[{index}]"):
            outcomes.append(_outcome(entry, label))
    for (name, _), count in Counter((o.name, o.exercise) for o in outcomes).most_common(1):
        if count > 1:
            raise InputError(f"duplicate {label} {brief(name)} in {key}. Keep one.")
    return outcomes


def _outcome(entry: Any, label: str) -> Outcome:
    if not isinstance(entry, dict) or not isinstance(entry.get(label), str):
        raise InputError(f"{brief(entry)} has no {label!r}. Run the audit again.")
    if entry.get("verdict") not in list(SEVERITY):
        raise InputError(
            f"verdict is {brief(entry.get('verdict'))}, but must be one of {', '.join(SEVERITY)}."
        )
    return Outcome(
        entry[label],
        entry["verdict"],
        str(entry.get("exercise")),
        {key: entry[key] for key in _FACTS if key in entry},
        _outcomes(entry, "cases", "id"),
        entry.get("proved"),
        FORMATS.get(str(entry.get("precision")), FLOAT64),  # type: ignore[call-overload]
    )
