"""`check`: the exact answer and the verdict for each of many cases."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from difflib import get_close_matches
from numbers import Real
from typing import Any, NamedTuple

from exactref import verdicts
from exactref.answers import agrees, leaves_of_each, plain, same_shape
from exactref.collector import collector_paused
from exactref.errors import InputError, located
from exactref.exercise import Exercise
from exactref.files.cases import CaseFile, cases_in, read_cases
from exactref.files.claims import with_typed_claim
from exactref.files.packing import packed
from exactref.lookup import ExerciseSpec, built_in_parameters, exercise_for, find_exercise
from exactref.numbers.reading import OTHER_READING, Reading, as_received, as_written
from exactref.numbers.rounding import FORMATS, Precision
from exactref.numbers.text import brief
from exactref.progress import Progress, quiet
from exactref.records import FAIR, UNCLAIMED, Answer, Case, CaseResult, Settings, case_place
from exactref.signatures import Kind
from exactref.verdicts.tolerances import with_advice

LARGEST_PORTION = 2048  # Cases between two reports of progress.


class CheckedFile(NamedTuple):
    exercise: Exercise
    file: CaseFile
    results: Sequence[CaseResult]
    settings: Settings
    path: str = ""


def check(
    exercise: ExerciseSpec,
    cases: Iterable[Mapping[str, Any] | Case],
    *,
    precision: Precision = "float64",
    reading: Reading = "written",
    near: float = 1e-6,
    witnesses: bool = True,
    arrays: Sequence[str] | None = None,
    budget: int = 1,
    progress: Progress = quiet,
) -> list[CaseResult]:
    """Judge each case: a mapping of arguments, or a whole case as a case file spells it.

    >>> args = {"M": [[5, 2], [2, 2]], "start": [-1, 2], "lr": 0.5, "beta": 0.5, "tol": 0.001}
    >>> [result] = check("race_to_settle", [args])
    >>> result.expected, result.verdict, result.fragility.cause
    ([1, 11], 'fragile', 'unstable mode')
    """
    found, settings = find_exercise(exercise, arrays, budget), _settings(precision, reading, near)
    settings = settings._replace(witnesses=witnesses)
    if isinstance(cases, str | Mapping) or not isinstance(cases, Iterable):
        raise InputError(f"cases is {brief(cases)}, but must be a list. check_file takes a path.")
    with collector_paused():
        prepared = list(prepared_cases(found, cases))
    results = list(_judged(verdicts.settled(found, prepared), prepared, settings, progress))
    for result in results:
        if result.is_rejected:  # As a built-in exercise does with invalid input.
            raise InputError(f"{case_place(result.case)}: {result.reason}")
    return results


def prepared_cases(exercise: Exercise, cases: Iterable[Mapping[str, Any] | Case]) -> Iterator[Case]:
    names = set(exercise.parameters)
    wholes = [name for name, kind in exercise.signature.kinds.items() if kind == Kind.INT]
    for number, given in enumerate(cases, 1):
        if type(given) is dict and given.keys() == names:
            case = Case(f"case-{number}", given)
        else:
            case = _prepare(exercise, given, number)
        for name in wholes:
            case = _with_int(case, name)
        yield case


def _judged(
    exercise: Exercise, cases: Sequence[Case], settings: Settings, progress: Progress
) -> Iterator[CaseResult]:
    portion = min(max(len(cases) // 20, 512 if exercise.hooks else 64), LARGEST_PORTION)
    for first in range(0, len(cases), portion):
        results = verdicts.assess(exercise, cases[first : first + portion], settings)
        yield from (with_advice(with_typed_claim(result), settings) for result in results)
        progress(first + len(results), len(cases))


def exact_answer(
    exercise: ExerciseSpec, args: Mapping[str, Any], *, reading: Reading = "written"
) -> Answer:
    """Give the exact answer to one case, with no verdict.

    >>> exact_answer("momentum_descent", dict(curvature=[1], w0=[1], lr=0.1, beta=0.9, steps=2))
    [0.72]
    """
    found = find_exercise(exercise)
    return verdicts.exact_answer(found, match_parameters(found, args), reading)


def check_one(exercise: Exercise, case: Mapping[str, Any] | Case, settings: Settings) -> CaseResult:
    """Judge one case, and run the float variants on it even if it is safe."""
    (result,) = check(exercise, [case], **settings._asdict())
    # A race's search for a witness stops at the first, so it may have run only some.
    if result.verdict == "unchecked" or (result.floats is not None and not exercise.hooks):
        return result
    floats = verdicts.float_answers(exercise, result.case.args, settings.precision)
    return result._replace(floats={**floats, **(result.floats or {})})


def check_file(
    path: str | os.PathLike[str],
    exercise: ExerciseSpec | None = None,
    *,
    precision: Precision | None = None,
    reading: Reading = "written",
    near: float = 1e-6,
    arrays: Sequence[str] | None = None,
    budget: int = 1,
    progress: Progress = quiet,
) -> CheckedFile:
    """Judge every case of a file, by default for the exercise and precision that it names."""
    found, file = open_cases(path, exercise)
    with located(path):
        found = find_exercise(found, arrays, budget)
        settings = _settings(precision or file.precision, reading, near)
        cases = packed(prepared_cases(found, file.cases))
        found = verdicts.settled(found, cases)
        results = packed(_judged(found, cases, settings, progress))
    return CheckedFile(found, file, results, settings, os.fspath(path))


def open_cases(
    path: str | os.PathLike[str], spec: ExerciseSpec | None
) -> tuple[Exercise, CaseFile]:
    """Read a case file, and find the exercise that it is for."""
    asked = None if spec is None else find_exercise(spec)
    file = read_cases(path, asked.signature if asked else built_in_parameters)
    with located(path):
        if not file.cases:
            raise InputError("the file holds no cases. Add one.")
        return exercise_for(file, asked), file


def claim_is_wrong(result: CaseResult) -> bool:
    """Tell whether the case claims an answer, and not the exact one."""
    claimed = result.case.claimed
    if claimed is UNCLAIMED or result.verdict == "unchecked":
        return False
    if not same_shape(result.expected, claimed := plain(claimed)):
        return True
    pairs = leaves_of_each(result.expected, claimed)
    return not all(agrees(want, _like(want, have), result.tolerance) for want, have in pairs)


def is_finding(result: CaseResult) -> bool:
    return result.verdict not in FAIR or claim_is_wrong(result)


def _like(expected: Answer, claimed: Answer) -> Answer:
    """Respell a claimed number in the answer's type: in a file, 3.0 and "3" are the count 3."""
    if type(claimed) is type(expected) or type(expected) not in (int, float):
        return claimed
    try:
        number = as_received(claimed)
        whole = type(expected) is int and type(number) is float and as_written(claimed) == expected
    except InputError:
        return claimed
    return expected if whole else number


