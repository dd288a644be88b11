"""`explain`: why one case has its answer and its verdict."""

import os
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

from exactref import verdicts
from exactref.checking import check_one, claim_is_wrong, open_cases
from exactref.errors import BudgetError, ExactrefError, InputError, located
from exactref.exercise import Exercise, Insight
from exactref.lookup import ExerciseSpec, find_exercise
from exactref.numbers.reading import Reading
from exactref.numbers.rounding import Precision
from exactref.numbers.text import brief
from exactref.records import Case, CaseResult, LossyLine, Settings, case_place

_TOO_LONG_FOR_LINES = "The run is too long to trace its error to lines. Allow more with --budget."


class Explanation(NamedTuple):
    exercise: Exercise
    settings: Settings
    result: CaseResult
    evidence: Sequence[str] = ()  # Of a user's own function.
    lossy_lines: Sequence[LossyLine] = ()  # Of the same, the worst first.
    insight: Insight | None = None  # Of a built-in exercise.

    @property
    def losses(self) -> Sequence[Any]:
        """For each run of a built-in exercise, the losses that decide the answer."""
        return self.insight.data["runs"] if self.insight else ()

    @property
    def analysis(self) -> Any:
        """The modes and the tuning of a built-in exercise, or None."""
        return self.insight and self.insight.data["analysis"]


def explain(
    exercise: ExerciseSpec,
    case: Mapping[str, Any] | Case,
    *,
    precision: Precision = "float64",
    reading: Reading = "written",
    arrays: Sequence[str] | None = None,
    budget: int = 1,
) -> Explanation:
    """Explain one case: a mapping of arguments, or a whole case as a case file spells it.

    >>> args = {"M": [[5, 2], [2, 2]], "start": [-1, 2], "lr": 0.5, "beta": 0.5, "tol": 0.001}
    >>> steep = explain("race_to_settle", args).analysis.modes[-1]
    >>> steep.eigenvalue.exact, steep.share.exact, steep.motion["momentum"].regime
    ('6', '0', 'unstable')
    """
    found, settings = find_exercise(exercise, arrays, budget), Settings(precision, reading)
    result = check_one(found, case, settings)
    if result.verdict == "unchecked":
        raise ExactrefError(f"{case_place(result.case)}: {result.reason}")
    if found.hooks:
        return Explanation(found, settings, result, insight=found.hooks.explain(result, settings))
    got = result.claimed if claim_is_wrong(result) else result.expected
    # `evidence` speaks of the numbers as written.
    evidence = verdicts.evidence(found, result, got) if reading == "written" else ()
    try:
        lossy_lines = verdicts.lossy_lines(found, result.case, settings)
    except BudgetError:  # They need a run without blocks, which the verdict may not have.
        lossy_lines, evidence = [], [*evidence, _TOO_LONG_FOR_LINES]
    return Explanation(found, settings, result, evidence, lossy_lines)


def explain_file(
    path: str | os.PathLike[str],
    case_id: str | None = None,
    exercise: ExerciseSpec | None = None,
    *,
    precision: Precision | None = None,
    reading: Reading = "written",
    arrays: Sequence[str] | None = None,
    budget: int = 1,
) -> Explanation:
    """Explain one case of a file. A file of one case needs no id."""
    found, file = open_cases(path, exercise)
    with located(path):
        case, found = _pick(file.cases, case_id), find_exercise(found, arrays)
        precision, names = precision or file.precision, set(found.parameters)
        # As in `check`, the whole file decides which arguments are arrays.
        if found.arrays is None and case.args.keys() <= names:
            found = verdicts.settled(found, [c for c in file.cases if c.args.keys() <= names])
        return explain(found, case, precision=precision, reading=reading, budget=budget)


def _pick(cases: Sequence[Case], case_id: str | None) -> Case:
    by_id = {case.id: case for case in cases}
    if case_id in by_id:
        return by_id[case_id]
    if case_id is None:
        if len(cases) == 1:
            return cases[0]
        raise InputError(f"the file holds {len(cases):,} cases. Give an id: {brief(list(by_id))}.")
    close = get_close_matches(case_id, by_id, 1)
    fix = f"Did you mean {brief(close[0])}?" if close else f"The ids are {brief(list(by_id))}."
    raise InputError(f"no case has the id {brief(case_id)}. {fix}")
