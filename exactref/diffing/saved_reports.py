"""Reading back the report that `audit` or `recheck` wrote with `--format json`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from exactref.errors import InputError, located
from exactref.files.cases import FORMAT, check_format
from exactref.files.json_reading import parse_json
from exactref.numbers.text import brief

_OF_AUDITS = {"pass": 0, "rounding": 1, "undecided": 2, "wrong": 3, "error": 3, "timeout": 3}
_OF_RECHECKS = {"sound": 0, "unchecked": 1, "loose": 1, "fragile": 2, "wrong": 3, "failing": 3}
# For each list in a report: the key that names an entry, and how bad each verdict is.
_LISTS = {
    "solutions": ("path", _OF_AUDITS),
    "cases": ("id", _OF_AUDITS),
    "tests": ("id", _OF_RECHECKS),
}


class Outcome(NamedTuple):
    """How a solution did, on all its cases or on one, or how a test did."""

    name: str
    verdict: str
    severity: int
    fields: Mapping[str, Any]  # As the report has them.
    cases: Sequence["Outcome"]

    @property
    def exercise(self) -> str:
        return str(self.fields.get("exercise"))


class SavedReport(NamedTuple):
    subject: Literal["audits", "rechecks"]
    outcomes: list[Outcome]


def report_in(text: str) -> SavedReport | None:
    """Read a report, or give None if `text` is some other file."""
    try:
        data = parse_json(text) if '"solutions"' in text or '"tests"' in text else None
    except InputError:
        return None
    if not isinstance(data, dict) or "cases" in data or not data.keys() & {"solutions", "tests"}:
        return None
    check_format(data.get("format", FORMAT))
    if "solutions" in data:
        return SavedReport("audits", _outcomes(data, "solutions"))
    return SavedReport("rechecks", _outcomes(data, "tests"))


def _outcomes(parent: Mapping[str, Any], key: str) -> list[Outcome]:
    entries, (label, severities) = parent.get(key, []), _LISTS[key]
    if not isinstance(entries, list):
        raise InputError(f"{key} is {brief(entries)}, but must be a list. Write the report again.")
    outcomes = []
    for index, entry in enumerate(entries):
        with located(f"{key}[{index}]"):
            outcomes.append(_outcome(entry, label, severities))
    for (name, _), count in Counter((o.name, o.exercise) for o in outcomes).most_common(1):
        if count > 1 and key != "tests":  # Two doctests may share an id.
            raise InputError(f"duplicate {label} {brief(name)} in {key}. Keep one.")
    return outcomes


def _outcome(entry: Any, label: str, severities: Mapping[str, int]) -> Outcome:
    if not isinstance(entry, dict) or not isinstance(entry.get(label), str):
        raise InputError(f"{brief(entry)} has no {label!r}. Write the report again.")
    if (verdict := entry.get("verdict")) not in list(severities):
        raise InputError(
            f"verdict is {brief(verdict)}, but must be one of {', '.join(severities)}."
        )
    return Outcome(entry[label], verdict, severities[verdict], entry, _outcomes(entry, "cases"))
