"""What changed between two case files, or two reports, by meaning and not by spelling."""

import os
from pathlib import Path

from exactref.collector import collector_paused
from exactref.diffing.audits import diff_audits
from exactref.diffing.case_files import diff_cases
from exactref.diffing.changes import Diff
from exactref.diffing.rechecks import SavedRecheck, diff_rechecks, recheck_in
from exactref.diffing.saved_audits import Outcome, audit_in
from exactref.errors import InputError, located
from exactref.files.cases import CaseFile, parse_cases, read_text
from exactref.lookup import built_in_parameters


@collector_paused()
def diff(old: str | os.PathLike[str], new: str | os.PathLike[str]) -> Diff:
    """Compare two case files, or two JSON reports of `audit` or `recheck`. No code is run."""
    before, after = _read(old), _read(new)
    if isinstance(before, CaseFile) and isinstance(after, CaseFile):
        return diff_cases(before, after, (old, new))
    if isinstance(before, list) and isinstance(after, list):
        return diff_audits(before, after)
    if isinstance(before, SavedRecheck) and isinstance(after, SavedRecheck):
        return diff_rechecks(before, after)
    if isinstance(before, SavedRecheck) or isinstance(after, SavedRecheck):
        raise InputError(f"only one of {old} and {new} is a recheck report. Give two of one kind.")
    cases, audit = (old, new) if isinstance(before, CaseFile) else (new, old)
    raise InputError(f"{cases} is a case file and {audit} an audit report. Give two of one kind.")


def _read(path: str | os.PathLike[str]) -> CaseFile | list[Outcome] | SavedRecheck:
    with located(path):
        text, suffix = read_text(path), Path(path).suffix
        if (audit := audit_in(text)) is not None:
            return audit
        return recheck_in(text) or parse_cases(text, suffix, built_in_parameters)
