"""The command, or the line of Python, that shows a failure again."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from exactref.auditing.case_sets import CaseSet
from exactref.auditing.protocol import as_json
from exactref.auditing.solutions import Solution
from exactref.files.fields import tolerance_fields
from exactref.files.json_text import json_text
from exactref.records import CaseResult

LONGEST_CASE = 2000  # A longer one is left in its file.


def replay(
    options: Mapping[str, Any], solution: Solution, case_set: CaseSet, result: CaseResult | None
) -> str:
    """`options` are those of the audit that differ from the defaults. No `result` means all."""
    exercise = case_set.exercise
    options = {"exercise": exercise.name, **options}
    if case_set.settings.precision != "float64":
        options["precision"] = case_set.settings.precision
    case: dict[str, Any] | None = None
    if result:
        case = {"args": result.case.args, **tolerance_fields(result.tolerance)}
    if case and len(json_text(as_json(case))) <= LONGEST_CASE:
        options = {k: v for k, v in options.items() if k not in ("cases", "fresh", "seed")}
        # One case alone may not show, as the whole file did, which parameters take arrays.
        if not exercise.hooks and any(isinstance(x, list) for x in case["args"].values()):
            options["arrays"] = list(exercise.array_parameters)
    else:
        case = None
    if solution.pickled or not isinstance(options["exercise"], str):
        return _python(
            solution, options, case and {**case, "args": exercise.received(case["args"])}
        )
    words = ["exactref", "audit"]
    if solution.path:
        words.append(f"./{solution.name}" if solution.name.startswith("-") else solution.name)
    for name, value in options.items():
        words += [f"--{name}", ",".join(value) if name == "arrays" else _word(value)]
    return shlex.join(words + (["--case", json_text(as_json(case))] if case else []))


def _word(value: Any) -> str:
    is_command = isinstance(value, Sequence) and not isinstance(value, str)
    return shlex.join(map(str, value)) if is_command else str(value)


def _python(solution: Solution, options: dict[str, Any], case: dict[str, Any] | None) -> str:
    words = [solution.source.decode() if solution.pickled else repr(solution.name)]
    if case:
        words.append(repr([case]))
    for name, value in options.items():
        is_object = name == "exercise" and not isinstance(value, str)
        words.append(f"{name}={'exercise' if is_object else repr(value)}")
    return f"exactref.audit({', '.join(words)})"
