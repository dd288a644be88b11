"""The exact losses at the steps that decide an answer, beside the float ones."""

import decimal
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from flint import arb, fmpq

from exactref.momentum.descent.weights import rounded_weight
from exactref.momentum.explaining.runs import DIGITS, Runs
from exactref.momentum.trajectory import Enclosure
from exactref.numbers.rounding import working_precision
from exactref.records import CaseResult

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


class Ending(NamedTuple):
    """Where a descent ends: the values that the page previews."""

    run: str
    weights: Mapping[str, float]  # The drawn ones, by names such as "w[0]".
    loss: Decimal  # Of all the weights.


def deciding_losses(runs: Runs, result: CaseResult) -> list[RunLosses]:
    if runs.is_race:
        return [_around_count(runs, index, result) for index in range(2)]
    first = runs.steps if len(runs.blocks) > LONG_VECTOR else max(runs.steps - 2, 0)
    return [RunLosses("momentum", None, list(_losses(runs, 1, range(first, runs.steps + 1))))]


def endings(runs: Runs) -> Iterator[Ending]:
    for run, beta in zip(runs.both, (fmpq(0), runs.blocks[0].beta), strict=True):
        weights = {
            f"w[{i}]": rounded_weight(block._replace(beta=beta), runs.steps)
            for i, block in runs.drawn.items()
        }
        yield Ending(run.name, weights, _rounded(*run.losses([runs.steps])))


def _around_count(runs: Runs, index: int, result: CaseResult) -> RunLosses:
    name, count, below = runs.both[index].name, result.expected[index], runs.floats_below(index)
    end = runs.steps + 1 if count is None else count
    steps = set(range(end - 2, end + 2))
    for other in (result.claimed, result.fragility and result.fragility.answer):
        steps |= _disputed_steps(other, index, end, runs.steps)
    if result.margin_at and result.margin_at.get("run") == name:
        steps.add(result.margin_at["step"])
    # Where the float run strays from a settled one, it leaves at this step.
    steps.update([step for step in range(end, runs.steps + 1) if not below[step]][:1])

    losses = _losses(runs, index, sorted(step for step in steps if 0 <= step <= runs.steps))
    return RunLosses(name, count, [loss._replace(float_below=below[loss.step]) for loss in losses])


def _disputed_steps(answer: Any, index: int, end: int, steps: int) -> set[int]:
    """Give the step on which another answer's count rests, if it is a count at all."""
    if not isinstance(answer, list | tuple) or len(answer) <= index:
        return set()
    count = steps + 1 if answer[index] is None else answer[index]
    return {count if count < end else count - 1} if type(count) is int else set()


def _losses(runs: Runs, index: int, steps: Sequence[int]) -> Iterator[Loss]:
    run, tol = runs.both[index], runs.tol
    exact, floats = run.losses(steps, tol), run.float_losses(steps)
    for step, loss, seen in zip(steps, exact, floats, strict=True):
        side: Side | None = None
        if tol is not None:
            side = "below" if loss < tol else "above" if loss > tol else "equal"
        low, high = run.band(step)
        yield Loss(step, _rounded(loss), side, seen, None, _band_end(low, -1), _band_end(high, +1))


def _rounded(exact: Enclosure) -> Decimal:
    with working_precision(8 * DIGITS):
        middle, _, exponent = arb(exact).mid_rad_10exp(DIGITS + 10)
    return _decimal(middle, exponent, DIGITS, decimal.ROUND_HALF_EVEN)


def _band_end(point: arb, outward: int) -> Decimal:
    if not point.is_finite():
        return outward * Decimal("Infinity")
    middle, radius, exponent = point.mid_rad_10exp(BAND_DIGITS + 10)
    rounding = decimal.ROUND_CEILING if outward > 0 else decimal.ROUND_FLOOR
    return _decimal(middle + outward * radius, exponent, BAND_DIGITS, rounding)


def _decimal(whole: Any, exponent: Any, digits: int, rounding: str) -> Decimal:
    context = decimal.Context(digits, rounding, decimal.MIN_EMIN, decimal.MAX_EMAX)
    return context.normalize(Decimal(f"{whole}e{exponent}"))
