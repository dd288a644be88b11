"""Mutants: copies of a reference with one small edit each, which stand in for wrong solutions."""

import ast
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from exactref.exercise import Exercise
from exactref.generation.mutants.calls import rounding_nudges
from exactref.generation.mutants.definitions import Definition, definitions_of
from exactref.generation.mutants.edit import Edit, Fault
from exactref.generation.mutants.running import Variant
from exactref.generation.mutants.walking import body_edits, interface_edits
from exactref.records import Args, Mistake

_WEIGHT, _WEIGHT_OF_A_GUESS = 3, 2  # An author's own mistake has 6.


class Mutant(NamedTuple):
    mistake: Mistake
    edit: Edit


def mutants_of(exercise: Exercise, examples: Sequence[Args] = ()) -> list[Mutant]:
    """List the mutants, the likeliest mistakes first. A function with no source has none."""
    definitions = definitions_of(exercise.reference)
    original = Variant(exercise, definitions)
    order = list(Fault)
    edits = sorted(_edits(exercise, definitions, examples), key=lambda e: order.index(e[1].fault))
    numbers: Counter[str] = Counter()
    mutants, seen = [], {definition.text for definition in definitions}
    for definition, edit in edits:
        if (text := definition.edited(edit)) in seen:
            continue
        seen.add(text)
        kind = edit.fault.name.lower().replace("_", " ")
        numbers[kind] += 1
        file = Path(definition.function.__code__.co_filename).name
        mistake = Mistake(
            f"{kind} {numbers[kind]}",
            edit.fault.value.format(edit.subject),
            Variant(exercise, definitions, {definition: text}, original).answers,
            _WEIGHT_OF_A_GUESS if edit.guess else _WEIGHT,
            kind,
            f"{file}:{definition.place(edit)}: {definition.line(edit)}",
        )
        mutants.append(Mutant(mistake, edit))
    return mutants


def with_moved_roundings(exercise: Exercise) -> list[Variant]:
    """Give variants whose answers differ only where a value lies near a boundary of `round`."""
    definitions = definitions_of(exercise.reference)
    return [
        Variant(exercise, definitions, {definition: definition.edited(edit)})
        for definition in definitions
        for node in ast.walk(definition.tree)
        if isinstance(node, ast.Call)
        for edit in rounding_nudges(node)
    ]


def _edits(
    exercise: Exercise, definitions: list[Definition], examples: Sequence[Args]
) -> Iterator[tuple[Definition, Edit]]:
    defaults = exercise.signature.defaults
    typical = {name: defaults.get(name, []) for name in exercise.parameters}
    for example in reversed(examples):
        typical |= {name: value for name, value in example.items() if value is not None}
    for definition in definitions[:1]:
        yield from ((definition, e) for e in interface_edits(definition.tree, typical, defaults))
    for definition in definitions:
        yield from ((definition, edit) for edit in body_edits(definition.tree))
