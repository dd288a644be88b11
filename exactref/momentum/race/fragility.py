"""Why a race is fragile, and the nearest short change that makes it safe."""

import math
from bisect import bisect
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from exactref.momentum.bound import block_bounds
from exactref.momentum.race.decisions import exact_spans, faithful_least
from exactref.momentum.race.exact import NEVER, relative_gap
from exactref.momentum.race.filter import enclose
from exactref.momentum.race.floats import float_losses
from exactref.momentum.race.inputs import RUNS, Inputs, read_inputs, read_row, stored_row
from exactref.momentum.race.reference import UPDATES
from exactref.numbers.nearby import short_neighbours
from exactref.numbers.reading import entries
from exactref.numbers.rounding import Format, nearest_float, to_fmpq, working_precision
from exactref.records import Answer, Args

RATIO_CLASSES = (10, 10**3, 10**6, 1e99)


def cause_of(
    args: Args, expected: Answer, form: Format, witness: str, answer: Answer
) -> tuple[str, str]:
    run = int(answer[0] == expected[0])
    # One of the two takes this step for below, and the other does not.
    step = max(NEVER if each[run] is None else each[run] for each in (answer, expected)) - 1
    return _cause(read_inputs(args), witness, run, step, form)


def _cause(inputs: Inputs, witness: str, run: int, step: int, form: Format) -> tuple[str, str]:
    trajectory = inputs.runs()[run]
    loss = f"the {RUNS[run]} loss at step {step}"
    gap = relative_gap(trajectory, to_fmpq(inputs.tol), step)
    if not gap:
        return "tie", f"It is a tie: {loss} equals tol exactly, so rounding picks the side."
    if witness.endswith("reading"):
        return (
            "reading",
            f"The numbers as written and as stored put {loss} on opposite sides of tol.",
        )
    if gap < 1000 * form.unit * (step + 1):
        return "tie", f"It is all but a tie: {loss} is within {gap:.2e} of tol, relatively."

    variants = float_losses(stored_row(inputs), run, form.name, step + 1)
    losses = next(losses for name, losses in variants if name == witness)
    with working_precision(128):
        moving = [block for block in trajectory.blocks if not block.at_rest]
        unstable = any(block_bounds(block, form, UPDATES)[0].rho > 1.001 for block in moving)
    if not np.isfinite(losses[:2]).all() or not (unstable or np.isfinite(losses).all()):
        return "overflow", f"An overflow to inf or NaN spoils {loss}, which is exactly finite."
    least_normal = Fraction(form.tiny) * 2 ** (form.bits - 1)
    p, q, r, x, y, *_ = inputs
    if any(0 < abs(value) < least_normal for value in (*inputs, p * x, q * x, q * y, r * y)):
        return "underflow", f"Values underflow and lose their digits, which decides {loss}."
    if unstable:
        woken = f"Rounding wakes an unstable mode of the {RUNS[run]} run"
        return "unstable mode", f"{woken}, and the noise grows until it decides the count."
    return "cancellation", f"Cancellation leaves rounding noise in {loss} that reaches across tol."


def promising_changes(args: Args, form: Format) -> Iterator[Args]:
    changes = sorted(_changes(args), key=lambda change: change[0])
    found = enclose([read_row({**args, **change}) for _, change in changes], form)
    least, most = exact_spans(found)
    proved = (faithful_least(found, least) == most).all(-1)
    tried = set()
    for (ratio, change), safe, usable in zip(changes, proved, found.usable, strict=True):
        # The slow proof, for changes beyond the filter's range, gets one try per size of change.
        size = (*change, bisect(RATIO_CLASSES, ratio))
        if safe or not (usable or size in tried):
            yield change
        tried.add(size)


def _changes(args: Args) -> Iterator[tuple[float, Args]]:
    """Yield valid changes to one argument, each led by the ratio by which it moves a number."""
    inputs, (x, y) = read_inputs(args), entries(args["start"], "start")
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
