"""Why a race is fragile."""

from collections.abc import Mapping, Sequence

import numpy as np
from flint import fmpq

from exactref.momentum.bound import block_bounds
from exactref.momentum.intervals import Floats
from exactref.momentum.race.exact_race import ExactRace
from exactref.momentum.race.inputs import NEVER, RUNS, Inputs
from exactref.momentum.race.reference import UPDATES
from exactref.momentum.readings import READING_WITNESS
from exactref.numbers.rounding import Format, working_precision
from exactref.records import Answer, Cause


def cause_of(
    centres: Sequence[Inputs],
    written: ExactRace,
    expected: Answer,
    form: Format,
    float_losses: Mapping[tuple[str, int], Floats],
    witness: str,
    answer: Answer,
) -> tuple[Cause, str]:
    """Name the cause. `float_losses` holds the runs so far, by variant and run."""
    inputs, run = centres[0], int(answer[0] == expected[0])
    # One of the two takes this step for below, and the other does not.
    step = max(NEVER if each[run] is None else each[run] for each in (answer, expected)) - 1
    loss = f"the {RUNS[run]} loss at step {step}"
    gap = written.relative_gap(run, step)
    if not gap:
        return "tie", f"It is a tie: {loss} equals tol exactly, so rounding picks the side."
    # A float32's own value, which is a second centre, may put the loss on the other side.
    sides = {race.is_below(run, step) for race in (written, *map(ExactRace, centres[1:]))}
    if witness in READING_WITNESS.values() or len(sides) > 1:
        parted = f"put {loss} on opposite sides of tol"
        return "reading", f"The numbers as written and as stored {parted}."
    if gap < min(1000 * form.unit * (step + 1), 0.1):
        return "tie", f"It is all but a tie: {loss} is within {gap:.2e} of tol, relatively."

    losses = float_losses[witness, run][: step + 1]
    with working_precision(128):
        moving = [block for block in inputs.runs()[run].blocks if not block.at_rest]
        unstable = any(block_bounds(block, form, UPDATES)[0].rho > 1.001 for block in moving)
    if not np.isfinite(losses[:2]).all() or not (unstable or np.isfinite(losses).all()):
        return "overflow", f"An overflow to inf or NaN spoils {loss}, which is exactly finite."
    least_normal = fmpq(*form.least_normal.as_integer_ratio())
    p, q, r, x, y, *_ = inputs
    if any(0 < abs(value) < least_normal for value in (*inputs, p * x, q * x, q * y, r * y)):
        return "underflow", f"Values underflow and lose their digits, which decides {loss}."
    if unstable:
        woken = f"Rounding wakes an unstable mode of the {RUNS[run]} run"
        return "unstable mode", f"{woken}, and the noise grows until it decides the count."
    return "cancellation", f"Cancellation leaves rounding noise in {loss} that reaches across tol."
