"""The first steps of a run, for as long as no faithful implementation can round at all."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from flint import fmpq

from exactref.momentum.trajectory import Block
from exactref.numbers.rounding import Format

Monomial = Sequence[fmpq]  # Its factors.


@lru_cache(maxsize=4)  # One proof asks several times.
def unrounded_weights(block: Block, form: Format, steps: int) -> list[list[fmpq]]:
    """List the weights from step 0 on, while every faithful form holds exactly these."""
    return list(_walk(block, form, steps))


def _walk(block: Block, form: Format, steps: int) -> Iterator[list[fmpq]]:
    lr, beta = block.lr, block.beta
    weights = before = list(block.start)
    if not all(never_rounds([[w]], form) for w in weights):
        return
    yield weights
    for _ in range(steps):
        after = []
        for w, old, row in zip(weights, before, block.hessian, strict=True):
            gradient = list(zip(row, weights, strict=True))
            pull = [(-lr, *term) for term in gradient]
            velocity = w - old
            sums: list[list[Monomial]] = [
                [(w,), (beta, velocity), *pull],  # Holds the new velocity as a partial sum.
                [(w,), (beta, w), (-beta, old), *pull],
                [(w,), (-lr, beta, -velocity / lr), *pull],
                [(beta, -velocity / lr), *gradient],
            ]
            if not all(never_rounds(monomials, form) for monomials in sums):
                return
            after.append(w + beta * velocity - lr * sum(h * x for h, x in gradient))
        before, weights = weights, after
        yield weights


def never_rounds(monomials: Iterable[Monomial], form: Format) -> bool:
    """Tell whether every order and grouping gives this sum exactly (Lemma 3)."""
    partial_sums = [fmpq(0)]
    for factors in monomials:
        # The 8 leaves room to add monomials up. The 2 of H = 2*M may be applied last.
        product, highest, deepest = fmpq(1), fmpq(8), fmpq(1, 2)
        for factor in factors:
            product *= factor
            highest *= max(abs(factor), 1)
            deepest /= factor.q
        if highest >= 1 << form.overflow_exponent - 1:
            return False
        if product:
            if not all(fits(value, form) for value in (deepest, *factors)):
                return False
            partial_sums += [total + product for total in partial_sums]
    return all(fits(total, form) for total in partial_sums)


def fits(value: fmpq, form: Format) -> bool:
    """Tell whether `form` holds `value` exactly, overflow aside."""
    top, bottom = abs(int(value.p)), int(value.q)
    return (
        bottom.bit_count() == 1
        and bottom.bit_length() - 1 <= -form.least_exponent
        and top.bit_length() - (top & -top).bit_length() < form.bits
    )
