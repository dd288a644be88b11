"""An audit as a `Report`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from exactref.auditing.judging import FAILING, VERDICTS, Verdict
from exactref.auditing.outcomes import Audit, CaseOutcome, SolutionOutcome
from exactref.files.cases import FORMAT
from exactref.reports.document import Item, Report, Status, Table, counted
from exactref.reports.grids import Mark, grid_tables

PER_CASE_FORMATS = ("junit", "gradescope")  # Test runners want an item for each case.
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
    counts = Counter(solution.verdict for solution in solutions)
    tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])
    summary = [*audit.warnings, f"{counted(len(solutions), 'solution')}: {tally}."]
    if form == "gradescope":  # Hidden tests show nothing, so this is all that a learner reads.
        summary += [remark for solution in solutions for remark in solution.remarks]
    exercises = list(dict.fromkeys(solution.exercise for solution in solutions))
    tables = [_overview(solutions, labels, strict)]
    if form == "html":
        tables += _grids(dict(zip(labels, solutions, strict=True)), strict)
    data = {
        "format": FORMAT,
        "verdict": audit.verdict,
        "solutions": list(map(_solution_data, solutions)),
        "warnings": audit.warnings,
    }
    return Report(f"Audit of {' and '.join(exercises)}", "\n".join(summary), items, tables, data)


def _reasons(solution: SolutionOutcome, case: CaseOutcome | None = None) -> list[str]:
    """Say why a solution did not pass: on `case`, or as a whole."""
    shown = case or solution.example or _first_worst(solution)
    lines = [*case.details] if case else _case_lines(shown)
    lines += solution.remarks
    if case and case.verdict in FAILING and solution.example:
        lines += _case_lines(solution.example)
    return lines + ([f"replay: {solution.replay}"] if solution.replay else [])


def _status(verdict: Verdict, strict: bool) -> Status:
    return "failed" if strict and verdict == "rounding" else _STATUSES.get(verdict, "error")


def _solution_item(solution: SolutionOutcome, label: str, strict: bool) -> Item:
    differing = sum(case.verdict != "pass" for case in solution.cases)
    total = counted(len(solution.cases), "case")
    return Item(
        label,
        _status(solution.verdict, strict),
        f"{solution.verdict} on {f'{differing} of' if differing else 'all'} {total}",
        _reasons(solution) if differing else (),
        label,
        solution.path if solution.is_file else None,
        (solution.example or _first_worst(solution)).line,
    )


def case_items(solution: SolutionOutcome, label: str, strict: bool) -> Iterator[Item]:
    # Without safe cases to stand on, what looks like rounding is undecided too.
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


def _first_worst(solution: SolutionOutcome) -> CaseOutcome:
    """Choose a case to show. A visible failure tells a learner more than a hidden one."""
    return max(
        solution.cases,
        key=lambda c: (c.verdict in FAILING and not c.hidden, VERDICTS.index(c.verdict)),
    )


def _overview(solutions: Sequence[SolutionOutcome], labels: list[str], strict: bool) -> Table:
    rows = [
        [
            label,
            solution.verdict,
            f"{sum(case.verdict == 'pass' for case in solution.cases)}/{len(solution.cases)}",
            _marks(solution.cases),
            solution.mistake or "",
        ]
        for solution, label in zip(solutions, labels, strict=True)
    ]
    statuses = [[None, _status(s.verdict, strict), None, None, None] for s in solutions]
    return Table("", ["solution", "verdict", "passed", "cases", "mistake"], rows, statuses)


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
        "mistake": solution.mistake,
        "remarks": solution.remarks,
        "example": solution.example and _case_data(solution.example),
        "replay": solution.replay,
        "cases": list(map(_case_data, solution.cases)),
    }


def _case_data(case: CaseOutcome) -> dict[str, Any]:
    private = ("args", "expected", "got") if case.hidden else ()
    return {key: value for key, value in case._asdict().items() if key not in private}
