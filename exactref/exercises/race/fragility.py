"""Why a race is fragile, and the nearest short change that makes it safe."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from exactref.exercises.momentum.bound import block_bounds
from exactref.exercises.momentum.nearby import short_neighbours
from exactref.exercises.race.decisions import exact_spans, faithful_least
from exactref.exercises.race.exact import NEVER, relative_gap
from exactref.exercises.race.filter import enclose
from exactref.exercises.race.floats import float_losses
from exactref.exercises.race.inputs import RUNS, Inputs, filter_row, read_inputs, stored_row
from exactref.exercises.race.proof import span_by_bands
from exactref.exercises.race.reference import UPDATES
from exactref.numbers.reading import as_written, entries
from exactref.numbers.rounding import Format, to_fmpq, working_precision
from exactref.records import Answer, Args, Fragility


def find_fragility(
    args: Args, expected: Answer, floats: Mapping[str, Answer], form: Format
) -> Fragility | None:
    inputs, start = read_inputs(args), entries(args["start"], "start")
    for witness, answer in floats.items():
        if answer != expected:
            run = int(answer[0] == expected[0])
            # One of the two takes this step for below, and the other does not.
            step = max(NEVER if each[run] is None else each[run] for each in (answer, expected)) - 1
            cause, why = _cause(inputs, witness, run, step, form)
            return Fragility(witness, answer, cause, why, _nearest_fix(inputs, start, form))
    return None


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


def _nearest_fix(inputs: Inputs, start: Sequence[Any], form: Format) -> Args | None:
    changes = sorted(set(_changes(inputs)))
    if not changes:
        return None
    row = dict(zip(Inputs._fields, filter_row(inputs), strict=True))
    found = enclose([tuple({**row, name: value}.values()) for _, _, name, value in changes], form)
    least, most = exact_spans(found)
    proved = (faithful_least(found, least) == most).all(-1)
    tried = set()
    for (distance, _, name, value), safe, usable in zip(changes, proved, found.usable, strict=True):
        # The slow proof, for changes beyond the filter's range, gets one try per size of change.
        size = (name, value > row[name] and distance > 10, (distance > 1e3) + (distance > 1e100))
        if safe or (not (usable or size in tried) and _is_safe(inputs, name, value, form)):
            break
        tried.add(size)
    else:
        return None
    if name in ("x", "y"):
        return {"start": [value, start[1]] if name == "x" else [start[0], value]}
    return {name: value}


def _changes(inputs: Inputs) -> Iterator[tuple[float, int, str, float]]:
    """Yield valid changes to one number, each led by how far it moves that number."""
    for rank, name in enumerate(("tol", "lr", "beta", "x", "y")):
        old = getattr(inputs, name)
        for value in short_neighbours(old):
            new = as_written(value) if math.isfinite(value) else old
            if new != old and new * (old or 1) > 0 and (name != "beta" or new < 1):
                ratio = max(new / old, old / new) if old else 2 + new
                yield float(min(ratio, 10**300)), rank, name, value


def _is_safe(inputs: Inputs, name: str, value: float, form: Format) -> bool:
    changed = inputs._replace(**{name: as_written(value)})
    spans = (span_by_bands(run, to_fmpq(changed.tol), form) for run in changed.runs())
    return all(least == most for least, most in spans)
