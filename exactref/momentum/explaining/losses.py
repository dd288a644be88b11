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

from exactref.momentum.explaining.samples import Run, Runs, Sample
from exactref.momentum.trajectory import Enclosure, Trajectory
from exactref.numbers.rounding import FORMATS, nearest_float, working_precision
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


def deciding_losses(runs: Runs, result: CaseResult) -> list[RunLosses]:
    if runs.tol is not None:
        return [_around_count(runs, index, result) for index in range(2)]
    first = runs.steps if len(runs.blocks) > LONG_VECTOR else max(runs.steps - 2, 0)
    samples = sharp_samples(runs.momentum, range(first, runs.steps + 1))
    return [RunLosses("momentum", None, [_loss(sample, sample.loss) for sample in samples])]


def exact_loss(run: Run, step: int) -> Decimal:
    loss = run.loss(step)
    return _rounded(loss if _is_sharp(loss) else tight_losses(run.exact(), [step])[0])


def sharp_samples(run: Run, steps: Sequence[int]) -> list[Sample]:
    """Sample a run, with every exact loss to well over DIGITS digits."""
    samples = run.sample(steps)
    vague = [sample.step for sample in samples if not _is_sharp(sample.loss)]
    sharp = dict(zip(vague, tight_losses(run.exact(), vague), strict=True)) if vague else {}
    with working_precision(8 * DIGITS):
        return [s._replace(loss=arb(sharp.get(s.step, s.loss))) for s in samples]


def _is_sharp(ball: arb) -> bool:
    return bool(ball.rel_accuracy_bits() > 5 * DIGITS)


def tight_losses(run: Trajectory, steps: Sequence[int], tol: fmpq | None = None) -> list[Enclosure]:
    """Enclose each loss to well over DIGITS digits, and clear of `tol`, or else give it exactly."""
    known: dict[int, Enclosure] = {}
    bits = 512
    while left := [step for step in steps if step not in known]:
        for step, loss in zip(left, run.enclose_losses(left, bits), strict=True):
            if isinstance(loss, fmpq) or (
                _is_sharp(loss) and (tol is None or loss < tol or loss > tol)
            ):
                known[step] = loss
        bits *= 4
    return [known[step] for step in steps]


@np.errstate(all="ignore")
def floats_below(samples: Sequence[Sample], runs: Runs) -> list[bool]:
    """Compare a race's float losses with tol, as its float run does."""
    assert runs.tol is not None
    tol = FORMATS[runs.float_run.precision].round(nearest_float(runs.tol))
    return [sample.float_loss is not None and sample.float_loss < tol for sample in samples]


def _around_count(runs: Runs, index: int, result: CaseResult) -> RunLosses:
    assert runs.tol is not None
    run, count, tol = (runs.plain, runs.momentum)[index], result.expected[index], runs.tol
    samples = run.sample(range(runs.steps + 1))
    below = floats_below(samples, runs)

    end = runs.steps + 1 if count is None else count
    steps = set(range(end - 2, end + 2))
    for other in (result.claimed, result.fragility and result.fragility.answer):
        steps |= _disputed_steps(other, index, end, runs.steps)
    if result.margin_at and result.margin_at.get("run") == run.name:
        steps.add(result.margin_at["step"])
    # Where the float run strays from a settled one, it leaves at this step.
    steps.update([step for step in range(end, runs.steps + 1) if not below[step]][:1])

    shown = sorted(step for step in steps if 0 <= step <= runs.steps)
    losses = [
        _loss(samples[step], loss)._replace(
            side="below" if loss < tol else "above" if loss > tol else "equal",
            float_below=below[step],
        )
        for step, loss in zip(shown, tight_losses(run.exact(), shown, tol), strict=True)
    ]
    return RunLosses(run.name, count, losses)


def _disputed_steps(answer: Any, index: int, end: int, steps: int) -> set[int]:
    """Give the step on which another answer's count rests, if it is a count at all."""
    if not isinstance(answer, list | tuple) or len(answer) <= index:
        return set()
    count = steps + 1 if answer[index] is None else answer[index]
    return {count if count < end else count - 1} if type(count) is int else set()


def _loss(sample: Sample, exact: Enclosure) -> Loss:
    low, high = _band_end(sample.low, -1), _band_end(sample.high, +1)
    return Loss(sample.step, _rounded(exact), None, sample.float_loss, None, low, high)


def _rounded(exact: Enclosure) -> Decimal:
    with working_precision(8 * DIGITS):
        middle, _, exponent = arb(exact).mid_rad_10exp(DIGITS + 10)
    return _decimal(middle, exponent, DIGITS, ROUND_HALF_EVEN)


def _band_end(point: arb, outward: int) -> Decimal:
    if not point.is_finite():
        return outward * Decimal("Infinity")
    middle, radius, exponent = point.mid_rad_10exp(BAND_DIGITS + 10)
    rounding = ROUND_CEILING if outward > 0 else ROUND_FLOOR
    return _decimal(middle + outward * radius, exponent, BAND_DIGITS, rounding)


def _decimal(whole: Any, exponent: Any, digits: int, rounding: str) -> Decimal:
    return Context(digits, rounding, MIN_EMIN, MAX_EMAX).normalize(Decimal(f"{whole}e{exponent}"))
