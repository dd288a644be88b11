"""Turning recipes into candidate cases: solving for `tol` and `beta`, and naming what they do."""

import math
from collections.abc import Iterator
from random import Random

import numpy as np

from exactref.momentum.drafting import MOST_DIGITS, between, extreme_tags, shifted, short
from exactref.momentum.forms import Array
from exactref.momentum.race.batch_runs import count, traces_of
from exactref.momentum.race.inputs import NEVER, RUNS
from exactref.momentum.race.recipes import RECIPES, Aim, Race, ordinary, tilted
from exactref.momentum.race.reference import UPDATES
from exactref.momentum.race.right_solutions import weights_at
from exactref.numbers.nearby import simpler_numbers
from exactref.records import Args, Draft

# Powers of ten for the start and for M. They leave the counts as they are.
SCALES = [(0, 0)] * 4 + [(0, -1), (3, -6), (-4, -2), (25, 0), (-20, 0), (-8, -25), (12, 20)]


def draw(rng: Random) -> Draft:
    """Stay plain, so that no run is needed to tag the case."""
    tol, a = shifted(between(rng, 1, 9, 1), -rng.randint(1, 12)), between(rng, 0.05, 2.02, 3)
    args = tilted(rng, a, between(rng, 0, 0.95), tol, between(rng, 0.2, 0.95))
    tags = frozenset(_tags(args, np.zeros(1)))
    return Draft(args, "An ordinary race, drawn at random.", tags, name="random")


@np.errstate(all="ignore")
def construct(rng: Random) -> list[Draft]:
    plans = [(recipe, *recipe.build(rng)) for recipe in RECIPES for _ in range(recipe.copies)]
    losses, built = _losses([args for _, args, _ in plans]), []
    for i, (recipe, args, aim) in enumerate(plans):
        if aim:
            args["tol"] = _solve_tol(losses[:, aim.run, i], aim)
            if aim.momentum_count:
                args["beta"] = _solve_beta(args, aim.momentum_count, rng)
        scale = rng.choice(SCALES) if recipe.rescale and not _has_ints(args) else (0, 0)
        if args["beta"] is not None:
            built.append((recipe, _rescaled(args, *scale)))
    losses = _losses([args for _, args in built])
    return [
        Draft(
            args,
            recipe.purpose,
            frozenset([*recipe.tags, *_tags(args, losses[..., i])]),
            frozenset(_behaviours(args, losses[..., i])),
            recipe.name,
            recipe.build is ordinary and _is_ordinary(args, losses[..., i]),
        )
        for i, (recipe, args) in enumerate(built)
    ]


def simpler(args: Args) -> Iterator[Args]:
    ((p, q), (_, r)), (x, y) = args["M"], args["start"]
    yield from ({**args, "M": [[p, new], [new, r]]} for new in simpler_numbers(q, 0))
    yield from ({**args, "M": [[new, q], [q, r]]} for new in simpler_numbers(p, 1))
    yield from ({**args, "M": [[p, q], [q, new]]} for new in simpler_numbers(r, 1))
    yield from ({**args, "start": [new, y]} for new in simpler_numbers(x, 0, 1))
    yield from ({**args, "start": [x, new]} for new in simpler_numbers(y, 0, 1))
    for name, plainest in (("lr", [0.1]), ("beta", [0, 0.5]), ("tol", [0.1, 0.001])):
        yield from ({**args, name: new} for new in simpler_numbers(args[name], *plainest))


def _losses(cases: list[Race]) -> Array:
    """Index by [step, run, case], up to step 1001."""
    return traces_of(cases).longer_losses.reshape(NEVER + 1, 2, -1)


def _solve_tol(losses: Array, aim: Aim) -> float:
    """Find the shortest decimal that makes `aim.step` the count."""
    if aim.closest:
        later = losses[aim.step : UPDATES - 1].tolist()
        nearest = min(later, key=lambda loss: abs(short(loss, MOST_DIGITS) / loss - 1))
        return short(nearest, MOST_DIGITS)
    if aim.peak:
        aim = aim._replace(step=aim.step + int(losses[aim.step :].argmax()) + 1)
    if aim.step < 0:
        under, over = float(losses[: -aim.step].max()), float(losses[-aim.step])
    else:
        under, over = float(losses[aim.step :].max()), float(losses[aim.step - 1])
    if aim.gap:
        near = under if aim.gap > 0 else over
        under, over = sorted(near * (1 + aim.gap * share) for share in (0.5, 1.5))
    quarter = (over - under) / 4
    choices = (short((under + over) / 2, digits) for digits in range(1, 16))
    return next((tol for tol in choices if under + quarter < tol < over - quarter), over)


