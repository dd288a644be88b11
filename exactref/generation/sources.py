"""An exercise's inputs and known mistakes: from its hooks, or from its source and examples."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from exactref import verdicts
from exactref.errors import InputError
from exactref.exercise import Exercise, Hooks
from exactref.generation.candidates import Demands, Shortlist, Source
from exactref.generation.domain import Domain
from exactref.generation.domain.examples import Like, Valid, read_domain
from exactref.generation.domain.inference import assumptions, narrowed
from exactref.generation.mutants import mutants_of
from exactref.generation.search import Search
from exactref.generation.search.pool import Pool
from exactref.generation.solutions import listed_mistakes
from exactref.numbers.rounding import FORMATS
from exactref.records import Args, Case, Draft, Mistake
from exactref.reference.modules import importing_from

UNROUNDED_DRAFTS = 100


class BuiltInSource(Source):
    def __init__(self, exercise: Exercise, hooks: Hooks, demands: Demands) -> None:
        super().__init__(exercise, demands)
        self._hooks, self._in_16_bits = hooks, FORMATS[demands.precision].is_16_bit

    def draw(self, rng: Random) -> Draft:
        if draw := self._hooks.draw_unrounded if self._in_16_bits else self._hooks.draw:
            return draw(rng)
        raise InputError(
            f"in 16 bits, rounding may decide any random case of {self.exercise.name}, so none "
            "is fair. Use float32, or ask for no random cases: no -n, or --fresh 0."
        )

    def shortlist(self, wrong: list[Mistake], size: int, rng: Random) -> Shortlist:
        drafts = self._hooks.construct(rng)
        if self._in_16_bits and self._hooks.draw_unrounded:
            drafts += [self.draw(rng) for _ in range(UNROUNDED_DRAFTS)]
        self.demands.tags.refuse_unknown({tag for draft in drafts for tag in draft.tags})
        return Shortlist(self.fair(drafts), [*self._hooks.mistakes(), *wrong])


class OwnSource(Source):
    def __init__(self, domain: Domain, demands: Demands) -> None:
        super().__init__(domain.exercise, demands)
        self._pool = Pool(domain, demands.precision, demands.decimals)

    def draw(self, rng: Random) -> Draft | None:
        with importing_from(self.exercise.home):
            found = self._pool.random(rng)
        return found and self._pool.draft(found, set(), Counter())._replace(name="random")

    def shortlist(self, wrong: list[Mistake], size: int, rng: Random) -> Shortlist:
        self.demands.tags.refuse_unknown({"boundary", "integer-input", "near-tie", "tie", "zeros"})
        authors, domain = listed_mistakes(self.exercise) + wrong, self._pool.domain
        search = Search(self._pool, mutants_of(self.exercise, domain.examples), authors, self, rng)
        with importing_from(self.exercise.home):
            candidates = search.candidates(size)
        if not candidates and self.first_refusal:
            raise InputError(f"no case is fair. {self.first_refusal}")
        assumed = assumptions(domain, [each.draft.args for each in candidates])
        return Shortlist(candidates, authors + search.real_mutants(), search.differing(), assumed)


def source_of(
    exercise: Exercise, like: Like, valid: Valid | None, demands: Demands, *, closely: bool = False
) -> Source:
    if exercise.hooks and (like or valid):
        raise InputError(f"{exercise.name} knows its own inputs, so it takes no --like or --valid.")
    if exercise.hooks:
        return BuiltInSource(exercise, exercise.hooks, demands)
    with importing_from(exercise.home):
        domain = read_domain(exercise, like, valid)
        return OwnSource(narrowed(domain) if closely else domain, demands)


def known_mistakes(exercise: Exercise, like: Sequence[Args] = ()) -> Sequence[Mistake]:
    """List the author's mistakes and then the mutants, of which `like` suggests a few more."""
    if exercise.hooks:
        return exercise.hooks.mistakes()
    exercise = verdicts.settled(exercise, [Case("", args) for args in like]) if like else exercise
    mutants = mutants_of(exercise, [exercise.received(args) for args in like[:3]])
    return listed_mistakes(exercise) + [mutant.mistake for mutant in mutants]
