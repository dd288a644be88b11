"""Why a race is fragile, and the nearest short change that makes it safe."""

import math
from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from operator import itemgetter

import numpy as np

from exactref.momentum.bound import block_bounds
from exactref.momentum.intervals import Floats
from exactref.momentum.race.counting import NEVER, is_below, relative_gap
from exactref.momentum.race.filter import filter_races
from exactref.momentum.race.inputs import RUNS, Inputs, read_row
from exactref.momentum.race.reference import UPDATES
from exactref.momentum.readings import READING_WITNESS
from exactref.numbers.nearby import short_neighbours
from exactref.numbers.reading import entries
from exactref.numbers.rounding import Format, nearest_float, to_fmpq, working_precision
from exactref.records import Answer, Args, ProvedChange

RATIO_CLASSES = (10, 10**3, 10**6, 1e99)
NEAREST = 16  # Changes that are filtered first, since one of them nearly always does.


def cause_of(
    centres: Sequence[Inputs],
    expected: Answer,
    form: Format,
    float_losses: Mapping[tuple[str, int], Floats],
    witness: str,
    answer: Answer,
) -> tuple[str, str]:
    """Name the cause. `float_losses` holds the runs so far, by variant and run."""
    inputs, run = centres[0], int(answer[0] == expected[0])
    # One of the two takes this step for below, and the other does not.
    step = max(NEVER if each[run] is None else each[run] for each in (answer, expected)) - 1
    trajectory = inputs.runs()[run]
    loss = f"the {RUNS[run]} loss at step {step}"
    gap = relative_gap(trajectory, to_fmpq(inputs.tol), step)
    if not gap:
        return "tie", f"It is a tie: {loss} equals tol exactly, so rounding picks the side."
    if witness in READING_WITNESS.values() or _are_parted(centres, run, step):
        return (
            "reading",
            f"The numbers as written and as stored put {loss} on opposite sides of tol.",
        )
    if gap < min(1000 * form.unit * (step + 1), 0.1):
        return "tie", f"It is all but a tie: {loss} is within {gap:.2e} of tol, relatively."

    losses = float_losses[witness, run][: step + 1]
    with working_precision(128):
        moving = [block for block in trajectory.blocks if not block.at_rest]
        unstable = any(block_bounds(block, form, UPDATES)[0].rho > 1.001 for block in moving)
    if not np.isfinite(losses[:2]).all() or not (unstable or np.isfinite(losses).all()):
        return "overflow", f"An overflow to inf or NaN spoils {loss}, which is exactly finite."
    least_normal = Fraction(form.least_normal)
    p, q, r, x, y, *_ = inputs
    if any(0 < abs(value) < least_normal for value in (*inputs, p * x, q * x, q * y, r * y)):
        return "underflow", f"Values underflow and lose their digits, which decides {loss}."
    if unstable:
        woken = f"Rounding wakes an unstable mode of the {RUNS[run]} run"
        return "unstable mode", f"{woken}, and the noise grows until it decides the count."
    return "cancellation", f"Cancellation leaves rounding noise in {loss} that reaches across tol."


def _are_parted(centres: Sequence[Inputs], run: int, step: int) -> bool:
    """Tell whether a float32's own value puts this loss on the other side of tol."""
    sides = (is_below(each.runs()[run], to_fmpq(each.tol), step) for each in centres)
    return len(centres) > 1 and len(set(sides)) > 1


def promising_changes(args: Args, inputs: Inputs, form: Format) -> Iterator[Args]:
    changes, tried = sorted(_changes(args, inputs), key=itemgetter(0)), set()
    for some in (changes[:NEAREST], changes[NEAREST:]):
        found = filter_races([read_row({**args, **new}) for _, new in some], form, margins=False)
        for (ratio, change), safe, usable in zip(some, found.proved, found.usable, strict=True):
            # Beyond the filter's range, the slow proof gets one try for each size of change.
            size = (*change, bisect(RATIO_CLASSES, ratio))
            if safe:
                yield ProvedChange(change)
            elif not (usable or size in tried):
                yield change
            tried.add(size)


def _changes(args: Args, inputs: Inputs) -> Iterator[tuple[float, Args]]:
    """Yield valid changes to one argument, each led by the ratio by which it moves a number."""
    x, y = entries(args["start"], "start")
    for name in ("tol", "lr", "beta"):
        for ratio, value in short_neighbours(getattr(inputs, name)):
            if name != "beta" or value < 1:
                yield ratio, {name: value}
    yield from ((ratio, {"start": [value, y]}) for ratio, value in short_neighbours(inputs.x))
    yield from ((ratio, {"start": [x, value]}) for ratio, value in short_neighbours(inputs.y))
    for power in (-4, -100, 100):
        start = [nearest_float(w * Fraction(10) ** power) for w in (inputs.x, inputs.y)]
        if all(map(math.isfinite, start)):
            yield 10.0 ** abs(power), {"start": start}
