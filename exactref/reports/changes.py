"""The report of `diff`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from exactref.diffing.changes import Change, Diff, Edit
from exactref.files.cases import FORMAT
from exactref.files.json_text import json_text
from exactref.records import UNCLAIMED
from exactref.reports.cases import answer_text, arguments_text
from exactref.reports.document import Item, Report, Status, counted

LONGEST_VALUE = 200  # Characters. The JSON report holds every value whole.
_COMPARED = {"cases": "case", "audits": "solution", "rechecks": "test"}
_PLURALS = {"regression": "regressions", "fix": "fixes"}


def diff_report(found: Diff, old: str, new: str, form: str = "text") -> Report:
    counts = Counter(change.kind for change in found.changes)
    tally = ", ".join(counted(n, kind, _PLURALS.get(kind, kind)) for kind, n in counts.items())
    compared = counted(found.compared, _COMPARED[found.subject])
    summary = f"{tally or 'No change'}; {compared} in both."
    items = [_item(found, change, new, form) for change in found.changes]
    data = {
        "format": FORMAT,
        "subject": found.subject,
        "ok": found.ok,
        "compared": found.compared,
        "changes": [_change_data(change) for change in found.changes],
    }
    unchanged = [Item("diff", "passed", "no change")]
    return Report(f"Changes from {old} to {new}", summary, items or unchanged, [], data)


def _item(found: Diff, change: Change, new: str, form: str) -> Item:
    status: Status = "failed" if found.is_finding(change) else "warning"
    details = [line for edit in change.edits for line in _edit_lines(edit)]
    if form == "html":  # A page is read far from its files, so it spells out each case.
        details += _case_lines(change.facts)
    return Item(
        name=change.id or change.solution or new,
        status=status,
        headline=change.kind,
        details=details,
        group=change.solution or "",
        file=change.solution or new,
    )


def _case_lines(facts: Mapping[str, Any]) -> Iterator[str]:
    if isinstance(facts.get("args"), Mapping):
        yield f"arguments: {arguments_text(facts['args'])}"
        yield from (f"{key}: {answer_text(facts[key])}" for key in facts if key != "args")


def _edit_lines(edit: Edit) -> list[str]:
    old, new = _spelled(edit.old), _spelled(edit.new)
    if max(len(old), len(new)) > LONGEST_VALUE:
        both_lists = isinstance(edit.old, list) and isinstance(edit.new, list)
        if both_lists and len(edit.old) == len(edit.new):  # Point at the first entry to differ.
            pairs = enumerate(zip(edit.old, edit.new, strict=True))
            edits = [Edit(f"{edit.field}[{i}]", a, b) for i, (a, b) in pairs if repr(a) != repr(b)]
            more = counted(len(edits) - 1, "more entry", "more entries")
            return _edit_lines(edits[0]) + ([f"and {more}"] if len(edits) > 1 else [])
        old, new = (t if len(t) <= LONGEST_VALUE else f"{t[:LONGEST_VALUE]}..." for t in (old, new))
    retyped = " (a solution tells an int from a float)" if edit.old == edit.new else ""
    return [f"{edit.field}: {old} -> {new}{retyped}"]


def _spelled(value: Any) -> str:
    if value is UNCLAIMED:
        return "(absent)"
    return value if isinstance(value, str) else json_text(value)


def _change_data(change: Change) -> dict[str, Any]:
    edits = [
        {key: value for key, value in edit._asdict().items() if value is not UNCLAIMED}
        for edit in change.edits
    ]
    return {"kind": change.kind, "solution": change.solution, "id": change.id, "edits": edits}
