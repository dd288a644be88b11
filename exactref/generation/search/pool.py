"""A pool of valid, screened inputs for a user's own exercise."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from random import Random
from statistics import median_low
from typing import NamedTuple

from exactref.generation.domain import Domain
from exactref.generation.domain.layout import MANY
from exactref.generation.domain.places import Values, copied, numbers_at
from exactref.generation.search.boundaries import beside_a_jump
from exactref.generation.search.families import (
    FAMILIES,
    Family,
    far_offset,
    ints_for_floats,
    no_entries,
    ties,
    unrounded,
)
from exactref.generation.search.screening import Screen, Screened
from exactref.generation.search.ties import hangs_on_new_repeats, is_risky_tie
from exactref.generation.search.traits import Trait, tags_of, traits_of
from exactref.generation.search.widening import breaking, widened
from exactref.numbers.rounding import Precision
from exactref.records import Answer, Draft
from exactref.verdicts.whole_numbers import FloatPlaces

_TRIES_FOR_EACH = 8
_MOST_NUMBERS = 80  # In one input, unless an example has over half as many.
_OVERFLOWS_EXP = 500  # An input this large comes near to overflowing exp().
Starts = Sequence[Values]


class Found(NamedTuple):
    args: Values
    given: Values  # Without those that a case leaves to their defaults.
    screened: Screened
    traits: set[Trait]
    tags: frozenset[str]
    is_ordinary: bool = False


class Pool:
    def __init__(self, domain: Domain, precision: Precision, decimals: int | None) -> None:
        self.screen = Screen(domain, precision, decimals)
        self._like_examples, self.domain = domain, widened(domain, self.screen, Random(0))
        self.doubtful: list[Found] = []  # Ties that the task may well leave open.
        self.faint: list[Found] = []  # Inputs with tiny answers, before they are tagged extreme.
        examples = domain.examples
        drawn = (self._drawn(Random(n)) for n in range(20))
        if not any(self.domain.allows(args) and self.screen.runs(args) for args in drawn):
            self.screen.allow_costly_runs()
        # Whatever an example is, is not extreme for this exercise.
        self._usual_tags = {tag for example in examples for tag in tags_of(example, domain)}
        self._usual_tags &= {"extreme-scale", "many-digits"}
        self._usual_size = max(abs(n) for example in examples for n in [0, *self._numbers(example)])
        self._most_numbers = max(_MOST_NUMBERS, *(2 * len(self._numbers(e)) for e in examples))
        self._seen = set() if domain.is_from_ranges else set(map(repr, examples))
        self._floats = FloatPlaces(guards_only=False)
        for answer in self.screen.example_answers:
            self._floats.typed(answer)

    def first(self, wanted: int, rng: Random) -> list[Found]:
        """Find a few inputs by any means: if none can be drawn, by editing the examples."""
        found = self.ordinary(wanted, rng)
        return found + self.varied(wanted - len(found), self.domain.examples, rng)

    def ordinary(self, wanted: int, rng: Random) -> list[Found]:
        tries = (self._drawn(rng) for _ in range(wanted * _TRIES_FOR_EACH))
        usual = median_low(len(self._numbers(each)) for each in self.domain.examples)
        return [
            each._replace(is_ordinary=len(self._numbers(each.args)) >= min(usual, MANY))
            for each in islice(self._kept(tries), wanted)
        ]

    def varied(self, wanted: int, starts: Starts, rng: Random) -> list[Found]:
        tries = (self._varied(rng.choice(starts), rng) for _ in range(wanted * _TRIES_FOR_EACH))
        return list(islice(self._kept(tries), wanted))

    def random(self, rng: Random) -> Found | None:
        args = self._drawn(rng)
        if rng.random() < 0.5:
            args = self._varied(rng.choice([args, rng.choice(self.domain.examples)]), rng)
        return next(filter(self.is_fit, self._kept([args])), None)

    def tying(
        self, tries: int, starts: Starts, is_telling: Callable[[Values, Answer], bool], rng: Random
    ) -> Iterator[Found]:
        """Try many inputs full of ties, and screen only those that `is_telling` picks."""
        for _ in range(tries):
            families = [*rng.choices(FAMILIES, k=rng.randrange(2)), ties]
            args = self._edited(rng.choice(starts), rng, *families)
            run = self.domain.allows(args) and self.screen.runs(args)
            if run and is_telling(self.domain.as_given(args), run[0]):
                yield from self._kept([args])

    def beside_jumps(self, searches: int, starts: Starts, rng: Random) -> list[Found]:
        fields = [f for f in self.domain.fields if f.numbers and (f.real or f.is_scalar)]
        found = []
        for field in (fields * searches)[:searches]:
            trait = Trait(f"a small change in {field.name} would change the answer", "near")
            for each in self._kept(beside_a_jump(rng.choice(starts), field, self.screen, rng)):
                tags = each.tags | {"near-tie" if field.real else "boundary"}
                found.append(each._replace(traits=each.traits | {trait}, tags=tags))
        return found

    def in_ints(self, wanted: int, starts: Starts, rng: Random) -> list[Found]:
        inputs = [copied(rng.choice(starts)) for _ in range(wanted)]
        for args in inputs:
            ints_for_floats(args, self.domain, rng)
        return list(self._kept(inputs))

    def far(self, wanted: int, starts: Starts, rng: Random) -> list[Found]:
        tries = (self._edited(rng.choice(starts), rng, far_offset) for _ in range(3 * wanted))
        return list(islice(self._kept(tries), wanted))

    def empty(self, starts: Starts, rng: Random) -> list[Found]:
        inputs = [copied(rng.choice(starts)) for _ in range(12)]
        for args in inputs:
            no_entries(args, self.domain, rng)
        return list(self._kept(inputs, beyond_rules=True))

    def breaking_a_rule(self, starts: Starts, rng: Random) -> list[Found]:
        """Find inputs that are unlike the examples in one way, the mildest first."""
        rules = self.domain.rules
        tries = (breaking(rule, rng.choice(starts), self.domain, rng) for rule in [*rules] * 8)
        inputs = sorted(filter(None, tries), key=lambda a: sum(not r.holds(a) for r in rules))
        return list(self._kept(inputs, beyond_rules=True))

    def is_fit(self, found: Found) -> bool:
        """If the reference overflows on some large inputs, a right solution may on others."""
        size = max(map(abs, self._numbers(found.args)), default=0)
        is_large = size >= max(_OVERFLOWS_EXP, 10 * self._usual_size)
        return not (is_large and self.screen.has_overflowed)

    def draft(self, found: Found, shown: set[Trait], counts: Counter[Trait]) -> Draft:
        """Give a case its rarest traits as its purpose."""
        special = sorted((t for t in found.traits if t.name), key=lambda t: (counts[t], t))
        name, purpose = "ordinary", "An ordinary input."
        if special and not found.is_ordinary:
            name, purpose = special[0].name, f"Here {', and '.join(t.text for t in special[:2])}."
        behaviours = frozenset(trait.text for trait in shown)
        draft = Draft(found.given, purpose, found.tags, behaviours, name, found.is_ordinary)
        answer, tolerance, *_ = found.screened
        return draft._replace(tolerance=tolerance, claimed=self._floats.typed(answer))

    def _drawn(self, rng: Random) -> Values:
        domain = self._like_examples if rng.random() < 0.2 else self.domain
        args = domain.drawn(rng, binary=rng.random() < 0.3)
        domain.mend(args, rng)
        return args

    def _varied(self, start: Values, rng: Random) -> Values:
        args = self._edited(start, rng, *rng.choices(FAMILIES, k=rng.choice([1, 1, 2, 3])))
        if rng.random() < 0.08:
            ints_for_floats(args, self.domain, rng)
        return args

    def _edited(self, start: Values, rng: Random, *families: Family) -> Values:
        args: Values = copied(start)
        self.domain.retype(args)
        for family in families:
            family(args, self.domain, rng)
        self.domain.mend(args, rng)
        return args

    def _kept(self, inputs: Iterable[Values], *, beyond_rules: bool = False) -> Iterator[Found]:
        domain = self.domain.without(self.domain.rules) if beyond_rules else self.domain
        for args in inputs:
            if repr(args) in self._seen or len(self._numbers(args)) > self._most_numbers:
                continue
            self._seen.add(repr(args))
            screened = self.screen.screened(args) if domain.allows(args) else None
            if screened and screened.has_tie and is_risky_tie(args, domain):
                args = self._edited(args, Random(0), unrounded)
                if not is_risky_tie(args, domain):
                    yield from self._kept([args])
                continue
            if not screened:
                continue
            typed = screened._replace(answer=self._floats.typed(screened.answer))
            found = self._described(args, typed)
            if screened.has_tie and hangs_on_new_repeats(args, domain):
                self.doubtful.append(found)
            elif self.screen.is_faint(screened):
                self.faint.append(found)
                yield found._replace(tags=found.tags | {"extreme-scale"})
            else:
                yield found

    def _described(self, args: Values, screened: Screened) -> Found:
        tags = tags_of(self.domain.as_given(args), self.domain) - self._usual_tags
        traits = traits_of(args, screened.answer, self.domain)
        traits.update(map(Trait, screened.paths))
        if screened.has_tie:
            tags.add("tie")
            traits.add(Trait("a tie decides the answer", "tie"))
        return Found(args, self.domain.as_given(args), screened, traits, frozenset(tags))

    def _numbers(self, args: Values) -> list[float]:
        fields = self._like_examples.all_fields
        return [number for field in fields for number in numbers_at(args, field.pattern)]
