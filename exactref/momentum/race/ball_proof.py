"""The theorem step by step in balls: slower than the filter, tighter, and good at any scale."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from flint import arb, fmpq, fmpq_mat

from exactref.momentum.bound import ball_root, block_bounds, gamma
from exactref.momentum.race.inputs import NEVER, Span
from exactref.momentum.race.reference import UPDATES
from exactref.momentum.trajectory import Block, Trajectory
from exactref.momentum.unrounded import is_unrounded, never_rounds, unrounded_weights
from exactref.numbers.rounding import FLOAT32, FLOAT64, Format, nearest_float, working_precision

RUN_BITS = 3072  # Balls that come out too wide leave steps unproved, never wrongly proved.
BOUND_BITS = 96


class Band(NamedTuple):
    """Where the float loss of one step lies, if nothing has overflowed."""

    low: arb
    high: arb
    size: arb  # Bounds the float weights at this step.
    peak: arb  # The same for all steps so far.
    aligned: bool  # No monomial of the float loss is negative.


def loss_bands(run: Trajectory, form: Format, length: int = NEVER) -> list[Band]:
    each = [_block_bands(block, form, length) for block in run.blocks]
    if len(each) == 1:
        return each[0]
    with working_precision(BOUND_BITS):
        return [
            Band(a.low + b.low, a.high + b.high, a.size + b.size, a.peak + b.peak, True)
            for a, b in zip(*each, strict=True)
        ]


def narrow_by_bands(run: Trajectory, tol: fmpq, form: Format, span: Span) -> Span:
    """Decide what the theorem can of the steps that `span` leaves open."""
    least, most = span
    # A float32's own value can make M indefinite, and then sqrt(L) is no norm.
    if least == most or any(fmpq_mat(block.hessian).det() < 0 for block in run.blocks):
        return span
    bands = loss_bands(run, form, most)
    with working_precision(BOUND_BITS):
        roundings = [block_bounds(block, form, UPDATES)[1] for block in run.blocks]
        blur = arb(tol) * gamma(form) + 2 * arb(form.tiny)
        under, over = tol - blur, tol + blur
        if not over < form.huge:
            return span

        def loss_fits(band: Band) -> bool:
            return all(each.loss_peak(band.size) < form.huge for each in roundings)

        def below(band: Band) -> bool:
            calm = (each.update_peak(band.peak) < form.huge for each in roundings)
            return band.high < under and loss_fits(band) and all(calm)

        def not_below(band: Band) -> bool:
            # An overflow in the weights makes every later loss +inf or NaN, so only one in the
            # loss itself could give -inf.
            return band.low >= over and (band.aligned or loss_fits(band))

        backwards = range(most - 1, least - 1, -1)
        return (
            next((step + 1 for step in backwards if not_below(bands[step])), least),
            next((step + 1 for step in backwards if not below(bands[step])), least),
        )


def narrow_by_exact_steps(run: Trajectory, tol: fmpq, form: Format, span: Span) -> Span:
    """Decide the early steps at which no faithful implementation rounds. This proves ties."""
    least, most = span
    if least == most or tol >= 1 << form.overflow_exponent - 1:
        return span
    if not all(is_unrounded(block, form, most - 1) for block in run.blocks):
        return span
    double = nearest_float(tol)
    stored = [double]
    if form.bits < FLOAT64.bits:
        single = FLOAT32.round(double)
        stored += [single, form.round(double), form.round(single)]
    thresholds = [tol, *(fmpq(*value.as_integer_ratio()) for value in stored)]

    def sides(weights: Sequence[list[fmpq]]) -> set[bool]:
        """Tell whether a float loss of these weights is below tol: True, False, or either."""
        monomials = [
            (h / 2, block_weights[i], block_weights[j])
            for block, block_weights in zip(run.blocks, weights, strict=True)
            for i, row in enumerate(block.hessian)
            for j, h in enumerate(row)
        ]
        if not never_rounds(monomials, form):
            return {True, False}
        loss = sum(h * x * y for h, x, y in monomials)
        return {loss < threshold for threshold in thresholds}

    walks = [unrounded_weights(block, form, most - 1) for block in run.blocks]
    count = most = least
    # A run that has come to rest has the same weights at all later steps.
    for weights, steps in groupby(list(zip(*walks, strict=True))[least:]):
        count, is_below = count + len(list(steps)), sides(weights)
        least = least if True in is_below else count
        most = count if False in is_below else most
    return least, most


def _block_bands(block: Block, form: Format, length: int) -> list[Band]:
    if block.at_rest:
        return [Band(arb(0), arb(0), arb(0), arb(0), True)] * length
    with working_precision(RUN_BITS):
        path = list(block.weights(range(length), exact=False))
        losses = [block.loss(weights) for weights in path]
    exact_steps = len(unrounded_weights(block, form, length - 1))
    with working_precision(BOUND_BITS):
        return list(_widen(block, form, path, losses, exact_steps))


def _widen(
    block: Block, form: Format, path: list[list[arb]], losses: list[arb], exact_steps: int
) -> Iterator[Band]:
    (rho, C, B), step = block_bounds(block, form, UPDATES)
    by_size, fixed = step.loss_error()
    steepness = (step.norm / 2).sqrt()
    D = E = peak = arb(0)
    for t, (weights, loss) in enumerate(zip(path, losses, strict=True)):
        exact_size = ball_root(sum(w * w for w in weights))
        if t >= exact_steps:
            D = (
                rho * D + C * (step.epsilon * E + step.nu)
                if t
                else B * step.start_error(exact_size)
            )
        size = exact_size + D
        E = (size + step.eta).max(step.sigma * E).upper()
        peak = peak.max(E)
        root, shift, blur = ball_root(loss), steepness * D, by_size * size * size + fixed
        low, high = (root - shift).lower().max(0), root + shift
        aligned = len(weights) == 1 or (
            abs(weights[0]) > D
            and abs(weights[1]) > D
            and weights[0] * weights[1] * block.hessian[0][1] > 0
        )
        yield Band(low * low - blur, high * high + blur, size, peak, aligned)
