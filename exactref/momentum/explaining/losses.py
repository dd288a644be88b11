"""The exact losses at the steps that decide an answer, beside the float ones."""

from collections.abc import Sequence
from decimal import (
    MAX_EMAX,
    MIN_EMIN,
    ROUND_CEILING,
    ROUND_FLOOR,
    ROUND_HALF_EVEN,
    Context,
    Decimal,
)
from typing import Any, Literal, NamedTuple

import numpy as np
from flint import arb, fmpq

from exactref.momentum.explaining.samples import Sample, SampledRuns
from exactref.momentum.forms import FLOAT_TYPES
from exactref.momentum.trajectory import Enclosure, Trajectory
from exactref.numbers.rounding import Precision, nearest_float, to_fmpq, working_precision
from exactref.records import CaseResult

DIGITS = 20  # A few more than a double has, so that its rounding shows.
BAND_DIGITS = 17
LONG_VECTOR = 1000  # Of a longer one, only the last loss is worth its time.

Side = Literal["below", "equal", "above"]


class Loss(NamedTuple):
    step: int
    exact: Decimal  # To DIGITS significant digits.
    side: Side | None  # Of tol, if there is one; decided on all the digits.
    float_loss: float | None
    float_below: bool | None
    # Unless it overflows, every faithful float loss lies between these two.
    low: Decimal
    high: Decimal


class RunLosses(NamedTuple):
    run: str
    settles_at: int | None  # None if it never does, or if there is no tol.
    losses: Sequence[Loss]


def deciding_losses(
    sampled: SampledRuns, result: CaseResult, precision: Precision
) -> list[RunLosses]:
    if sampled.tol is not None:
        return [
            _around_count(sampled, index, result, precision) for index in range(len(sampled.runs))
        ]
    [(name, run)] = sampled.runs.items()
    first = sampled.steps if len(run.blocks) > LONG_VECTOR else max(sampled.steps - 2, 0)
    samples = sampled.sample(name, range(first, sampled.steps + 1))
    exact = tight_losses(run, [sample.step for sample in samples])
    return [RunLosses(name, None, list(map(_loss, samples, exact)))]


def tight_losses(run: Trajectory, steps: Sequence[int], tol: fmpq | None = None) -> list[Enclosure]:
    """Enclose each loss to well over DIGITS digits, and clear of `tol`, or else give it exactly."""
    known: dict[int, Enclosure] = {}
    bits = 512
    while left := [step for step in steps if step not in known]:
        for step, loss in zip(left, run.enclose_losses(left, bits), strict=True):
            if isinstance(loss, fmpq) or (
                loss.rel_accuracy_bits() > 5 * DIGITS and (tol is None or loss < tol or loss > tol)
            ):
                known[step] = loss
        bits *= 4
    return [known[step] for step in steps]


def _around_count(
    sampled: SampledRuns, index: int, result: CaseResult, precision: Precision
) -> RunLosses:
    assert sampled.tol is not None
    name, count, tol = list(sampled.runs)[index], result.expected[index], to_fmpq(sampled.tol)
    samples = sampled.sample(name, range(sampled.steps + 1))
    with np.errstate(all="ignore"):
        float_tol = float(FLOAT_TYPES[precision](nearest_float(sampled.tol)))
    below = [s.float_loss is not None and s.float_loss < float_tol for s in samples]

    end = sampled.steps + 1 if count is None else count
    steps = set(range(end - 2, end + 2))
    for other in (result.claimed, result.fragility and result.fragility.answer):
        steps |= _disputed_steps(other, index, end, sampled.steps)
    if result.margin_at and result.margin_at.get("run") == name:
        steps.add(result.margin_at["step"])
    # Where the float run strays from a settled one, it leaves at this step.
    steps.update([step for step in range(end, sampled.steps + 1) if not below[step]][:1])

    shown = sorted(step for step in steps if 0 <= step <= sampled.steps)
    losses = [
        _loss(samples[step], loss)._replace(
            side="below" if loss < tol else "above" if loss > tol else "equal",
            float_below=below[step],
        )
        for step, loss in zip(shown, tight_losses(sampled.runs[name], shown, tol), strict=True)
    ]
    return RunLosses(name, count, losses)


def _disputed_steps(answer: Any, index: int, end: int, steps: int) -> set[int]:
    """Give the step on which another answer's count rests, if it is a count at all."""
    if not isinstance(answer, list | tuple) or len(answer) <= index:
        return set()
    count = steps + 1 if answer[index] is None else answer[index]
    return {count if count < end else count - 1} if type(count) is int else set()


def _loss(sample: Sample, exact: Enclosure) -> Loss:
    with working_precision(8 * DIGITS):
        middle, _, exponent = arb(exact).mid_rad_10exp(DIGITS + 10)
    return Loss(
        sample.step,
        _decimal(middle, exponent, DIGITS, ROUND_HALF_EVEN),
        None,
        sample.float_loss,
        None,
        _band_end(sample.low, -1),
        _band_end(sample.high, +1),
    )


def _band_end(point: arb, outward: int) -> Decimal:
    if not point.is_finite():
        return outward * Decimal("Infinity")
    middle, radius, exponent = point.mid_rad_10exp(BAND_DIGITS + 10)
    rounding = ROUND_CEILING if outward > 0 else ROUND_FLOOR
    return _decimal(middle + outward * radius, exponent, BAND_DIGITS, rounding)


def _decimal(whole: Any, exponent: Any, digits: int, rounding: str) -> Decimal:
    return Context(digits, rounding, MIN_EMIN, MAX_EMAX).normalize(Decimal(f"{whole}e{exponent}"))
