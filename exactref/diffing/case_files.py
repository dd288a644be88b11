"""Comparing two case files."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from exactref.diffing.changes import Change, Diff, Edit, Kind, meaning, paired, same_answer
from exactref.errors import InputError, located
from exactref.files.cases import CaseFile
from exactref.files.claims import Cell, unquoted
from exactref.files.fields import TOLERANCE_KEYS, tolerance_fields
from exactref.records import UNCLAIMED, Case, case_place


class _Entry(NamedTuple):
    case: Case
    args: Mapping[str, Hashable]  # By meaning.


def diff_cases(old: CaseFile, new: CaseFile, paths: Sequence[object]) -> Diff:
    settings = [
        Edit("exercise", old.exercise or new.exercise, new.exercise or old.exercise),
        Edit("precision", old.precision, new.precision),
        Edit("arrays", _arrays(old), _arrays(new)),
    ]
    settings = [edit for edit in settings if edit.old != edit.new]
    changes = [Change("changed", None, settings)] if settings else []
    compared = 0
    for before, after in paired(
        _entries(old, paths[0]),
        _entries(new, paths[1]),
        lambda entry: _given_id(entry.case),
        lambda entry: frozenset(entry.args.items()),
        lambda entry: None if _given_id(entry.case) else entry.case.id,
    ):
        if before and after:
            compared += 1
            if edits := [*_argument_edits(before, after), *_case_edits(before.case, after.case)]:
                changes.append(Change("changed", after.case.id, edits, facts=_facts(after.case)))
        elif entry := before or after:
            kind: Kind = "removed" if before else "added"
            changes.append(Change(kind, entry.case.id, facts=_facts(entry.case)))
    return Diff("cases", changes, compared)


def _facts(case: Case) -> dict[str, Any]:
    claim = {} if case.claimed is UNCLAIMED else {"expected": _shown(case.claimed)}
    return {"args": case.args, **claim}


def _arrays(file: CaseFile) -> Any:
    return sorted(set(file.header["arrays"])) if "arrays" in file.header else UNCLAIMED


def _given_id(case: Case) -> str | None:
    """An id that only gives a position says nothing once the cases are reordered."""
    return None if re.fullmatch(r"case-\d+", case.id) else case.id


def _entries(file: CaseFile, path: object) -> list[_Entry]:
    with located(path):
        return [_entry(case) for case in file.cases]


def _entry(case: Case) -> _Entry:
    try:
        args = {key: meaning(value) for key, value in _by_name(case.args).items()}
    except InputError as error:
        raise InputError(f"{case_place(case)}: {error}") from None
    return _Entry(case, args)


def _by_name(args: Mapping[str, Any]) -> Mapping[str, Any]:
    lowered = {key.strip().lower(): value for key, value in args.items()}
    return lowered if len(lowered) == len(args) else args


def _argument_edits(old: _Entry, new: _Entry) -> Iterator[Edit]:
    if old.args == new.args:
        return
    before, after = _by_name(old.case.args), _by_name(new.case.args)
    spelled = {key.strip().lower(): key for key in (*old.case.args, *new.case.args)}
    for key in {**before, **after}:
        if old.args.get(key) != new.args.get(key):
            name = f"args.{spelled.get(key, key)}"
            yield Edit(name, before.get(key, UNCLAIMED), after.get(key, UNCLAIMED))


def _case_edits(old: Case, new: Case) -> Iterator[Edit]:
    if old.id != new.id and _given_id(old) and _given_id(new):
        yield Edit("id", old.id, new.id)
    if not same_answer(old.claimed, new.claimed):
        yield Edit("expected", _shown(old.claimed), _shown(new.claimed))
    if old.tolerance != new.tolerance:
        before, after = tolerance_fields(old.tolerance), tolerance_fields(new.tolerance)
        for key in TOLERANCE_KEYS:
            if before.get(key) != after.get(key):
                yield Edit(key, before.get(key, UNCLAIMED), after.get(key, UNCLAIMED))
    if _visibility(old) != _visibility(new):
        yield Edit("visibility", _visibility(old), _visibility(new))
    verdicts = old.notes.get("verdict"), new.notes.get("verdict")
    if all(verdicts) and verdicts[0] != verdicts[1]:
        yield Edit("verdict", *verdicts)


def _visibility(case: Case) -> str:
    stated = str(case.notes.get("visibility") or "hidden").strip().lower()
    return "visible" if case.is_visible else stated


def _shown(claim: Any) -> Any:
    return unquoted(claim) if isinstance(claim, Cell) else claim
