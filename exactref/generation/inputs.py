"""An exercise's inputs and known mistakes: from its hooks, or from its source and examples."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import NamedTuple

from exactref import verdicts
from exactref.errors import InputError
from exactref.exercise import Exercise, Function
from exactref.generation import choosing, search
from exactref.generation.domain.inference import assumptions, infer_domain
from exactref.generation.examples import Like, Valid, read_domain
from exactref.generation.given_mistakes import as_mistakes
from exactref.generation.mutants import mutants_of
from exactref.generation.pool import Pool
from exactref.generation.search import Search, as_draft
from exactref.generation.shrinking import simpler_inputs
from exactref.generation.tags import TagChoice
from exactref.numbers.rounding import Precision
from exactref.records import Args, Case, Draft, Mistake
from exactref.reference.modules import importing_from


class Pointed(NamedTuple):
    """Drafts from which a small suite is chosen, and the mistakes that it should catch."""

    drafts: list[Draft]
    mistakes: list[Mistake]
    differing: frozenset[str] = frozenset()  # Names of mistakes that a wider search could catch.


class Inputs:
    """The inputs of one exercise. For a user's own, `like` and `valid` describe them."""

    def __init__(
        self,
        exercise: Exercise,
        like: Like = (),
        valid: Valid | None = None,
        precision: Precision = "float64",
        decimals: int | None = None,
    ) -> None:
        self.exercise = exercise
        if exercise.hooks and (like or valid):
            raise InputError(
                f"{exercise.name} knows its own inputs, so it takes no --like or --valid."
            )
        if not exercise.hooks:
            with importing_from(exercise.home):
                domain = read_domain(exercise, like, valid)
                self.pool = Pool(domain, precision, decimals, Random(0))
            self.exercise = domain.exercise

    def draw(self, rng: Random) -> Draft | None:
        """Try for one valid case, cheaply. It may turn out fragile."""
        if self.exercise.hooks:
            return self.exercise.hooks.draw(rng)
        with importing_from(self.exercise.home):
            found = self.pool.random(rng)
        return found and as_draft(found, self.pool, set(), Counter())._replace(name="random")

    def assumed(self, cases: Sequence[Args]) -> list[str]:
        return [] if self.exercise.hooks else assumptions(self.pool.domain, cases)

    @property
    def cost_of_a_character(self) -> int:
        return choosing.COST_OF_A_CHARACTER if self.exercise.hooks else search.COST_OF_A_CHARACTER

    @property
    def stray_ints(self) -> int:
        return 0 if self.exercise.hooks else self.pool.stray_ints

    def pointed(self, wrong: list[Mistake], tags: TagChoice, rng: Random) -> Pointed:
        exercise = self.exercise
        if exercise.hooks:
            return Pointed(exercise.hooks.construct(rng), [*exercise.hooks.mistakes(), *wrong])
        authors = as_mistakes(exercise) + wrong
        mutants = mutants_of(exercise, self.pool.domain.examples)
        with importing_from(exercise.home):
            drafts, kept, differing = Search(self.pool, mutants, authors, tags, rng).shortlist()
        return Pointed(drafts, authors + kept, frozenset(differing))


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
