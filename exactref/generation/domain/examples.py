"""Reading what an author gives for `like` and `valid`, and refusing what cannot serve."""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from exactref import verdicts
from exactref.checking import open_cases, prepared_cases
from exactref.errors import InputError, located
from exactref.exercise import Exercise
from exactref.generation.domain import Domain, Validity
from exactref.generation.domain.inference import completed, infer_domain
from exactref.generation.float_calls import float_answer
from exactref.lookup import find_exercise
from exactref.numbers.text import brief
from exactref.records import Case, case_place
from exactref.reference.guard import explained

Like = Iterable[Case | Mapping[str, Any]] | str | os.PathLike[str]
Valid = Callable[..., object] | str

_MOST_EXAMPLES = 50  # Of a larger file, so many are used, spread evenly.


def read_domain(exercise: Exercise, like: Like, valid: Valid | None) -> Domain:
    """Describe the valid inputs. The domain's exercise has its array parameters settled."""
    place = "like"
    if isinstance(like, str | os.PathLike):
        exercise, file = open_cases(like, exercise)
        place, like = os.fspath(like), file.cases
    elif isinstance(like, Mapping):
        raise InputError(f"like is {brief(like)}, but must be a list of cases, or a path.")
    with located(place):
        given = list(like)
        examples = list(prepared_cases(exercise, given[:: max(len(given) // _MOST_EXAMPLES, 1)]))
    drawn = () if examples else infer_domain(exercise, ()).examples
    exercise = verdicts.settled(exercise, examples or [Case("", args) for args in drawn])
    with located(place):
        examples = _runnable(exercise, examples)
    validity = read_validity(exercise, valid, examples) if valid else None
    return infer_domain(exercise, [case.args for case in examples], validity)


def _runnable(exercise: Exercise, examples: list[Case]) -> list[Case]:
    """Leave out cases that the reference turns down: a file may test its errors too."""
    answers = [float_answer(exercise, exercise.reference, case.args) for case in examples]
    pairs = zip(examples, answers, strict=True)
    cases = [case for case, answer in pairs if not isinstance(answer, Exception)]
    if examples and not cases:
        raise InputError(f"no example runs. {case_place(examples[0])}: {explained(answers[0])}")
    return cases


def valid_function(valid: Valid) -> Callable[..., object]:
    is_named = isinstance(valid, str) and ":" in valid
    function = find_exercise(valid).reference if is_named else valid
    if not callable(function):
        raise InputError(f"valid is {brief(valid)}, but must be a function or file.py:name.")
    return function


def read_validity(exercise: Exercise, valid: Valid, examples: list[Case]) -> Validity:
    function = valid_function(valid)
    parameters = inspect.signature(function).parameters.values()
    named = [p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
    required = {p.name for p in named if p.default is p.empty}
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters)
    taken = {*exercise.parameters} if takes_any else {p.name for p in named}
    needed = {*exercise.parameters} - {*exercise.optional_parameters}
    if not (needed <= taken and required <= {*exercise.parameters}):
        raise InputError(
            f"valid must take the parameters of {exercise.name}: {', '.join(exercise.parameters)}."
        )

    def by_keyword(*first: Any, **named: Any) -> Any:
        named |= zip(exercise.signature.positional_only, first, strict=False)
        return function(**{name: value for name, value in named.items() if name in taken})

    def answer(caller: Exercise, args: Mapping[str, Any]) -> Any:
        return float_answer(caller, by_keyword, args)

    # It gets arrays where the reference does, unless it can only take lists.
    lists = Exercise(function, arrays=())
    complete = [completed(exercise, case.args) for case in examples]
    fails = any(isinstance(answer(exercise, args), Exception) for args in complete)
    caller = lists if fails and exercise.array_parameters and not takes_any else exercise
    for case, args in zip(examples, complete, strict=True):
        if isinstance(got := answer(caller, args), Exception):
            raise InputError(
                f"valid fails on {case_place(case)}: {explained(answer(exercise, args))}"
            )
        if not _is_yes(got):
            raise InputError(
                f"valid returns {brief(got)} for {case_place(case)}, but an example must be "
                "valid. Mend the one that is wrong."
            )
    return Validity(lambda args: _is_yes(answer(caller, args)), required, taken)


def _is_yes(answer: Any) -> bool:
    return bool(answer) and not isinstance(answer, Exception | list)
