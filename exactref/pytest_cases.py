"""What the pytest plugin hands to a test as `golden_case`."""

import os
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from exactref.auditing import audit
from exactref.auditing.case_sets import file_set, golden_set
from exactref.auditing.messages import hidden_id
from exactref.auditing.solutions import Given, Solution, find_solutions
from exactref.exercise import Exercise
from exactref.lookup import BUILT_IN, find_exercise
from exactref.records import Answer, Args, CaseResult
from exactref.reports.audits import case_items
from exactref.reports.document import Item
from exactref.reports.renderers.escaping import BACKSLASH, item_text, log_safe


class GoldenCase(NamedTuple):
    id: str
    args: Args  # As a float program receives them.
    expected: Answer
    judge: Callable[[Given], Item]

    def check(self, solution: Given) -> None:
        """Fail the test unless `solution`, a function or a file, passes this case."""
        __tracebackhide__ = True
        item = self.judge(solution)
        text = log_safe(item_text(item), BACKSLASH)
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

    def nearby(name: Any) -> Any:
        paths = (folder / name for folder in folders if not callable(name))
        return next((os.path.relpath(path) for path in paths if path.exists()), name)

    if isinstance(exercise, str) and ".py:" in exercise:
        module, _, function = exercise.rpartition(":")
        exercise = f"{os.path.abspath(nearby(module))}:{function}"
    precision, arrays = options.get("precision"), options.get("arrays")
    learner, budget = options.get("learner", False), options.get("budget", 1)
    reading = options.get("reading", "written")
    if isinstance(cases, Exercise) or (isinstance(cases, str) and cases in BUILT_IN):
        stated = golden_set(find_exercise(cases, arrays, budget), precision, reading)
    else:
        named = find_exercise(exercise, arrays, budget) if exercise else None
        stated = file_set(os.path.abspath(nearby(cases)), named, precision, reading)
    options["exercise"] = exercise or (stated.exercise.name if stated.file else cases)
    options["fresh"] = options.get("fresh") or 0
    case_set = stated.with_fresh(options["fresh"], options.get("seed", 0))
    case_set = case_set.only(options.get("only", ()))
    audited: dict[Solution, list[Item]] = {}

    def judge(index: int, solution: Given) -> Item:
        """Audit once for all the cases, since naming a mistake takes all the answers."""
        solution = nearby(solution)
        [key] = find_solutions([solution], None)
        if key not in audited:
            [outcome] = audit(solution, stated, **options).solutions
            audited[key] = list(case_items(outcome, outcome.path, strict))
        return audited[key][index]

    def golden(index: int, result: CaseResult) -> GoldenCase:
        name = hidden_id(index + 1) if learner and not result.case.is_visible else result.id
        args = case_set.exercise.received(result.case.args)
        return GoldenCase(name, args, result.expected, partial(judge, index))

    def unchecked(name: str, reason: str) -> GoldenCase:
        return GoldenCase(name, {}, None, lambda _: Item(name, "error", f"unchecked: {reason}"))

    judged = starmap(golden, enumerate(case_set.checked().results))
    return [*judged, *starmap(unchecked, case_set.unchecked(learner))]
