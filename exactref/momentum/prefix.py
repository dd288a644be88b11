"""The first steps of a run, for as long as no faithful implementation can round at all."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from operator import mul

from flint import fmpq

from exactref.momentum.trajectory import Block
from exactref.numbers.rounding import Format

Monomial = Sequence[fmpq]  # Its factors.


def is_unrounded(block: Block, form: Format, steps: int) -> bool:
    """Tell whether every faithful form holds the exact weights all the way."""
    # Seeing that the weights themselves fit is much quicker, and nearly always fails.
    return all(
        len(list(walk(block, form, steps))) > steps for walk in (_fitting, unrounded_weights)
    )


@lru_cache(maxsize=4)  # One proof asks several times.
def unrounded_weights(block: Block, form: Format, steps: int) -> list[list[fmpq]]:
    """List the weights from step 0 on, while every faithful form holds exactly these."""
    path: list[list[fmpq]] = []
    # With an lr stored as 0, the weights say nothing of PyTorch's velocity.
    for weights in _fitting(block, form, steps if block.lr else 0):
        sums = _sums(block, path[-1], path[-2:][0]) if path else ([[w]] for w in weights)
        if not all(never_rounds(monomials, form) for monomials in sums):
            break
        path.append(weights)
    return path


def _fitting(block: Block, form: Format, steps: int) -> Iterator[list[fmpq]]:
    """Yield the exact weights from step 0 on, while `form` can hold them."""
    weights = before = list(block.start)
    for _ in range(steps + 1):
        if not all(fits(w, form) for w in weights):
            return
        yield weights
        after = [
            w + block.beta * (w - old) - block.lr * sum(map(mul, row, weights))
            for w, old, row in zip(weights, before, block.hessian, strict=True)
        ]
        before, weights = weights, after


def _sums(block: Block, weights: list[fmpq], before: list[fmpq]) -> Iterator[list[Monomial]]:
    """Yield the monomials of each sum in one update of every form."""
    lr, beta = block.lr, block.beta
    for w, old, row in zip(weights, before, block.hessian, strict=True):
        gradient = list(zip(row, weights, strict=True))
        pull = [(-lr, *term) for term in gradient]
        velocity = w - old
        yield [(w,), (beta, velocity), *pull]  # Holds the new velocity as a partial sum.
        yield [(w,), (beta, w), (-beta, old), *pull]
        yield [(w,), (-lr, beta, -velocity / lr), *pull]
        yield [(beta, -velocity / lr), *gradient]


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
