"""Inferring a domain: propose many rules, and keep those that hold on every example."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from exactref.errors import InputError
from exactref.exercise import Exercise
from exactref.generation.domain import Domain, Validity
from exactref.generation.domain.layout import Field, layout_of
from exactref.generation.domain.places import Pattern, Values, is_number, label
from exactref.generation.domain.ranges import Ranges
from exactref.generation.domain.relations import relation_rules
from exactref.generation.domain.rules import Rule, length_rules, no_larger, range_rules
from exactref.generation.domain.source_hints import Hints, hints_of
from exactref.generation.domain.structure import spread_rules, structure_rules
from exactref.records import Args
from exactref.signatures import Kind

_DRAWN_EXAMPLES = 30


def infer_domain(exercise: Exercise, like: Sequence[Args], valid: Validity | None = None) -> Domain:
    """Describe the inputs that are like these, or with none, those in the exercise's ranges."""
    ranges, hints = Ranges(exercise), hints_of(exercise)
    examples = [completed(exercise, args) for args in like] or _from_ranges(exercise, ranges)
    if valid:  # An option that it cannot judge keeps its default.
        examples = [{k: v for k, v in each.items() if k in valid.taken} for each in examples]
    layout = layout_of(examples)
    axes = [axis for axis in layout.axes if axis[0] not in ranges.drawn_by_functions]
    fields = [
        _field(exercise, pattern, seen, hints, bool(valid))
        for pattern, seen in layout.leaves.items()
    ]
    proposed = _proposed(examples, axes, fields, hints) if like else ()
    rules = _shared(proposed, examples, ranges)
    return Domain(exercise, examples, axes, fields, rules, ranges, hints, valid, not like)


def narrowed(domain: Domain) -> Domain:
    """Keep closer to the examples, for inputs that judge a solution with no author to read them."""
    if domain.valid:
        return domain
    proposed = [rule for field in domain.fields if field.numbers for rule in spread_rules(field)]
    proposed += [no_larger(field) for field in domain.fields if len({*field.numbers}) > 2]
    rules = _shared(proposed, domain.examples, domain.ranges)
    return replace(domain, rules=[*domain.rules, *rules])


def _shared(rules: Iterable[Rule], examples: Sequence[Values], ranges: Ranges) -> list[Rule]:
    ranged = ranges.by_name.keys()
    return [rule for rule in rules if not rule.about <= ranged and all(map(rule.holds, examples))]


def assumptions(domain: Domain, cases: Sequence[Args]) -> list[str]:
    """Say what the cases were held to, beyond `valid` and the ranges."""
    if domain.is_from_ranges:
        return []
    fields = [field for field in domain.fields if field.pattern[0] not in domain.ranges.by_name]
    texts = [text for field in fields for text in _kinds(field, domain)]
    strictest = {rule.topic or rule.text: rule for rule in reversed(domain.rules)}
    fixed = {rule.fixes for rule in domain.rules}
    inputs = [completed(domain.exercise, args) for args in cases]
    for rule in () if domain.valid else domain.rules:
        if rule in strictest.values() and not (rule.links and {*rule.links} <= fixed):
            kept = all(map(rule.holds, inputs))
            texts.append(rule.text + " (but for a branch of the reference)" * (not kept))
    return list(dict.fromkeys(texts))


def _kinds(field: Field, domain: Domain) -> Iterator[str]:
    may_be_a_list = field.pattern in domain.axes
    if field.numbers and not field.real:
        yield f"{label(field.pattern)} is an int"
    elif not (field.numbers or field.is_text or may_be_a_list or True in field.others):
        yield f"{label(field.pattern)} is {' or '.join(map(repr, field.others))}"


def completed(exercise: Exercise, args: Args) -> Values:
    defaults = exercise.signature.defaults.items()
    simple = {k: v for k, v in defaults if v is None or is_number(v) or isinstance(v, bool | str)}
    given = simple | exercise.received(args)
    return {name: given[name] for name in exercise.parameters if name in given}


def _from_ranges(exercise: Exercise, ranges: Ranges) -> list[Values]:
    known = ranges.by_name.keys() | exercise.optional_parameters
    if missing := [name for name in exercise.parameters if name not in known]:
        raise InputError(
            f"{exercise.name} has no range for {', '.join(missing)}, and no examples, so no case "
            "can be drawn. Give a file of a few cases (--like for generate, --cases for audit), "
            "or add exercise = exactref."
            f'Exercise({exercise.name}, ranges={{"{missing[0]}": (low, high), ...}}) to its file.'
        )
    rng = Random(0)
    examples: list[Values] = [{} for _ in range(_DRAWN_EXAMPLES)]
    for example in examples:
        ranges.draw(example, rng)
    return examples


def _field(
    exercise: Exercise, pattern: Pattern, seen: list[Any], hints: Hints, has_valid: bool
) -> Field:
    name = str(pattern[0])
    kind = exercise.signature.kinds[name] & (Kind.INT | Kind.FLOAT)
    texts = [value for value in seen if isinstance(value, str)]
    options = hints.options[name] if texts and len(pattern) == 1 else []
    is_text = len(pattern) == 1 and len(set(texts)) > 2 and not options
    has_floats = any(type(value) is float for value in seen)
    field = Field(pattern, seen, has_floats or Kind.FLOAT in kind, options, is_text)
    # Measurements may happen to be whole in every example, and `valid` will tell.
    may_be_real = has_valid and not (kind or field.is_scalar or field.may_be_labels)
    return replace(field, real=True) if may_be_real else field


def _proposed(
    examples: list[Values], axes: list[Pattern], fields: list[Field], hints: Hints
) -> Iterator[Rule]:
    yield from length_rules(examples, axes)
    for field in fields:
        if field.numbers:
            yield from range_rules(field, lone=len(examples) == 1)
    yield from relation_rules(examples, axes, fields, hints.compared)
    for field in fields:
        yield from structure_rules(examples, field)
