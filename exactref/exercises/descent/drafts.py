"""Candidate descents: a recipe for the run, times a shape, times a scale."""

from collections.abc import Callable, Iterator
from random import Random
from typing import Any, NamedTuple

from exactref.exercises.momentum.decimals import between, shifted, short, signed
from exactref.records import Draft

Descent = dict[str, Any]


def descent(rng: Random, rates: list[float], beta: float, steps: int) -> Descent:
    """Build a case in which lr*curvature is about `rates`."""
    lr = between(rng, 0.02, 0.3)
    return {
        "curvature": [short(rate / lr, 2) for rate in rates],
        "w0": [signed(rng, 0.5, 5) for _ in rates],
        "lr": lr,
        "beta": beta,
        "steps": steps,
    }


def _rates(rng: Random, low: float = 0.05, high: float = 1.6) -> list[float]:
    return [between(rng, low, high) for _ in range(rng.choice((1, 2, 3, 3, 4, 12)))]


def _beta(rng: Random) -> float:
    return between(rng, 0.4, 0.95)


def _any_beta(rng: Random) -> float:
    return rng.choice((0.0, 2e-5, 0.9995, _beta(rng)))


def ordinary(rng: Random) -> Descent:
    return descent(rng, _rates(rng), _beta(rng), rng.randint(5, 60))


def few_steps(rng: Random) -> Descent:
    return descent(rng, _rates(rng), _beta(rng), rng.choice((1, 1, 2, 3)))


def whole_numbers(rng: Random) -> Descent:
    args = descent(rng, _rates(rng), _beta(rng), rng.randint(4, 20))
    curvature = [rng.randint(1, 6) for _ in args["w0"]]
    return {**args, "curvature": curvature, "w0": [round(2 * w) for w in args["w0"]]}


def no_steps(rng: Random) -> Descent:
    return {**rng.choice((whole_numbers, whole_numbers, ordinary))(rng), "steps": 0}


def little_momentum(rng: Random) -> Descent:
    return descent(rng, _rates(rng, 0.05, 0.8), rng.choice((0.0, 0.0, 2e-7)), rng.randint(4, 40))


def any_sign(rng: Random) -> Descent:
    rates = [-between(rng, 0.05, 0.3), 0.0, *[between(rng, 0.1, 1.5)] * 2, *_rates(rng)]
    args = descent(rng, rates, _any_beta(rng), rng.randint(5, 30))
    args["w0"][-1] = 0.0
    return args


def diverging(rng: Random) -> Descent:
    rates = [between(rng, 4.5, 7), *_rates(rng, 4, 5)]
    return descent(rng, rates, _any_beta(rng), rng.choice((25, 290)))


def converged(rng: Random) -> Descent:
    return descent(rng, _rates(rng, 0.5, 1.5), between(rng, 0.15, 0.25), rng.randint(500, 700))


def long_run(rng: Random) -> Descent:
    rates = [shifted(between(rng, 1, 9), -rng.choice((4, 4, 9))) for _ in range(rng.randint(1, 3))]
    return descent(rng, rates, rng.choice((2e-5, 0.0, 0.3)), rng.randint(10_001, 10_500))


def little_friction(rng: Random) -> Descent:
    return descent(rng, _rates(rng, 0.5, 2.5), rng.choice((0.9995, 0.99999)), rng.randint(20, 130))


def crawl(rng: Random) -> Descent:
    return descent(rng, _rates(rng, 1e-9, 4e-9), _any_beta(rng), rng.choice((1, 25, 60)))


def through_zero(rng: Random) -> Descent:
    args = descent(rng, _rates(rng)[:2], rng.choice((0.5, 0.75)), rng.randint(4, 9))
    return {**args, "curvature": [4.0] * len(args["w0"]), "lr": 0.25}


def critical(rng: Random) -> Descent:
    args = descent(rng, [0, 0, 0], 0.25, rng.randint(3, 12))
    return {**args, "curvature": [1.0, 9.0, between(rng, 2, 7)], "lr": 0.25}


def empty(rng: Random) -> Descent:
    return descent(rng, [], _beta(rng), rng.randint(1, 9))


class Recipe(NamedTuple):
    build: Callable[[Random], Descent]
    copies: int
    purpose: str
    tags: tuple[str, ...] = ()
    essential: bool = False  # A suite shows it even if no known mistake needs it.
    rescale: bool = True


# fmt: off
RECIPES = [
    Recipe(ordinary, 8, "An ordinary run.", essential=True, rescale=False),
    Recipe(few_steps, 12, "Only the first updates."),
    Recipe(whole_numbers, 10, "curvature and w0 are given as ints.", rescale=False),
    Recipe(no_steps, 8, "No update at all.", ("zeros",), rescale=False),
    Recipe(little_momentum, 16, "beta is zero, or nearly."),
    Recipe(any_sign, 16, "Negative, zero and repeated curvatures, and a zero weight.",
           ("zeros", "diverges"), essential=True),
    Recipe(diverging, 24, "lr is unstable, and the weights grow.", ("diverges",), essential=True),
    Recipe(converged, 8, "The weights end far under 1e-100.", ("extreme-scale",), rescale=False),
    Recipe(long_run, 10, "More than 10,000 updates, and still moving.", ("long",)),
    Recipe(little_friction, 12, "beta is just under 1."),
    Recipe(crawl, 16, "The weights hardly move."),
    Recipe(through_zero, 10, "The first update lands on the minimum, with speed."),
    Recipe(critical, 8, "Critical damping: the two roots are equal.", rescale=False),
    Recipe(empty, 1, "Empty vectors.", ("empty",), rescale=False),
]
# fmt: on
# Powers of ten for w0 and for the curvature.
SCALES = [(0, 0), (0, 0), (0, 0), (250, 0), (-250, 0), (0, -30), (0, 30), (-200, -30), (100, 30)]


def draw(rng: Random) -> Draft:
    return Draft(ordinary(rng), "An ordinary run, drawn at random.", name="random")


def construct(rng: Random) -> list[Draft]:
    return [_draft(recipe, rng) for recipe in RECIPES for _ in range(recipe.copies)]


def _draft(recipe: Recipe, rng: Random) -> Draft:
    args, purpose = recipe.build(rng), recipe.purpose
    of_w0, of_curvature = scale = rng.choice(SCALES) if recipe.rescale else (0, 0)
    if any(scale):
        purpose += " Its numbers are far from 1."
        args["w0"] = [shifted(w, of_w0) for w in args["w0"]]
        args["curvature"] = [shifted(c, of_curvature) for c in args["curvature"]]
        args["lr"] = shifted(args["lr"], -of_curvature)
    name = recipe.build.__name__.replace("_", "-")
    tags = frozenset([*recipe.tags, *_tags(args, any(scale))])
    return Draft(args, purpose, tags, frozenset([recipe.purpose] * recipe.essential), name)


def _tags(args: Descent, scaled: bool) -> Iterator[str]:
    if scaled:
        yield "extreme-scale"
    if any(type(w) is int for w in args["w0"]):
        yield "integer-input"
    if not args["beta"]:
        yield "zeros"
