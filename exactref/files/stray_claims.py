"""Answers that an author put under keys of their own, where nothing would check them."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from exactref.answers import leaves
from exactref.files.claims import unquoted
from exactref.files.fields import NOTE_KEYS
from exactref.records import UNCLAIMED, CaseResult

_PLAIN_NOTES = re.compile(
    r"my_.*|visibility|hidden|points|marks|max_?score|difficulty|timeout|seed|reviewed|"
    r"name|title|description|notes?|comments?|author|date|row|index|no\.?|#|unnamed: \d+",
    re.IGNORECASE,
)


def stray_claims(results: Iterable[CaseResult], header: Mapping[str, Any]) -> list[str]:
    """Name the keys that may hold answers and never stand beside `expected`."""
    suspects: dict[str, None] = {}
    cleared, claims, count = set(NOTE_KEYS), 0, 0
    for result in results:
        notes, count = result.case.notes, count + 1
        if result.case.claimed is not UNCLAIMED:
            claims += 1
            cleared.update(notes)
            continue
        for key in notes:
            if key not in suspects and key not in cleared and _may_answer(notes[key], result):
                suspects[key] = None
    for key, value in header.items():  # Such as a list of answers after the list of cases.
        is_table = isinstance(value, list | dict) and len(value) == count
        if is_table and not claims and re.search("answer|expect|output|result", key.lower()):
            suspects[key] = None
    return [key for key in suspects if key not in cleared and not _PLAIN_NOTES.fullmatch(key)]


def _may_answer(note: Any, result: CaseResult) -> bool:
    """Prose is no answer, unless the answer holds text too."""
    # A spreadsheet may have written 0,72.
    values = leaves(unquoted(note.replace(",", ".") if _is_bare(note) else note))
    if any(not isinstance(value, str) for value in values):
        return True
    return any(isinstance(leaf, str) for leaf in leaves(result.expected))


def _is_bare(note: Any) -> bool:
    return isinstance(note, str) and not note.startswith(("[", "(", "{"))
