"""An exercise's inputs and known mistakes: from its hooks, or from its source and examples."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from random import Random
from typing import NamedTuple

from exactref import verdicts
from exactref.errors import InputError
from exactref.exercise import Exercise, Function, Hooks
from exactref.generation.candidate_source import CandidateSource
from exactref.generation.candidates import Candidate
from exactref.generation.domain.inference import assumptions, infer_domain
from exactref.generation.examples import Like, Valid, read_domain
from exactref.generation.given_mistakes import as_mistakes
from exactref.generation.mutants import mutants_of
from exactref.generation.pool import Pool
from exactref.generation.search import Search
from exactref.generation.shrinking import simpler_inputs
from exactref.numbers.rounding import FLOAT32, FORMATS, Precision
from exactref.records import Args, Case, Draft, Mistake
from exactref.reference.modules import importing_from

UNROUNDED_DRAFTS = 100


class Shortlist(NamedTuple):
    """Fair candidates from which a small suite is chosen, and what it should catch."""

    candidates: list[Candidate]
    mistakes: list[Mistake]
    catchable: Set[str] = frozenset()  # Names of mistakes that inputs beyond these can catch.
    assumed: Sequence[str] = ()  # What the examples share, and so the candidates.


class BuiltInInputs(NamedTuple):
    exercise: Exercise
    hooks: Hooks
    in_16_bits: bool

    def draw(self, rng: Random) -> Draft:
        if draw := self.hooks.draw_unrounded if self.in_16_bits else self.hooks.draw:
            return draw(rng)
        raise InputError(
            f"in 16 bits, rounding may decide any random case of {self.exercise.name}, so none "
            "is fair. Use float32, or ask for no random cases: no -n, or --fresh 0."
        )

    def shortlist(
        self, source: CandidateSource, wrong: list[Mistake], size: int, rng: Random
    ) -> Shortlist:
        drafts = self.hooks.construct(rng)
        if self.in_16_bits and self.hooks.draw_unrounded:
            drafts += [self.draw(rng) for _ in range(UNROUNDED_DRAFTS)]
        source.tags.refuse_unknown({tag for draft in drafts for tag in draft.tags})
        mistakes = [*self.hooks.mistakes(), *wrong]
        return Shortlist(source.fair(drafts), mistakes)


class OwnInputs(NamedTuple):
    exercise: Exercise
    pool: Pool

    def draw(self, rng: Random) -> Draft | None:
        """Try for one valid case, cheaply. It may turn out fragile."""
        with importing_from(self.exercise.home):
            found = self.pool.random(rng)
        return found and self.pool.draft(found, set(), Counter())._replace(name="random")

    def shortlist(
        self, source: CandidateSource, wrong: list[Mistake], size: int, rng: Random
    ) -> Shortlist:
        source.tags.refuse_unknown({"boundary", "integer-input", "near-tie", "tie", "zeros"})
        authors, domain = as_mistakes(self.exercise) + wrong, self.pool.domain
        search = Search(self.pool, mutants_of(self.exercise, domain.examples), authors, source, rng)
        with importing_from(self.exercise.home):
            candidates = search.candidates(size)
        if not candidates and source.first_refusal:
            raise InputError(f"no case is fair. {source.first_refusal}")
        return Shortlist(
            candidates,
            authors + search.real_mutants(),
            search.differing(),
            assumptions(domain, [each.draft.args for each in candidates]),
        )


def inputs_of(
    exercise: Exercise, like: Like, valid: Valid | None, precision: Precision, decimals: int | None
) -> BuiltInInputs | OwnInputs:
    if exercise.hooks and (like or valid):
        raise InputError(f"{exercise.name} knows its own inputs, so it takes no --like or --valid.")
    if exercise.hooks:
        return BuiltInInputs(exercise, exercise.hooks, FORMATS[precision].bits < FLOAT32.bits)
    with importing_from(exercise.home):
        domain = read_domain(exercise, like, valid)
        return OwnInputs(domain.exercise, Pool(domain, precision, decimals))


def simpler(exercise: Exercise, args: Args, like: Sequence[Args] = ()) -> Iterator[Args]:
    """Propose inputs a step simpler than `args`, boldest first. The reference may refuse one.

    They keep whatever `args` and the inputs in `like` all share, and stay within any ranges.
    """
    if exercise.hooks:
        return exercise.hooks.simpler(exercise.received(args))
    domain = infer_domain(exercise, [args, *like])
    return simpler_inputs(exercise.received(args), domain)


def known_mistakes(exercise: Exercise, like: Sequence[Args] = ()) -> Sequence[Mistake]:
    """List the author's mistakes and then the mutants, of which `like` suggests a few more."""
    if exercise.hooks:
        return exercise.hooks.mistakes()
    exercise = verdicts.settled(exercise, [Case("", args) for args in like]) if like else exercise
    mutants = mutants_of(exercise, [exercise.received(args) for args in like[:3]])
    return as_mistakes(exercise) + [mutant.mistake for mutant in mutants]


def right_solutions(exercise: Exercise) -> Mapping[str, Function]:
    return exercise.hooks.right_solutions if exercise.hooks else {}
