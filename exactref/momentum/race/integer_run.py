"""A race run in whole numbers. It shares nothing with the filter, and so can confirm it."""

from flint import arb, fmpq, fmpq_mat, fmpz

from exactref.momentum.race.inputs import NEVER, Inputs, public_count, read_inputs
from exactref.momentum.race.reference import UPDATES
from exactref.numbers.reading import Reading
from exactref.numbers.rounding import working_precision
from exactref.records import Args


def integer_counts(args: Args, reading: Reading) -> list[int | None]:
    inputs = read_inputs(args, reading)
    return [public_count(_count(inputs, beta)) for beta in (fmpq(0), inputs.beta)]


def _count(inputs: Inputs, beta: fmpq) -> int:
    """Run all the updates in integers over one growing denominator."""
    p, q, r, x, y, lr, _, tol = inputs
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