def _solve_beta(args: Race, step: int, rng: Random) -> float | None:
    """Raise beta until the momentum loss crosses tol at `step`: down, or up if negative."""
    betas = np.unique(np.linspace(args["beta"], 1, 1000, endpoint=False).round(5))
    (p, q), (_, r) = args["M"]
    x, y = weights_at(args, betas, [abs(step) - 1, abs(step), UPDATES + 1])
    before, at, last = (p * x * x + 2 * q * x * y + r * y * y) / args["tol"] - 1
    if step < 0:
        before, at, last = -before, -at, -last
    fitting = betas[(before > 1e-3) & (at < -1e-3) & (last < -1e-3)].tolist()
    return rng.choice(fitting) if fitting else None


def _rescaled(args: Race, of_start: int, of_M: int) -> Race:
    if not (of_start or of_M):
        return args
    return {
        "M": [[shifted(entry, of_M) for entry in row] for row in args["M"]],
        "start": [shifted(w, of_start) for w in args["start"]],
        "lr": shifted(args["lr"], -of_M),
        "beta": args["beta"],
        "tol": shifted(args["tol"], 2 * of_start + of_M),
    }


def _has_ints(args: Race) -> bool:
    return type(args["start"][0]) is int


def _is_ordinary(args: Race, losses: Array) -> bool:
    """Tell whether both runs settle, well away from the first and the last update."""
    return all(5 <= n <= 900 for n in count(losses[:NEVER] < args["tol"]))


def _tags(args: Race, losses: Array) -> Iterator[str]:
    (p, q), (_, r) = args["M"]
    numbers = [p, q, r, *args["start"], args["lr"], args["beta"], args["tol"]]
    yield from extreme_tags(numbers, losses.max())
    if args["lr"] * ((p + r) / 2 + math.hypot((p - r) / 2, q)) > 1:
        yield "diverges"
    if _has_ints(args):
        yield "integer-input"
    if 0 in (*args["start"], args["beta"]):
        yield "zeros"


def _behaviours(args: Race, losses: Array) -> Iterator[str]:
    ratios = losses / args["tol"]
    counts = [NEVER if n < 0 else n for n in count(ratios[:NEVER] < 1).tolist()]
    for name, ratio, n in zip(RUNS, ratios.T, counts, strict=True):
        last_above, first_below = ratio[max(n - 1, 0)], ratio[min(n, UPDATES)]
        shown = {
            "a count of 0": n == 0,
            "a count of 1": n == 1,
            "a count in mid-range": 20 < n < 980,
            "a count of 1000": n == UPDATES,
            "one update short": n == NEVER and ratio[NEVER] < 1,
            "never below tol": not (ratio < 1).any(),
            "a dip, then a count": n < NEVER and (ratio[:n] < 1).any(),
            "a long quiet spell, then a climb": (ratio[:n] < 1e-6).sum() > 300,
            "a start below tol, then a climb": ratio[0] < 1 and n > 0,
            "an exact tie": last_above == 1,
            "a loss just below tol": n < NEVER and 1 - first_below < 1e-9,
            "overflow to NaN": np.isnan(ratio).any(),
            "a huge loss that settles": n < NEVER and ratio[0] * args["tol"] > 1e30,
            "a tiny tol that is met": n < NEVER and args["tol"] < 1e-30,
        }
        yield from (f"{name}: {what}" for what, holds in shown.items() if holds)
    plain, momentum = counts
    if max(counts) < NEVER:
        yield "a draw" if plain == momentum else f"{RUNS[momentum < plain]} wins"
    elif min(counts) < NEVER:
        yield f"only {RUNS[momentum < plain]} settles"