def _settings(precision: Precision, reading: Reading, near: float) -> Settings:
    for name, value, choices in (
        ("precision", precision, FORMATS),
        ("reading", reading, OTHER_READING),
    ):
        if value not in list(choices):
            raise InputError(f"{name} is {brief(value)}, but must be {' or '.join(choices)}.")
    if not (isinstance(near, Real | Decimal) and near >= 0):
        raise InputError(f"near is {brief(near)}, but must be a number, 0 or more.")
    return Settings(precision, reading, near)


def _prepare(exercise: Exercise, case: Mapping[str, Any] | Case, number: int) -> Case:
    if not isinstance(case, Case):
        if not isinstance(case, Mapping):
            raise InputError(f"case {number} is {brief(case)}, but must map names to values.")
        with located(f"case {number}"):
            (case,) = cases_in([{"id": f"case-{number}", **case}], exercise.parameters).cases
    if tuple(case.args) == exercise.parameters:
        return case
    with located(case_place(case)):
        return case._replace(args=match_parameters(exercise, case.args))


def _with_int(case: Case, name: str) -> Case:
    """A table may spell 30 steps as 30.0, on which right solutions would raise."""
    value = case.args.get(name)
    if type(value) is float and value.is_integer():
        return case._replace(args={**case.args, name: int(as_written(value))})
    return case


def match_parameters(exercise: Exercise, args: Mapping[str, Any]) -> dict[str, Any]:
    """Spell the names as the exercise does, whatever their letter case."""
    if not isinstance(args, Mapping):
        raise InputError(f"the arguments are {brief(args)}, but must map names to values.")
    spelling = {name.lower(): name for name in exercise.parameters}
    wanted = ", ".join(exercise.parameters)
    matched = {}
    for key, value in args.items():
        folded = str(key).strip().lower()
        name = key if key in exercise.parameters else spelling.get(folded)
        if name is None:
            close = get_close_matches(folded, spelling, 1)
            fix = f"Did you mean {spelling[close[0]]}?" if close else f"It takes {wanted}."
            raise InputError(f"{exercise.name} has no parameter {brief(key)}. {fix}")
        if name in matched:
            raise InputError(f"{name} is given twice. Keep one.")
        matched[name] = value
    for name in exercise.parameters:
        if name not in matched and name not in exercise.optional_parameters:
            raise InputError(f"{name} is missing. {exercise.name} takes {wanted}.")
    return {name: matched[name] for name in exercise.parameters if name in matched}
