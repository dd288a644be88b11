"""The exact counts of one race from a few of its losses, in balls around its doubles.

An envelope of the loss gives a step from which all are below tol, and the count lies just before.
"""

from bisect import bisect_left

from flint import arb

from exactref.momentum.race.inputs import NEVER, Row
from exactref.momentum.race.reference import UPDATES
from exactref.momentum.trajectory import BallMode
from exactref.numbers.rounding import working_precision

LONGEST_WALK = 64  # Steps back from where the envelope falls below tol.


def quick_counts(row: Row) -> list[int] | None:
    """Give both counts, which then hold under either reading, or None if the balls cannot tell."""
    with working_precision(64):
        p, q, r, x, y, lr, beta, tol = [arb(v, v and abs(v) * 2.0**-52 + 5e-324) for v in row]
        if row[1]:  # One Jacobi rotation; either sign is right, and this one does not cancel.
            half = (p - r) / 2
            tangent = q / (half + (half * half + q * q).sqrt() * (1 if row[0] > row[2] else -1))
            p, r, x, y = p + tangent * q, r - tangent * q, x + tangent * y, y - tangent * x
            tol *= 1 + tangent * tangent
        sizes, pulls = (x * (p / tol).sqrt(), y * (r / tol).sqrt()), (lr * p, lr * r)
        counts = []
        for b in (arb(0), beta):
            count = _count(sizes, *(BallMode((1 + b) / 2 - pull, b) for pull in pulls))
            if count is None:
                return None
            counts.append(count)
        return counts


def _count(sizes: tuple[arb, arb], first: BallMode, second: BallMode) -> int | None:
    def excess(step: int) -> arb:
        u, v = sizes[0] * first.at(step), sizes[1] * second.at(step)
        return u * u + v * v - 1

    envelopes = [
        [(abs(size) * share, rate) for share, rate in mode.envelope()]
        for size, mode in zip(sizes, (first, second), strict=True)
    ]

    def surely_below(step: int) -> bool:
        u, v = [sum([size * rate**step for size, rate in terms]) for terms in envelopes]
        return bool(u * u + v * v < 1)

    if not surely_below(UPDATES):
        return NEVER if excess(UPDATES) >= 0 else None
    # The envelope is convex, so it is below between any two steps at which it is.
    calm = bisect_left(range(UPDATES), True, key=surely_below)
    for count in range(calm, max(calm - LONGEST_WALK, -1), -1):
        if not count or (gap := excess(count - 1)) >= 0:
            return count
        if not gap < 0:
            break
    return None
