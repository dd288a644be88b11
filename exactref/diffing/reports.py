"""Comparing two reports of `audit`, or of `recheck`."""

from collections.abc import Hashable, Iterable
from itertools import takewhile
from pathlib import PurePosixPath

from exactref.diffing.changes import Change, Diff, Edit, Kind, meaning, paired, same_answer
from exactref.diffing.error_growth import error_growth
from exactref.diffing.saved_reports import Outcome
from exactref.numbers.rounding import FLOAT64, FORMATS, Format
from exactref.records import UNCLAIMED

_FACTS = ("args", "expected", "got")


def diff_audits(old: list[Outcome], new: list[Outcome]) -> Diff:
    changes: list[Change] = []
    compared, below = 0, _below_common_folder(old) | _below_common_folder(new)
    # Two checkouts differ in their folders, and two versions of one solution in their names.
    for before, after in paired(
        old,
        new,
        lambda solution: (PurePosixPath(solution.name), solution.exercise),
        lambda solution: solution.name,
        lambda solution: (below[solution.name], solution.exercise),
        lambda solution: (solution.exercise,) if len(old) == len(new) == 1 else None,
    ):
        path = (after or before or old[0]).name
        changes += _audit_change(before, after, None, path)
        if before and after:
            compared += 1
            form = FORMATS.get(str(after.fields.get("precision")), FLOAT64)  # type: ignore[call-overload]
            for was, now in paired(before.cases, after.cases, lambda case: case.name):
                if (case := now or was) and ((was and now) or case.verdict != "pass"):
                    changes += _audit_change(was, now, case.name, path, form)
    return Diff("audits", changes, compared)


def diff_rechecks(old: list[Outcome], new: list[Outcome]) -> Diff:
    changes, compared = [], 0
    for was, now in paired(old, new, lambda test: test.name):
        name, edits = (now or was or old[0]).name, _verdict_edit(was, now)
        if not (was and now):
            changes.append(Change("added" if now else "removed", name, edits))
            continue
        compared += 1
        if was.fields.get("call") and was.fields["call"] == now.fields.get("call"):
            edits += _answer_edits(was, now, ("exact", "got"))
        worse = now.severity - was.severity
        if now.verdict == "unchecked":  # That mends nothing.
            worse = max(worse, 0)
        changes += [Change(_kind(worse), name, edits)] if edits else []
    return Diff("rechecks", changes, compared)


def _below_common_folder(solutions: list[Outcome]) -> dict[str, Hashable]:
    paths = {solution.name: PurePosixPath(solution.name).parts for solution in solutions}
    levels = zip(*(parts[:-1] for parts in paths.values()), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return {name: parts[shared:] for name, parts in paths.items()}


def _audit_change(
    old: Outcome | None, new: Outcome | None, case: str | None, path: str, form: Format = FLOAT64
) -> list[Change]:
    edits = _verdict_edit(old, new)
    newest = next(side.fields for side in (new, old) if side)
    facts = {key: newest[key] for key in _FACTS if key in newest}
    if not (old and new):
        return [Change("removed" if old else "added", case, edits, path, facts)]
    args = Edit("args", old.fields.get("args"), new.fields.get("args"))
    if None not in args and meaning(args.old) != meaning(args.new):  # Not the same test.
        return [Change("changed", case, [*edits, args], path, facts)]
    if {old.verdict, new.verdict} != {"pass"}:  # Within the tolerance, digits may come and go.
        edits += _answer_edits(old, new, ("expected", "got"))
    worse = new.severity - old.severity
    if not worse and new.verdict in ("pass", "rounding", "undecided"):
        if grown := error_growth(old.fields, new.fields, form):
            worse, edits = 1, [*edits, _error_edit(grown.old, grown.new)]
        elif shrunk := error_growth(new.fields, old.fields, form):
            worse, edits = -1, [*edits, _error_edit(shrunk.new, shrunk.old)]
    return [Change(_kind(worse), case, edits, path, facts)] if edits else []


def _kind(worse: int) -> Kind:
    return "regression" if worse > 0 else "fix" if worse < 0 else "changed"


def _verdict_edit(old: Outcome | None, new: Outcome | None) -> list[Edit]:
    edit = Edit("verdict", *(side.verdict if side else UNCLAIMED for side in (old, new)))
    return [edit] if edit.old != edit.new else []


def _answer_edits(old: Outcome, new: Outcome, keys: Iterable[str]) -> list[Edit]:
    shared = [key for key in keys if key in old.fields and key in new.fields]
    edits = (Edit(key, old.fields[key], new.fields[key]) for key in shared)
    return [edit for edit in edits if not same_answer(edit.old, edit.new)]


def _error_edit(old: float, new: float) -> Edit:
    return Edit("error in ulps", *(float(f"{min(ulps, 1e308):.3g}") for ulps in (old, new)))
