"""Finding an exercise by its name. A case file alone never makes code run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from exactref.errors import InputError
from exactref.exercise import Exercise
from exactref.files.cases import CaseFile
from exactref.momentum.descent import DESCENT
from exactref.momentum.race import RACE
from exactref.numbers.text import brief

ExerciseSpec = str | Exercise | Callable[..., Any]

BUILT_IN: Mapping[str, Exercise] = {each.name: each for each in (RACE, DESCENT)}
_CHOICES = f"{', '.join(BUILT_IN)}, or file.py:name for your own"


def find_exercise(
    spec: ExerciseSpec, arrays: Sequence[str] | None = None, budget: int = 1
) -> Exercise:
    """Find a built-in by name, or load "file.py:name", "module:name" or a plain function.

    `arrays` names the parameters that take NumPy arrays, and `budget` raises the limits on work.
    """
    exercise = _find(spec)
    if exercise.hooks:
        return exercise
    exercise = exercise if arrays is None else replace(exercise, arrays=arrays)
    return exercise if budget == 1 else replace(exercise, budget=budget)


def _find(spec: ExerciseSpec) -> Exercise:
    if isinstance(spec, Exercise):
        return spec
    if isinstance(spec, str) and spec in BUILT_IN:
        return BUILT_IN[spec]
    if str(spec).endswith(".py"):
        raise InputError(f"{spec} is a file. Name a function in it, as {spec}:name.")
    if not (callable(spec) or ":" in str(spec)):
        raise InputError(f"there is no exercise {brief(spec)}. Give {_CHOICES}.")
    from exactref.reference.loading import load_exercise

    return load_exercise(spec)


def exercise_for(file: CaseFile, spec: ExerciseSpec | None) -> Exercise:
    """Find the exercise that was asked for, or else the built-in that the file is about."""
    if spec is not None:
        exercise = find_exercise(spec)
        if exercise in BUILT_IN.values() and file.exercise not in (None, exercise.name):
            raise InputError(f"the file is for {brief(file.exercise)}, not for {exercise.name}.")
        stated = file.header.get("arrays") if exercise.arrays is None else None
        return find_exercise(exercise, stated)
    if file.exercise is not None and file.exercise in BUILT_IN:
        return BUILT_IN[file.exercise]
    if file.exercise is None:
        keys = {key.strip().lower() for case in file.cases[:1] for key in case.args}
        for exercise in BUILT_IN.values():
            if len(keys & {name.lower() for name in exercise.parameters}) > 3:
                return exercise
    named = "names no exercise" if file.exercise is None else f"is for {brief(file.exercise)}"
    raise InputError(f"the file {named}. Pass --exercise, or exercise= in Python, with {_CHOICES}.")


def built_in_parameters(file: CaseFile) -> Sequence[str] | None:
    try:
        return exercise_for(file, None).parameters
    except InputError:
        return None
