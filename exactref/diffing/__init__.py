"""What changed between two case files, or two reports, by meaning and not by spelling."""

import os
from pathlib import Path

from exactref.collector import collector_paused
from exactref.diffing.case_files import diff_cases
from exactref.diffing.changes import Diff
from exactref.diffing.reports import diff_audits, diff_rechecks
from exactref.diffing.saved_reports import SavedReport, report_in
from exactref.errors import InputError, located
from exactref.files.cases import CaseFile, parse_cases, read_text
from exactref.lookup import built_in_parameters

_KINDS = {"cases": "a case file", "audits": "an audit report", "rechecks": "a recheck report"}


@collector_paused()
def diff(old: str | os.PathLike[str], new: str | os.PathLike[str]) -> Diff:
    """Compare two case files, or two JSON reports of `audit` or `recheck`. No code is run."""
    before, after = _read(old), _read(new)
    if isinstance(before, CaseFile) and isinstance(after, CaseFile):
        return diff_cases(before, after, (old, new))
    match before, after:
        case SavedReport("audits", was), SavedReport("audits", now):
            return diff_audits(was, now)
        case SavedReport("rechecks", was), SavedReport("rechecks", now):
            return diff_rechecks(was, now)
    first, second = (_KINDS[getattr(side, "subject", "cases")] for side in (before, after))
    raise InputError(f"{old} is {first} and {new} {second}. Give two of one kind.")


def _read(path: str | os.PathLike[str]) -> CaseFile | SavedReport:
    with located(path):
        text = read_text(path)
        return report_in(text) or parse_cases(text, Path(path).suffix, built_in_parameters)
