"""An exercise's inputs and known mistakes: from its hooks, or from what its author gave."""

from collections.abc import Iterator, Mapping, Sequence
from random import Random

from exactref.exercise import Exercise, Function
from exactref.generation.boundaries import Search
from exactref.generation.given_mistakes import as_mistakes
from exactref.generation.ranges import Ranges
from exactref.records import Args, Draft, Mistake


def draw(exercise: Exercise, rng: Random) -> Draft:
    """Draw one valid case, cheaply. It may turn out fragile."""
    if exercise.hooks:
        return exercise.hooks.draw(rng)
    ranges = _ranges(exercise)
    return Draft(ranges.args(ranges.draw(rng)), "A random input.", name="random")


def construct(exercise: Exercise, rng: Random) -> list[Draft]:
    """Build a pool of a few hundred pointed cases, from which a small suite is chosen."""
    if exercise.hooks:
        return exercise.hooks.construct(rng)
    return Search(_ranges(exercise), rng).pool()


def simpler(exercise: Exercise, args: Args) -> Iterator[Args]:
    """Propose inputs a step simpler than `args`, boldest first. They may be invalid."""
    return (exercise.hooks or _ranges(exercise)).simpler(exercise.received(args))


def known_mistakes(exercise: Exercise) -> Sequence[Mistake]:
    if exercise.hooks:
        return exercise.hooks.mistakes()
    return as_mistakes(exercise, exercise.mistakes)


def right_solutions(exercise: Exercise) -> Mapping[str, Function]:
    return exercise.hooks.right_solutions if exercise.hooks else {}


def _ranges(exercise: Exercise) -> Ranges:
    return Ranges(exercise, exercise.ranges or {})
