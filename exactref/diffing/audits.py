"""Comparing two audit reports."""

from collections.abc import Callable, Hashable
from itertools import takewhile
from pathlib import PurePosixPath

from exactref.diffing.changes import Change, Diff, Edit, Kind, meaning, paired, same_answer
from exactref.diffing.error_growth import error_growth
from exactref.diffing.saved_audits import SEVERITY, Outcome
from exactref.numbers.rounding import FLOAT64, Format
from exactref.records import UNCLAIMED


def diff_audits(old: list[Outcome], new: list[Outcome]) -> Diff:
    changes: list[Change] = []
    compared = 0
    # Two checkouts differ in their folders, and two versions of one solution in their names.
    for before, after in paired(
        old,
        new,
        lambda solution: (PurePosixPath(solution.name), solution.exercise),
        lambda solution: solution.name,
        _path_below_common_folder(old, new),
        lambda solution: (solution.exercise,) if len(old) == len(new) == 1 else None,
    ):
        path = (after or before or old[0]).name
        changes += _outcome_change(before, after, None, path)
        if before and after:
            compared += 1
            for was, now in paired(before.cases, after.cases, lambda case: case.name):
                if was and now:
                    changes += _outcome_change(was, now, now.name, path, after.form)
                elif (case := was or now) and case.verdict != "pass":
                    changes += _outcome_change(was, now, case.name, path)
    return Diff("audits", changes, compared)


def _path_below_common_folder(*reports: list[Outcome]) -> Callable[[Outcome], Hashable]:
    below: dict[str, tuple[str, ...]] = {}
    for report in reports:
        paths = {solution.name: PurePosixPath(solution.name).parts for solution in report}
        levels = zip(*(parts[:-1] for parts in paths.values()), strict=False)
        shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
        below |= {name: parts[shared:] for name, parts in paths.items()}
    return lambda solution: (below[solution.name], solution.exercise)


def _outcome_change(
    old: Outcome | None, new: Outcome | None, case: str | None, path: str, form: Format = FLOAT64
) -> list[Change]:
    verdicts = Edit("verdict", *(side.verdict if side else UNCLAIMED for side in (old, new)))
    newest = next(side.facts for side in (new, old) if side)
    if not (old and new):
        return [Change("removed" if old else "added", case, [verdicts], path, newest)]
    edits = [verdicts] if old.verdict != new.verdict else []
    facts = {
        key: Edit(key, old.facts[key], new.facts[key]) for key in old.facts if key in new.facts
    }
    if "args" in facts and meaning(facts["args"].old) != meaning(facts["args"].new):
        return [
            Change("changed", case, [*edits, facts["args"]], path, newest)
        ]  # Not the same test.
    if {old.verdict, new.verdict} != {"pass"}:  # Within the tolerance, digits may come and go.
        answers = (facts[key] for key in ("expected", "got") if key in facts)
        edits += [edit for edit in answers if not same_answer(edit.old, edit.new)]
    worse = SEVERITY[new.verdict] - SEVERITY[old.verdict]
    if not worse and new.verdict in ("pass", "rounding", "undecided"):
        sides = [{**side.facts, "proved": side.proved} for side in (old, new)]
        if grown := error_growth(sides[0], sides[1], form):
            worse, edits = 1, [*edits, _error_edit(grown.old, grown.new)]
        elif shrunk := error_growth(sides[1], sides[0], form):
            worse, edits = -1, [*edits, _error_edit(shrunk.new, shrunk.old)]
    kind: Kind = "regression" if worse > 0 else "fix" if worse < 0 else "changed"
    return [Change(kind, case, edits, path, newest)] if edits else []


def _error_edit(old: float, new: float) -> Edit:
    return Edit("error in ulps", *(float(f"{min(ulps, 1e308):.3g}") for ulps in (old, new)))
