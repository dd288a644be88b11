"""A pool of valid, screened inputs for a user's own exercise."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

from exactref.generation.boundaries import beside_a_jump
from exactref.generation.domain import Domain
from exactref.generation.domain.places import Values, copied, label, numbers_at
from exactref.generation.families import (
    FAMILIES,
    Family,
    far_offset,
    ints_for_floats,
    no_entries,
    ties,
)
from exactref.generation.learning import breaking, widened
from exactref.generation.screening import Screen, Screened
from exactref.generation.traits import Trait, tags_of, traits_of
from exactref.numbers.rounding import Precision
from exactref.records import Answer

_TRIES_FOR_EACH = 8
_MOST_NUMBERS = 80  # In one input, unless an example has over half as many.


class Found(NamedTuple):
    args: Values
    screened: Screened
    traits: set[Trait]
    tags: frozenset[str]
    is_ordinary: bool = False


class Pool:
    def __init__(
        self, domain: Domain, precision: Precision, decimals: int | None, rng: Random
    ) -> None:
        self.screen = Screen(domain, precision, decimals)
        self._like_examples = domain
        self.domain = widened(domain, self.screen, rng) if domain.valid else domain
        # Whatever an example is, is not extreme for this exercise.
        self._usual_tags = {"extreme-scale", "many-digits"} & {
            tag for example in domain.examples for tag in tags_of(example, domain)
        }
        self._most_numbers = max(_MOST_NUMBERS, *(2 * self._size(e) for e in domain.examples))
        self._seen = set() if domain.is_from_ranges else set(map(repr, domain.examples))
        self._float_places: set[tuple[Any, ...]] = set()
        self.doubtful: list[Found] = []  # Ties that the task may well leave open.
        self.stray_ints = 0  # Inputs left out for an int where others have a float.
        for answer in self.screen.example_answers:
            self._note_floats(answer)

    def ordinary(self, wanted: int, rng: Random) -> list[Found]:
        found = self._some(wanted, (self._drawn(rng) for _ in range(wanted * _TRIES_FOR_EACH)))
        return [each._replace(is_ordinary=True) for each in found]

    def random(self, rng: Random) -> Found | None:
        args = self._drawn(rng)
        if rng.random() < 0.5:
            args = self._varied(rng.choice([args, rng.choice(self.domain.examples)]), rng)
        return next(iter(self.without_stray_ints(self._some(1, [args]))), None)

    def varied(self, wanted: int, starts: Sequence[Values], rng: Random) -> list[Found]:
        tries = (self._varied(rng.choice(starts), rng) for _ in range(wanted * _TRIES_FOR_EACH))
        return self._some(wanted, tries)

    def tying(
        self,
        tries: int,
        starts: Sequence[Values],
        is_telling: Callable[[Values, Answer], bool],
        rng: Random,
    ) -> Iterator[Found]:
        """Try many inputs full of ties, and screen only those that `is_telling` picks."""
        for _ in range(tries):
            families = [*rng.choices(FAMILIES, k=rng.randrange(2)), ties]
            args = self._edited(rng.choice(starts), rng, *families)
            run = self.domain.allows(args) and self.screen.runs(args)
            if run and is_telling(args, run[0]):
                yield from self._some(1, [args])

    def beside_jumps(self, searches: int, starts: Sequence[Values], rng: Random) -> list[Found]:
        fields = [f for f in self.domain.fields if f.numbers and (f.real or f.is_scalar)]
        found = []
        for field in (fields * searches)[:searches]:
            inputs = beside_a_jump(rng.choice(starts), field, self.screen, rng)
            trait = Trait(f"{label(field.pattern)} is near a value that changes the answer", "near")
            for each in self._some(100, inputs):
                tags = each.tags | {"near-tie" if field.real else "boundary"}
                found.append(each._replace(traits=each.traits | {trait}, tags=tags))
        return found

    def far(self, wanted: int, starts: Sequence[Values], rng: Random) -> list[Found]:
        return self._some(
            wanted, (self._edited(rng.choice(starts), rng, far_offset) for _ in range(3 * wanted))
        )

    def empty(self, starts: Sequence[Values], rng: Random) -> list[Found]:
        inputs = [copied(rng.choice(starts)) for _ in range(12)]
        for args in inputs:
            no_entries(args, self.domain, rng)
        return self._beyond_rules(inputs)

    def breaking_a_rule(self, starts: Sequence[Values], rng: Random) -> list[Found]:
        """Find inputs that are unlike the examples in one way, the mildest first."""
        domain = self.domain
        tries = (breaking(rule, rng.choice(starts), domain, rng) for rule in [*domain.rules] * 8)
        inputs = [args for args in tries if args]
        return self._beyond_rules(
            sorted(inputs, key=lambda a: sum(not r.holds(a) for r in domain.rules))
        )

    def without_stray_ints(self, found: Iterable[Found]) -> list[Found]:
        """Leave out the likes of max(0, x), whose 0 would be a count, and fail a right 0.0."""
        kept = []
        for each in found:
            places = _places_of(each.screened.answer, int)
            if self._float_places.isdisjoint(places):
                kept.append(each)
            else:
                self.stray_ints += "integer-input" not in each.tags
        return kept

    def _drawn(self, rng: Random) -> Values:
        domain = self._like_examples if rng.random() < 0.2 else self.domain
        args = domain.drawn(rng, binary=rng.random() < 0.3)
        domain.mend(args, rng)
        return args

    def _varied(self, start: Values, rng: Random) -> Values:
        args = self._edited(start, rng, *rng.choices(FAMILIES, k=rng.choice([1, 1, 2, 3])))
        if rng.random() < 0.12:
            ints_for_floats(args, self.domain, rng)
        return args

    def _edited(self, start: Values, rng: Random, *families: Family) -> Values:
        args: Values = copied(start)
        self.domain.retype(args)
        for family in families:
            family(args, self.domain, rng)
        self.domain.mend(args, rng)
        return args

    def _beyond_rules(self, inputs: list[Values]) -> list[Found]:
        domain = self.domain if self.domain.valid else self.domain.without(self.domain.rules)
        return self._some(len(inputs), inputs, domain)

    def _some(
        self, wanted: int, inputs: Iterable[Values], domain: Domain | None = None
    ) -> list[Found]:
        found: list[Found] = []
        for args in inputs if wanted else ():
            if (key := repr(args)) not in self._seen and self._size(args) <= self._most_numbers:
                self._seen.add(key)
                if (domain or self.domain).allows(args) and (each := self._found(args)):
                    (self.doubtful if self._is_doubtful(each) else found).append(each)
            if len(found) >= wanted:
                break
        return found

    def _found(self, args: Values) -> Found | None:
        if not (screened := self.screen.screened(args)):
            return None
        self._note_floats(screened.answer)
        # Another formula may divide by a count, as for the width of a bin, and round.
        counts = [
            n
            for f in self.domain.fields
            if f.is_scalar and not f.real
            for n in numbers_at(args, f.pattern)
        ]
        if screened.has_tie and any(int(n).bit_count() > 1 for n in counts):
            return None
        tags = tags_of(args, self.domain) - self._usual_tags | (
            {"tie"} if screened.has_tie else set()
        )
        traits = traits_of(args, screened.answer, self.domain)
        traits |= {Trait("a tie decides the answer", "tie")} if screened.has_tie else set()
        return Found(args, screened, traits, frozenset(tags))

    def _is_doubtful(self, found: Found) -> bool:
        """Tell whether the answer hangs on repeats in a list, which the task may rule out."""
        domain = self.domain
        if domain.valid or domain.is_from_ranges or domain.hints.speaks_of_ties:
            return False
        return found.screened.has_tie and any(
            _has_repeats(numbers_at(found.args, field.pattern))
            and not any(_has_repeats(numbers_at(e, field.pattern)) for e in domain.examples)
            for field in domain.fields
            if field.real
        )

    def _size(self, args: Values) -> int:
        return sum(len(numbers_at(args, field.pattern)) for field in self.screen.domain.all_fields)

    def _note_floats(self, answer: Answer) -> None:
        self._float_places.update(_places_of(answer, float))


def _has_repeats(numbers: list[float]) -> bool:
    return len(set(numbers)) < len(numbers)


def _places_of(
    answer: Answer, kind: type, place: tuple[Any, ...] = ()
) -> Iterator[tuple[Any, ...]]:
    if isinstance(answer, dict):
        for key, item in answer.items():
            yield from _places_of(item, kind, (*place, key))
    elif isinstance(answer, list):
        for i, item in enumerate(answer):
            yield from _places_of(item, kind, (*place, i))
    elif type(answer) is kind:
        yield place
