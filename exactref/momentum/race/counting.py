"""Exact counts and margins, for the steps that the float filter leaves open.

A count is an int here, with NEVER standing for None.
"""

from collections.abc import Sequence
from decimal import Decimal

from flint import arb, fmpq, fmpq_mat, fmpz

from exactref.limits import MAX_BALL_BITS
from exactref.momentum.race.inputs import Inputs
from exactref.momentum.race.reference import UPDATES
from exactref.momentum.trajectory import Enclosure, Trajectory
from exactref.numbers.rounding import to_fmpq, to_fraction, working_precision
from exactref.numbers.text import significant

NEVER = UPDATES + 1
FIRST_BITS = 192
Place = tuple[int, int]  # A run and a step.


def public_count(count: int) -> int | None:
    return None if count == NEVER else count


def settle(run: Trajectory, tol: fmpq, least: int, open_steps: list[int]) -> int:
    """Find the count, given that it is at least `least` and that other later steps are below."""
    bits = _sweep_bits(open_steps)
    while open_steps:
        # The last open step is often a tie, which no ball decides, and it may end the search.
        *open_steps, last = open_steps
        if not is_below(run, tol, last):
            return last + 1
        gaps = dict(zip(open_steps, _gaps(run, tol, open_steps, bits), strict=True))
        least = max((step + 1 for step, gap in gaps.items() if gap >= 0), default=least)
        open_steps = [step for step, gap in gaps.items() if step >= least and not gap < 0]
        bits *= 2
    return least


def is_below(run: Trajectory, tol: fmpq, step: int) -> bool:
    bits = FIRST_BITS
    while True:
        (gap,) = _gaps(run, tol, [step], bits)
        if gap < 0 or gap >= 0:
            return bool(gap < 0)
        bits *= 4


def relative_gap(run: Trajectory, tol: fmpq, step: int) -> Decimal:
    """Give |L - tol|/tol at one step, correctly rounded to three digits."""
    bits = FIRST_BITS
    while True:
        low, high = (_three_digits(end, tol) for end in _distances(run, tol, [step], bits)[0])
        if low == high:
            return low
        bits *= 4


def least_gap(runs: Sequence[Trajectory], tol: fmpq, places: list[Place]) -> tuple[Decimal, Place]:
    """Find the margin and a place that has it, given places that include the closest."""
    bits = _sweep_bits(places)
    found = []
    while True:
        ends: dict[Place, tuple[Enclosure, Enclosure]] = {}
        for index, run in enumerate(runs):
            steps = [step for which, step in places if which == index]
            distances = _distances(run, tol, steps, bits)
            ends.update(zip([(index, step) for step in steps], distances, strict=True))
        ceiling = min(high for _, high in ends.values())
        first, *places = [place for place in places if not ends[place][0] > ceiling]
        found.append((relative_gap(runs[first[0]], tol, first[1]), first))
        best = min(found)
        if not places or _three_digits(min(ends[place][0] for place in places), tol) >= best[0]:
            return best
        bits *= 2


def count_every_step(inputs: Inputs, beta: fmpq) -> int:
    """Run all the updates in integers over one growing denominator, with no filter."""
    p, q, r, x, y, lr, _, tol = map(to_fmpq, inputs)
    (keep_x, cross, keep_y, carry), base = _over_one_denominator(
        1 + beta - 2 * lr * p, 2 * lr * q, 1 + beta - 2 * lr * r, beta
    )
    (x, y), first_scale = _over_one_denominator(x, y)
    path, carried, carry = [], (carry * x, carry * y), carry * base
    for _ in range(NEVER):
        path.append((x, y))
        x, y = keep_x * x - cross * y, keep_y * y - cross * x
        if carry:
            x, y = x - carried[0], y - carried[1]
            carried = carry * path[-1][0], carry * path[-1][1]

    (p, q, r, tol), _ = _over_one_denominator(p, 2 * q, r, tol * first_scale**2)
    with working_precision(64):
        limit, shrink = arb(tol) * arb(base) ** (2 * UPDATES), arb(base) ** -2
        for step in range(UPDATES, -1, -1):
            # Squaring long integers is the slow part, and their leading bits nearly always do.
            x, y = path[step]
            u, v = arb(x), arb(y)
            loss = (u * p + v * q) * u + v * v * r
            if not loss < limit and (
                loss >= limit or (x * p + y * q) * x + y * y * r >= tol * base ** (2 * step)
            ):
                return step + 1
            limit *= shrink
    return 0


def _over_one_denominator(*values: fmpq) -> tuple[list[fmpz], fmpz]:
    numerators, denominator = fmpq_mat([values]).numer_denom()
    return numerators.entries(), denominator


def _sweep_bits(steps: Sequence[object]) -> int:
    return FIRST_BITS + 2 * len(steps)  # A ball loses up to about two bits at each product.


def _gaps(run: Trajectory, tol: fmpq, steps: Sequence[int], bits: int) -> list[Enclosure]:
    with working_precision(min(bits, MAX_BALL_BITS)):
        return [loss - tol for loss in run.enclose_losses(steps, bits)]


def _distances(
    run: Trajectory, tol: fmpq, steps: Sequence[int], bits: int
) -> list[tuple[Enclosure, Enclosure]]:
    gaps = _gaps(run, tol, steps, bits)
    with working_precision(min(bits, MAX_BALL_BITS)):
        return [
            (gap.abs_lower(), gap.abs_upper()) if isinstance(gap, arb) else (abs(gap), abs(gap))
            for gap in gaps
        ]


def _three_digits(distance: Enclosure, tol: fmpq) -> Decimal:
    exact = distance.fmpq() if isinstance(distance, arb) else distance
    return significant(to_fraction(exact / tol), 3)
