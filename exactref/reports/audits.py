"""An audit as a `Report`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from exactref.auditing.judging import FAILING, VERDICTS, Verdict
from exactref.auditing.outcomes import Audit, CaseOutcome, Omission, SolutionOutcome, WorstError
from exactref.auditing.protocol import as_json
from exactref.files.cases import FORMAT
from exactref.reports.document import Item, Report, Status, Table, counted
from exactref.reports.grids import Mark, grid_tables

PER_CASE_FORMATS = ("junit", "gradescope")  # Test runners want an item for each case.
MOST_NAMED = 50  # Files that were set aside for one reason. JSON names them all.
_PRIVATE = ("args", "expected", "got", "ulps", "share", "proved")
_MARKS = dict(zip(VERDICTS, ".~?TEX", strict=True))
_STATUSES: dict[Verdict, Status] = {"pass": "passed", "rounding": "warning", "wrong": "failed"}


def audit_report(audit: Audit, form: str = "text", strict: bool = False) -> Report:
    """Build the report for one format. With `strict`, rounding is a failure."""
    solutions = audit.solutions
    several = len({solution.exercise for solution in solutions}) > 1
    labels = [f"{s.path} ({s.exercise})" if several else s.path for s in solutions]
    labelled = zip(solutions, labels, strict=True)
    if form in PER_CASE_FORMATS:
        items = [item for s, label in labelled for item in case_items(s, label, strict)]
    else:
        items = [_solution_item(s, label, strict) for s, label in labelled]
    omitted = [*_omitted(audit.unread, "not read"), *_omitted(audit.unchecked, "unchecked")]
    notes = [*audit.warnings, *_set_aside_lines(audit.set_aside)]
    if form == "gradescope":  # Hidden tests show nothing, so this is all that a learner reads.
        graded = [f"Graded: {label}." for label in labels]
        graded += [
            f"Worst error: {_error_text(s.worst_error)}." for s in solutions if s.worst_error
        ]
        remarks = [remark for solution in solutions for remark in solution.remarks]
        summary = [*graded, *remarks, *notes, *(f"{i.name}: {i.headline}" for i in omitted)]
    else:
        # What passed has no finding to hold its remarks.
        passing = (s for s in solutions if s.verdict == "pass")
        remarks = [f"{s.path}: {remark}" for s in passing for remark in s.remarks]
        summary, items = [*remarks, *notes, _tally(audit)], items + omitted
    exercises = list(dict.fromkeys(solution.exercise for solution in solutions))
    tables = [_gradebook(audit, strict) if form == "csv" else _overview(audit, labels, strict)]
    if form == "html":
        tables += _grids(dict(zip(labels, solutions, strict=True)), strict)
    data = {
        "format": FORMAT,
        "verdict": audit.verdict,
        "solutions": list(map(_solution_data, solutions)),
        "warnings": audit.warnings,
        "unread": [{"path": path, "reason": reason} for path, reason in audit.unread],
        "set_aside": [{"path": path, "reason": reason} for path, reason in audit.set_aside],
        "unchecked": [{"id": name, "reason": reason} for name, reason in audit.unchecked],
    }
    facts = {label: _facts(s) for label, s in zip(labels, solutions, strict=True)}
    title = f"Audit of {' and '.join(exercises)}"
    return Report(title, "\n".join(summary), items, tables, data, facts=facts)


def _facts(solution: SolutionOutcome) -> dict[str, str]:
    facts = {"diagnosis": solution.diagnosis, "worst error": _error_text(solution.worst_error)}
    return {name: text for name, text in facts.items() if text}


def _tally(audit: Audit) -> str:
    counts = Counter(solution.verdict for solution in audit.solutions)
    tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])
    text = f"{counted(len(audit.solutions), 'solution')}: {tally}."
    if audit.unread:
        text += f" {len(audit.unread):,} not read (--ignore what is no submission)."
    if audit.unchecked:
        text += f" {counted(len(audit.unchecked), 'case')} unchecked."
    return text


def _omitted(omissions: Sequence[Omission], verdict: str) -> list[Item]:
    return [Item(name, "error", f"{verdict}: {reason}") for name, reason in omissions]


def _set_aside_lines(files: Sequence[Omission]) -> Iterator[str]:
    for reason in dict.fromkeys(file.reason for file in files):
        names = [file.name for file in files if file.reason == reason]
        more = f", and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
        yield f"Not judged ({reason}): {', '.join(names[:MOST_NAMED])}{more}"


def _reasons(solution: SolutionOutcome, case: CaseOutcome | None = None) -> list[str]:
    """Say why a solution did not pass: on `case`, or as a whole."""
    lines = [*case.details] if case else _case_lines(_shown_case(solution))
    lines += solution.remarks
    if case and case.verdict in FAILING and solution.example:
        lines += _case_lines(solution.example)
    return lines + ([f"replay: {solution.replay}"] if solution.replay else [])


def _status(verdict: Verdict, strict: bool) -> Status:
    return "failed" if strict and verdict == "rounding" else _STATUSES.get(verdict, "error")


def _solution_item(solution: SolutionOutcome, label: str, strict: bool) -> Item:
    counts: Counter[Verdict] = Counter(
        case.verdict for case in solution.cases if case.verdict != "pass"
    )
    total = counted(len(solution.cases), "case")
    others = [
        f", {v} on {counts[v]}" for v in VERDICTS[::-1] if counts[v] and v != solution.verdict
    ]
    # A solution may be undecided as a whole, with no case that is.
    share = f"{counts[solution.verdict] or counts.total()} of" if counts else "all"
    headline = f"{solution.verdict} on {share} {total}"
    return Item(
        label,
        _status(solution.verdict, strict),
        headline + "".join(others if counts[solution.verdict] else []),
        _reasons(solution) if counts else (),
        label,
        solution.path if solution.is_file else None,
        solution.line or _shown_case(solution).line,
    )


def case_items(solution: SolutionOutcome, label: str, strict: bool) -> Iterator[Item]:
    # Unless safe cases have passed, what looks like rounding is undecided too.
    unfounded = solution.verdict == "undecided" or any(
        case.added and case.verdict != "pass" for case in solution.cases
    )
    for case in (case for case in solution.cases if not case.added):
        unsure = unfounded and case.verdict == "rounding"
        yield Item(
            case.id,
            _status("undecided" if unsure else case.verdict, strict),
            ": ".join(filter(None, [case.verdict, case.message])),
            _reasons(solution, case) if case.verdict != "pass" else (),
            label,
            solution.path if solution.is_file else None,
            case.line,
            case.hidden,
        )


def _case_lines(case: CaseOutcome) -> list[str]:
    return [f"case {case.id}: {case.message}", *(f"  {line}" for line in case.details)]


def _shown_case(solution: SolutionOutcome) -> CaseOutcome:
    """A visible failure tells a learner more than a hidden one."""
    return solution.example or max(
        solution.cases,
        key=lambda c: (c.verdict in FAILING and not c.hidden, VERDICTS.index(c.verdict)),
    )


def _gradebook(audit: Audit, strict: bool) -> Table:
    """Give each submission a row. One that was not read has no score, since 0 would be a grade."""
    rows = []
    for solution in audit.solutions:
        statuses = [item.status for item in case_items(solution, "", strict)]
        score = sum(status in ("passed", "warning") for status in statuses)
        shown = _shown_case(solution)
        note = " ".join(f"{remark.rstrip('.')}." for remark in solution.remarks) or shown.message
        scores = [str(score), str(len(statuses))]
        rows.append(
            [
                solution.path,
                solution.exercise,
                solution.verdict,
                *scores,
                solution.mistake or "",
                note,
                solution.diagnosis or "",
                *(map("{:g}".format, solution.worst_error) if solution.worst_error else ["", ""]),
            ]
        )
    rows += [
        [path, "", "not read", "", "", "", reason, "", "", ""] for path, reason in audit.unread
    ]
    columns = ["submission", "exercise", "verdict", "score", "max_score", "mistake", "note"]
    return Table("", [*columns, "diagnosis", "worst_ulps", "worst_share"], sorted(rows))


def _overview(audit: Audit, labels: list[str], strict: bool) -> Table:
    solutions = audit.solutions
    rows = [
        [
            label,
            solution.verdict,
            f"{sum(case.verdict == 'pass' for case in solution.cases)}/{len(solution.cases)}",
            _marks(solution.cases),
            *(_error_cells(solution.worst_error) if solution.worst_error else ["", ""]),
            solution.diagnosis or "",
            solution.mistake or "",
        ]
        for solution, label in zip(solutions, labels, strict=True)
    ]
    statuses = [[None, _status(s.verdict, strict), *[None] * 6] for s in solutions]
    rows += [[path, "not read", *[""] * 6] for path, _ in audit.unread]
    statuses += [[None, "error", *[None] * 6] for _ in audit.unread]
    columns = ["solution", "verdict", "passed", "cases", "worst ulps", "of tolerance"]
    return Table("", [*columns, "diagnosis", "mistake"], rows, statuses)


def _error_cells(error: WorstError) -> tuple[str, str]:
    """Spell the ulps, and the share as "5%" or, over the tolerance, as "30x"."""
    share = f"{100 * error.share:.3g}%" if error.share <= 1 else f"{error.share:g}x"
    return f"{error.ulps:g}", share.replace("infx", "inf")


def _error_text(error: WorstError | None) -> str:
    return "{} ulps, {} of the tolerance".format(*_error_cells(error)) if error else ""


def _marks(cases: Sequence[CaseOutcome]) -> str:
    marks = "".join(_MARKS[case.verdict] for case in cases)
    return marks if len(marks) <= 60 else marks[:59] + ">"


def _grids(labelled: Mapping[str, SolutionOutcome], strict: bool) -> Iterator[Table]:
    marks = {v: Mark(sign, v, _status(v, strict)) for v, sign in _MARKS.items()}
    by_exercise: dict[str, dict[str, dict[str, Mark]]] = defaultdict(dict)
    for label, solution in labelled.items():
        by_exercise[solution.exercise][label] = {c.id: marks[c.verdict] for c in solution.cases}
    for exercise, grid in by_exercise.items():
        yield from grid_tables(exercise, grid)


def _solution_data(solution: SolutionOutcome) -> dict[str, Any]:
    return {
        "path": solution.path,
        "verdict": solution.verdict,
        "exercise": solution.exercise,
        "precision": solution.precision,
        "diagnosis": solution.diagnosis,
        "line": solution.line,
        "mistake": solution.mistake,
        "worst_error": solution.worst_error and as_json(solution.worst_error._asdict()),
        "remarks": solution.remarks,
        "example": solution.example and _case_data(solution.example),
        "replay": solution.replay,
        "cases": list(map(_case_data, solution.cases)),
    }


def _case_data(case: CaseOutcome) -> dict[str, Any]:
    fields = {key: value for key, value in case._asdict().items() if key not in _PRIVATE}
    return (
        fields if case.hidden else fields | {key: as_json(getattr(case, key)) for key in _PRIVATE}
    )
