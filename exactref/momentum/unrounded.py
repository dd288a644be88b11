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
    fit = len(_fitting(block, form, steps)) > steps
    return fit and len(unrounded_weights(block, form, steps)) > steps


@lru_cache(maxsize=4)  # One proof asks several times.
def unrounded_weights(block: Block, form: Format, steps: int) -> list[list[fmpq]]:
    """List the weights from step 0 on, while every faithful form holds exactly these."""
    # With an lr stored as 0, the weights say nothing of PyTorch's velocity.
    path = _fitting(block, form, steps if block.lr else 0)
    if not all(never_rounds([[w]], form) for w in block.start):
        return []
    checked = None  # A run that has come to rest repeats one update.
    for step, state in enumerate(zip(path[:-1], [*path[:1], *path], strict=False)):
        if state != checked and not all(never_rounds(s, form) for s in _sums(block, *state)):
            return path[: step + 1]
        checked = state
    return path


def _fitting(block: Block, form: Format, steps: int) -> list[list[fmpq]]:
    """List the exact weights from step 0 on, while `form` can hold them."""
    path: list[list[fmpq]] = []
    weights = before = list(block.start)
    while len(path) <= steps and all(_fits(int(w.p), int(w.q), form) for w in weights):
        path.append(weights)
        if not any(weights + before):
            return path + [weights] * (steps + 1 - len(path))
        after = [
            w + block.beta * (w - old) - block.lr * sum(map(mul, row, weights))
            for w, old, row in zip(weights, before, block.hessian, strict=True)
        ]
        before, weights = weights, after
    return path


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
    partial_sums = {0}  # In units of the smallest subnormal.
    for factors in monomials:
        top = bottom = highest = 1
        for factor in factors:
            p, q = int(factor.p), int(factor.q)
            top, bottom, highest = top * p, bottom * q, highest * max(abs(p), q)
        if 8 * highest >= bottom << form.overflow_exponent - 1:  # The 8 leaves room for the sum.
            return False
        if top:
            if not _fits(top, 2 * bottom, form):  # The 2 of H = 2*M may be applied last.
                return False
            product = (top << -form.least_exponent) // bottom
            partial_sums |= {total + product for total in partial_sums}
    return all(_fits(total, 1, form) for total in partial_sums)


def _fits(top: int, bottom: int, form: Format) -> bool:
    """Tell whether `form` holds top/bottom exactly, with nothing cancelled and overflow aside."""
    return (
        bottom.bit_count() == 1
        and bottom.bit_length() - 1 <= -form.least_exponent
        and top.bit_length() - (top & -top).bit_length() < form.bits
    )
