"""Candidate descents: a recipe for the run, times a shape, times a scale."""

import math
from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np

from exactref.momentum.closed_form import has_repeated_root, mode_factor
from exactref.momentum.drafting import Recipe, between, extreme_tags, shifted, short, signed
from exactref.numbers.nearby import simpler_numbers
from exactref.records import Args, Draft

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
    rates = [between(rng, 0.05, 1.6) for _ in range(rng.randint(2, 4))]
    return descent(rng, rates, _beta(rng), rng.randint(5, 40))


def any_length(rng: Random) -> Descent:
    return descent(rng, _rates(rng), _beta(rng), rng.randint(5, 60))


def few_steps(rng: Random) -> Descent:
    return descent(rng, _rates(rng), _beta(rng), rng.choice((1, 1, 2, 3)))


def whole_weights(rng: Random) -> Descent:
    args = rng.choice((any_length, any_sign, critical, little_momentum, few_steps, diverging))(rng)
    return {**args, "w0": [round(2 * w) for w in args["w0"]]}


def whole_curvature(rng: Random) -> Descent:
    args = descent(rng, [0] * 5, _any_beta(rng), rng.randint(5, 20))
    repeated = rng.randint(2, 5)
    return {**args, "curvature": [-1, 0, repeated, repeated, rng.randint(1, 6)]}


def repeated(rng: Random) -> Descent:
    curvature = [rng.randint(1, 6) for _ in range(rng.choice((3, 12)))]
    args = descent(rng, [0] * (len(curvature) + 1), _any_beta(rng), rng.choice((1, 2, 7, 15)))
    args["w0"][1] = 0.0
    return {**args, "curvature": [*curvature, curvature[0]]}


def no_steps(rng: Random) -> Descent:
    args = whole_weights(rng)
    return {**args, "curvature": [math.ceil(abs(c)) or 1 for c in args["curvature"]], "steps": 0}


def little_momentum(rng: Random) -> Descent:
    return descent(rng, _rates(rng, 0.05, 0.8), rng.choice((0.0, 0.0, 2e-7)), rng.randint(4, 40))


def any_sign(rng: Random) -> Descent:
    rates = [-between(rng, 0.05, 0.3), 0.0, *[between(rng, 0.1, 1.5)] * 2, *_rates(rng)]
    args = descent(rng, rates, _any_beta(rng), rng.randint(5, 30))
    args["w0"][-1] = 0.0
    return args


def diverging(rng: Random) -> Descent:
    rates = [between(rng, 4.5, 7), *_rates(rng, 4, 5)]
    return descent(rng, rates, _any_beta(rng), rng.choice((17, 19, 21, 290)))


def converged(rng: Random) -> Descent:
    return descent(rng, _rates(rng, 0.5, 1.5), between(rng, 0.15, 0.25), rng.randint(130, 160))


def vanishing(rng: Random) -> Descent:
    return {**converged(rng), "steps": rng.randint(500, 700)}


def long_run(rng: Random) -> Descent:
    beta, steps = rng.choice((2e-5, 0.0, 0.9995, 0.9995)), rng.randint(10_001, 10_500)
    slow = [shifted(between(rng, 1, 9), -rng.choice((4, 4, 9))) for _ in range(rng.randint(1, 3))]
    return descent(rng, _rates(rng, 1, 2.5)[:2] if beta > 0.5 else slow, beta, steps)


def little_friction(rng: Random) -> Descent:
    return descent(rng, _rates(rng, 0.5, 2.5), rng.choice((0.9995, 0.99999)), rng.randint(20, 130))


def crawl(rng: Random) -> Descent:
    # A beta near 1 would bring the two roots together, which is hard on `np.linalg.eig`.
    beta = rng.choice((0.0, 2e-5, between(rng, 0.4, 0.8)))
    return descent(rng, _rates(rng, 1e-9, 4e-9), beta, rng.choice((1, 25, 60)))


