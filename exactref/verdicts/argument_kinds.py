"""Deciding, once for all the cases, which lists are NumPy arrays and which strings are text."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, islice
from typing import Any

import numpy as np

from exactref.answers import agrees, leaves, leaves_of_each, plain, same_shape
from exactref.errors import InputError
from exactref.exercise import Exercise
from exactref.numbers.reading import NON_FINITE, as_received
from exactref.numbers.text import brief
from exactref.records import UNCLAIMED, Answer, Case, Tolerance, case_place
from exactref.reference.arguments import call_of
from exactref.reference.program import Program
from exactref.signatures import Kind
from exactref.verdicts.witnesses import Failure, plain_answer

_MOST_CASES = 200
_MOST_MIXTURES = 30
_SECONDS = 2.0
_ROUGHLY = Tolerance(1e-6, 1e-9)
# What a list raises where an array was meant. Other errors may be the input's own.
_WRONG_KIND = {f"raises {kind.__name__}" for kind in (TypeError, AttributeError, IndexError)}
_STATED = Kind.INT | Kind.FLOAT | Kind.BOOL | Kind.TEXT

Way = tuple[str, ...]  # The parameters that get arrays.


def array_parameters(exercise: Exercise, cases: Sequence[Case]) -> Way:
    kinds = exercise.signature.kinds
    sample = list(islice(cases, _MOST_CASES))
    given = {n for case in sample for n, x in case.args.items() if isinstance(x, np.ndarray)}
    known = tuple(name for name in kinds if name in given or name in exercise.array_parameters)
    tables = {n for case in sample for n, x in case.args.items() if _is_table(x)} - {*known}
    open_names = [n for n in kinds if n in tables and not kinds[n] & (Kind.LIST | Kind.MAPPING)]
    if not open_names:
        return known
    program = Program(exercise.reference, exercise.home)

    def answers(way: Way) -> list[Answer]:
        calls = (call_of(exercise.signature, case.args, known + way) for case in sample)
        return [plain_answer(program, call, _SECONDS) for call in calls]

    def misfits(way: Way) -> int:
        others = [each for other, each in tried.items() if other != way]
        return sum(
            isinstance(answer, Failure)
            and (answer in _WRONG_KIND or bool(way))
            and (answer in _WRONG_KIND or any(not isinstance(o[i], Failure) for o in others))
            for i, answer in enumerate(tried[way])
        )

    tried = {way: answers(way) for way in [(), tuple(open_names)]}
    mixtures = (w for n in range(1, len(open_names)) for w in combinations(open_names, n))
    for way in islice(mixtures, _MOST_MIXTURES):
        if all(map(misfits, tried)):
            tried[way] = answers(way)
    fewest = min(map(misfits, tried))
    first, *rivals = [way for way in tried if misfits(way) == fewest]
    if rivals and not given:  # Whoever passes one real array means the lists beside it.
        first = _chosen(exercise, sample, {way: tried[way] for way in (first, rivals[0])})
    return tuple(name for name in kinds if name in known + first)


def text_parameters(exercise: Exercise, cases: Sequence[Case]) -> Way:
    """Name the unannotated parameters whose strings, such as "1", are no numbers in quotes."""
    open_names = [name for name, kind in exercise.signature.kinds.items() if not kind & _STATED]
    sample = list(islice(cases, _MOST_CASES))
    texts = list(exercise.texts)
    for name in open_names:
        strings = [x for case in sample for x in leaves(case.args.get(name)) if isinstance(x, str)]
        words = [string for string in strings if isinstance(as_received(string), str)]
        if len(words) < len(strings) and (words or _takes_text(exercise, sample, name, strings)):
            texts.append(name)
    return tuple(texts)


def _takes_text(exercise: Exercise, cases: list[Case], name: str, strings: list[str]) -> bool:
    def answer(way: Exercise, case: Case) -> Answer:
        call = call_of(way.signature, case.args, way.array_parameters)
        return plain_answer(Program(way.reference, way.home), call, _SECONDS)

    if any("/" in string or string in NON_FINITE for string in strings):
        return False
    for case in (case for case in cases if str in map(type, leaves(case.args.get(name)))):
        on_numbers, on_text = answer(exercise, case), answer(replace(exercise, texts=[name]), case)
        if isinstance(on_text, Failure) or isinstance(on_numbers, Failure):
            return not isinstance(on_text, Failure)
        if all(map(str.isdigit, strings)):  # A whole number needs no quotes to keep its digits.
            return True
        if not _alike(on_numbers, on_text):
            raise InputError(
                f"{case_place(case)}: {exercise.name} gives {brief(on_numbers)} if {name} holds "
                f"numbers in quotes, and {brief(on_text)} if it holds text. Drop the quotes, or "
                f"annotate {name} with float or str."
            )
    return False


def _is_table(value: Any) -> bool:
    if not isinstance(value, list):
        return False
    try:
        return np.shape(value) is not None and not any(isinstance(x, dict) for x in value)
    except ValueError:  # Its rows differ in length.
        return False


def _chosen(exercise: Exercise, cases: Sequence[Case], tried: dict[Way, list[Answer]]) -> Way:
    """Choose between two ways that both run. Where they disagree, the claims may tell."""
    (lists, one), (arrays, other) = tried.items()
    differing = [
        (case, a, b)
        for case, a, b in zip(cases, one, other, strict=True)
        if not (isinstance(a, Failure) or isinstance(b, Failure) or _alike(a, b))
    ]
    claimed = [(plain(c.claimed), a, b) for c, a, b in differing if c.claimed is not UNCLAIMED]
    for_lists, for_arrays = (any(_alike(row[0], row[n]) for row in claimed) for n in (1, 2))
    if not differing or for_lists != for_arrays:
        return arrays if for_arrays else lists
    names = getattr(exercise.reference, "__globals__", {"np": np})
    modules = (getattr(x, "__module__", getattr(x, "__name__", "")) for x in names.values())
    knows_numpy = any(str(module).startswith("numpy") for module in modules)
    if not knows_numpy and all(same_shape(a, b) for _, a, b in differing):
        return lists  # Plain Python, which arrays would only disturb.
    case, a, b = differing[0]
    raise InputError(
        f"{case_place(case)}: {exercise.name} gives {brief(a)} on lists and {brief(b)} on NumPy "
        f"arrays. Say which is meant: --arrays {','.join(arrays)} or --arrays ''. A case file or "
        'an Exercise can hold the names under "arrays".'
    )


def _alike(a: Answer, b: Answer) -> bool:
    if not same_shape(a, b):
        return False
    # What no answer can hold, such as a generator, gets its own message from the exact run.
    pairs = ((x, y) for x, y in leaves_of_each(a, b) if isinstance(x, int | float | str | None))
    return all(x == y or agrees(x, y, _ROUGHLY) or agrees(y, x, _ROUGHLY) for x, y in pairs)
