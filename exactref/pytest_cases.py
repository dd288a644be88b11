"""What the pytest plugin hands to a test as `golden_case`."""

import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from exactref.auditing import SolutionOutcome, audit
from exactref.auditing.solutions import Given, Solution, find_solutions
from exactref.auditing.suites import file_suite, golden_suite
from exactref.exercises.base import Exercise
from exactref.exercises.lookup import BUILT_IN, find_exercise
from exactref.numbers.reading import as_received
from exactref.records import Answer, Args
from exactref.reports.audits import case_items
from exactref.reports.renderers.escaping import BACKSLASH, log_safe, printable_lines


class GoldenCase(NamedTuple):
    id: str
    args: Args  # As a float program receives them.
    expected: Answer
    outcome_of: Callable[[Given], SolutionOutcome]
    strict: bool

    def check(self, solution: Given) -> None:
        """Fail the test unless `solution`, a function or a file, passes this case."""
        __tracebackhide__ = True
        outcome = self.outcome_of(solution)
        items = {item.name: item for item in case_items(outcome, outcome.path, self.strict)}
        item = items[self.id]
        if item.status == "warning":  # Rounding is an excuse only if the safe cases pass.
            added = (other for name, other in items.items() if name.startswith("golden-"))
            item = next((other for other in added if other.status in ("failed", "error")), item)
        text = log_safe("\n".join(printable_lines([item.headline, *item.details])), BACKSLASH)
        if item.status == "warning":
            warnings.warn(text, stacklevel=2)
        elif item.status != "passed":
            pytest.fail(text, pytrace=False)

    def __repr__(self) -> str:
        return f"<golden case {self.id}>"


def golden_cases(
    folders: Sequence[Path],
    cases: str | os.PathLike[str] | Exercise,
    exercise: Any = None,
    strict: bool = False,
    **options: Any,
) -> list[GoldenCase]:
    """Read a marker's arguments. Relative paths are looked for in `folders`."""

    def located(name: Any) -> Any:
        paths = (folder / name for folder in folders if not callable(name))
        return next((os.path.relpath(path) for path in paths if path.exists()), name)

    if isinstance(exercise, str) and ".py:" in exercise:
        module, _, function = exercise.rpartition(":")
        exercise = f"{os.path.abspath(located(module))}:{function}"
    precision = options.get("precision")
    file = None
    if isinstance(cases, Exercise) or (isinstance(cases, str) and cases in BUILT_IN):
        suite = golden_suite(find_exercise(cases), precision)
    else:
        file = os.path.abspath(located(cases))
        suite = file_suite(file, find_exercise(exercise) if exercise else None, precision)
    options |= {"exercise": exercise or (suite.exercise.name if file else cases), "fresh": 0}
    outcomes: dict[Solution, SolutionOutcome] = {}

    def outcome_of(solution: Given) -> SolutionOutcome:
        """Audit once for all the cases, since naming a mistake takes all the answers."""
        solution = located(solution)
        [key] = find_solutions([solution], None)
        if key not in outcomes:
            [outcomes[key]] = audit(solution, file, **options).solutions
        return outcomes[key]

    return [
        GoldenCase(r.id, as_received(dict(r.case.args)), r.expected, outcome_of, strict)
        for r in suite.results
    ]