def through_zero(rng: Random) -> Descent:
    args = descent(rng, _rates(rng)[:2], rng.choice((0.5, 0.75)), rng.randint(4, 9))
    w0 = [math.copysign(rng.randint(2, 19) / 4, w) for w in args["w0"]]
    return {**args, "curvature": [4.0] * len(w0), "w0": w0, "lr": 0.25}


def turning_point(rng: Random) -> Descent:
    args = through_zero(rng)
    return {**args, "curvature": [4 * (1 + args["beta"])] * len(args["w0"])}


def critical(rng: Random) -> Descent:
    args = descent(rng, [0, 0, 0], 0.25, rng.randint(3, 12))
    return {**args, "curvature": [1.0, 9.0, between(rng, 2, 7)], "lr": 0.25}


def binary(rng: Random, length: int = 0) -> Descent:
    """Use so few bits that nothing rounds. In 16 bits, no other case can be proved safe."""
    length = length or rng.randint(1, 4)
    return {
        "curvature": [rng.choice((0.5, 2.0, 3.0)) for _ in range(length)],
        "w0": [rng.choice((-1, 1)) * rng.choice((1.0, 2.0, 3.0, 4.0, 8.0)) for _ in range(length)],
        "lr": rng.choice((0.5, 1.0)),
        "beta": rng.choice((0.0, 0.25, 0.5, 0.5, 0.75)),
        "steps": rng.choice((0, 1, 2, 2, 3, 3)),
    }


def many_weights(rng: Random) -> Descent:
    """Be longer than a block of vector instructions, and end in a part of one."""
    return {**binary(rng, 100), "lr": 0.5, "beta": 0.5, "steps": 2}


def empty(rng: Random) -> Descent:
    return descent(rng, [], _beta(rng), rng.randint(1, 9))


# fmt: off
RECIPES = [
    Recipe(ordinary, 12, "An ordinary run.", rescale=False),
    Recipe(few_steps, 24, "Only the first updates."),
    Recipe(whole_weights, 36, "w0 is given as ints.", rescale=False),
    Recipe(whole_curvature, 12, "Negative, zero and repeated curvatures, given as ints.",
           ("zeros",), rescale=False),
    Recipe(repeated, 12, "A repeated curvature, given as ints, and a zero weight.", rescale=False),
    Recipe(no_steps, 8, "No update at all.", ("zeros",), rescale=False),
    Recipe(little_momentum, 16, "beta is zero, or nearly."),
    Recipe(any_sign, 16, "Negative, zero and repeated curvatures, and a zero weight.",
           ("zeros",)),
    Recipe(diverging, 36, "lr is unstable, and the weights grow.", essential=True),
    Recipe(converged, 8, "The weights end tiny, but not zero.", rescale=False),
    Recipe(vanishing, 8, "The weights end far under 1e-100.", ("extreme-scale",), rescale=False),
    Recipe(long_run, 24, "More than 10,000 updates, and still moving.", ("long",)),
    Recipe(little_friction, 12, "beta is just under 1."),
    Recipe(crawl, 24, "The weights hardly move."),
    Recipe(through_zero, 6, "The first update lands on the minimum, with speed.", rescale=False),
    Recipe(turning_point, 6, "The velocity is zero after two updates.", rescale=False),
    Recipe(critical, 8, "Critical damping: the two roots are equal.", rescale=False),
    Recipe(binary, 40, "Short binary fractions, on which floats do not round.", rescale=False),
    Recipe(many_weights, 3, "A hundred weights.", ("many-weights",), essential=True, rescale=False),
    Recipe(empty, 1, "Empty vectors.", ("empty",), rescale=False),
]
# fmt: on
# Powers of ten for w0 and for the curvature.
PLAIN_SCALES = [(0, 0), (0, 0), (0, 0), (5, 0), (-11, 0), (0, -2), (-8, -2), (0, -5)]
SCALES = [*PLAIN_SCALES, (140, 0), (-250, 0), (0, -30), (0, 30), (-200, -30), (100, 30)]


