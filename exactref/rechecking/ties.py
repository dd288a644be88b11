"""What kind of tie an exact run has met, if any."""

from itertools import pairwise

from flint import fmpq

from exactref.arithmetic.kinds import format_of
from exactref.arithmetic.run import Comparison, Run
from exactref.verdicts.proofs import Proof


def rounding_tie(proof: Proof) -> Comparison | None:
    """Rounding compares a number with the half on each side of it, one after the other."""
    for both in pairwise(proof.run.comparisons if proof.obstacle else ()):
        are_halves = all(type(x.b.value) is fmpq and x.b.value.q == 2 for x in both)
        if are_halves and both[0].a.index == both[1].a.index:
            for each in both:
                if each.difference == 0:
                    return each
    return None


def unrounded_steps(run: Run) -> set[int]:
    """Number the steps that floats take with no rounding on the way."""
    found: set[int] = set()
    for x in run.tape:
        if type(x.value) is not fmpq or int(x.value.q).bit_count() > 1:
            continue
        # The bits to spare are for the partial sums, in any order.
        is_short = x.value.height_bits() <= format_of(x.kind, run.precision).bits * 3 // 4
        if is_short and all(operand.index in found for operand in x.operands):
            found.add(x.index)
    return found


def hangs_on_unrounded_ties(proof: Proof, unrounded: set[int]) -> bool:
    """Tell whether all that stands in a proof's way is ties that the code as written keeps."""
    if not (proof.obstacle and proof.obstacle.comparison) or rounding_tie(proof):
        return False
    ties = (each for each in proof.run.comparisons if each.difference == 0)
    return all({a.index, b.index} <= unrounded for a, b, *_ in [proof.obstacle.comparison, *ties])
