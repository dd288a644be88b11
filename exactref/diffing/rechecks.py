"""Comparing two reports of `recheck --format json`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from exactref.diffing.changes import Change, Diff, Edit, Kind, same_answer
from exactref.errors import InputError
from exactref.files.cases import FORMAT, check_format
from exactref.files.json_reading import parse_json
from exactref.numbers.text import brief
from exactref.records import UNCLAIMED

_SEVERITY = {"sound": 0, "unchecked": 1, "loose": 1, "fragile": 2, "wrong": 3, "failing": 3}


class SavedRecheck(NamedTuple):
    tests: Mapping[str, Mapping[str, Any]]  # By id.


def recheck_in(text: str) -> SavedRecheck | None:
    """Read a recheck report, or give None if `text` is some other file."""
    try:
        data = parse_json(text) if '"tests"' in text else None
    except InputError:
        return None
    if not isinstance(data, dict) or not isinstance(data.get("tests"), list) or "cases" in data:
        return None
    check_format(data.get("format", FORMAT))
    for index, test in enumerate(data["tests"]):
        is_named = isinstance(test, dict) and isinstance(test.get("id"), str)
        if not is_named or test.get("verdict") not in [*_SEVERITY]:
            raise InputError(
                f"tests[{index}] is {brief(test)}, but needs an id and a verdict, one of "
                f"{', '.join(_SEVERITY)}. Run the recheck again."
            )
    return SavedRecheck({test["id"]: test for test in data["tests"]})


def diff_rechecks(old: SavedRecheck, new: SavedRecheck) -> Diff:
    changes = []
    for name in {**old.tests, **new.tests}:
        was, now = old.tests.get(name, {}), new.tests.get(name, {})
        verdicts = Edit("verdict", *(side.get("verdict", UNCLAIMED) for side in (was, now)))
        if not (was and now):
            changes.append(Change("added" if now else "removed", name, [verdicts]))
            continue
        edits = [verdicts] if verdicts.old != verdicts.new else []
        if was.get("call") and was["call"] == now.get("call"):
            answers = (Edit(key, was.get(key), now.get(key)) for key in ("exact", "got"))
            edits += [edit for edit in answers if not same_answer(edit.old, edit.new)]
        worse = _SEVERITY[verdicts.new] - _SEVERITY[verdicts.old]
        is_fixed = worse < 0 and verdicts.new != "unchecked"
        kind: Kind = "regression" if worse > 0 else "fix" if is_fixed else "changed"
        changes += [Change(kind, name, edits)] * bool(edits)
    return Diff("rechecks", changes, len(old.tests.keys() & new.tests.keys()))