def draw(rng: Random) -> Draft:
    args = any_length(rng)
    tags = frozenset(_tags(args))
    return Draft(args, "An ordinary run, drawn at random.", tags, name="random")


def draw_unrounded(rng: Random) -> Draft:
    """Draw numbers so short that often nothing rounds: in 16 bits, little else can be proved.

    The vector is longer than a SIMD block, since a vectorized kernel may skip whole blocks.
    """
    kind, repeats = rng.choice((float, float, int)), rng.randint(34, 40)
    curvature = [kind(c) for c in rng.sample((1, 2, 3, 4, 6), 2)]
    w0 = [kind(rng.choice((1, 2, 3, 4, 8)) * rng.choice((1, -1))) for _ in curvature]
    lr, beta, steps = rng.choice((0.25, 0.5)), rng.choice((0, 1, 2, 2, 3)) / 4, rng.randint(1, 4)
    vectors = {"curvature": curvature * repeats, "w0": w0 * repeats}
    args = {**vectors, "lr": lr, "beta": beta, "steps": steps}
    purpose = "A long vector of numbers so short that nothing rounds."
    return Draft(args, purpose, frozenset(_tags(args)), name="unrounded")


def construct(rng: Random) -> list[Draft]:
    return [_draft(recipe, rng) for recipe in RECIPES for _ in range(recipe.copies)]


def simpler(args: Args) -> Iterator[Args]:
    c, w, steps = args["curvature"], args["w0"], int(args["steps"])
    half = len(w) // 2
    for part in (slice(half), slice(half, None)) if half else ():
        yield {**args, "curvature": c[part], "w0": w[part]}
    fewer = sorted({1, 2, 3, steps // 10, steps // 2, steps * 9 // 10})
    yield from ({**args, "steps": new} for new in fewer if 0 < new < steps)
    for name, values in (("curvature", c), ("w0", w)):
        for i, value in enumerate(values[:3]):
            for new in simpler_numbers(value, 1):
                yield {**args, name: [*values[:i], new, *values[i + 1 :]]}
    for name, plainest in (("lr", [0.1]), ("beta", [0, 0.5])):
        yield from ({**args, name: new} for new in simpler_numbers(args[name], *plainest))


def _draft(recipe: Recipe[Descent], rng: Random) -> Draft:
    args = recipe.build(rng)
    of_w0, of_curvature = scale = rng.choice(SCALES) if recipe.rescale else (0, 0)
    if any(scale):
        args["w0"] = [shifted(w, of_w0) for w in args["w0"]]
        args["curvature"] = [shifted(c, of_curvature) for c in args["curvature"]]
        args["lr"] = shifted(args["lr"], -of_curvature)
    tags = frozenset([*recipe.tags, *_tags(args)])
    behaviours = frozenset([recipe.purpose] * recipe.essential)
    return Draft(args, recipe.purpose, tags, behaviours, recipe.name, recipe.build is ordinary)


@np.errstate(all="ignore")
def _largest_loss(args: Descent) -> float:
    """Estimate it from the first and the last weights."""
    c, w0 = np.array([args["curvature"], args["w0"]], float)
    last = w0 * [mode_factor(rate, args["beta"], args["steps"]) for rate in args["lr"] * c]
    return float(np.abs(c) @ np.maximum(w0**2, last**2) / 2)


def _tags(args: Descent) -> Iterator[str]:
    numbers = [*args["curvature"], *args["w0"], args["lr"], args["beta"]]
    yield from extreme_tags(numbers, _largest_loss(args))
    if any(c <= 0 for c in args["curvature"]):
        yield "no-minimum"
    rates = [args["lr"] * c for c in args["curvature"]]
    if any(has_repeated_root(rate, args["beta"]) for rate in rates):
        yield "repeated-root"
    if not all(0 <= rate <= 2 * (1 + args["beta"]) for rate in rates):
        yield "diverges"
    if any(type(number) is int for number in args["w0"] + args["curvature"]):
        yield "integer-input"
    if 0 in (args["beta"], *args["w0"], *args["curvature"]):
        yield "zeros"
