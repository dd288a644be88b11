"""The exact run: fractions while they are short, then balls, at rising precision.

A ball always contains the true value, and no comparison or result is taken from one unless all
its points agree. So precision changes the cost, never the answer. No ball can show a tie, but a
higher precision also keeps fractions for longer, and they can.
"""

from typing import Any, NamedTuple

from exactref.limits import MAX_BALL_BITS, MAX_OWN_BITS, MAX_OWN_SECONDS
from exactref.numbers.reading import Reading
from exactref.numbers.rounding import working_precision
from exactref.records import Answer, Args
from exactref.reference.calling import Reference
from exactref.reference.exact import Closest, ExactRun, RecallingRun, Site
from exactref.reference.guard import clock, explained
from exactref.reference.run import FaultyReference, Stop, Undecided

# The bits of a ball, and the most bits of a fraction, in each attempt.
# The first suits a thousand steps, as a ball tends to lose about a bit in each.
_ATTEMPTS = ((1536, 256), (2**12, 2**10), (2**14, 2**14), (MAX_BALL_BITS, MAX_OWN_BITS))
_RECALL_FROM = 2**14  # Recalling slows a run, and few need it.


class Trace(NamedTuple):
    answer: Answer
    closest: Closest | None
    sites: dict[tuple[Any, int], Site]
    operations: int
    arrays: bool  # The function needed its unannotated lists as arrays.


def exact_trace(reference: Reference, args: Args, reading: Reading = "written") -> Trace:
    try:
        with clock(MAX_OWN_SECONDS):
            try:
                return _refine(reference, args, reading, arrays=False)
            except FaultyReference as error:
                if not isinstance(error.__cause__, TypeError | AttributeError):
                    raise
                return _refine(reference, args, reading, arrays=True)
    except Stop as stop:  # The clock ran out between two attempts.
        raise explained(stop) from None


def _refine(reference: Reference, args: Args, reading: Reading, arrays: bool) -> Trace:
    for ball_bits, fraction_bits in _ATTEMPTS:
        run = (ExactRun if ball_bits < _RECALL_FROM else RecallingRun)(reading, fraction_bits)
        try:
            with working_precision(ball_bits):
                answer = reference.answer(args, run, arrays)
                each = (site.closest for site in run.sites.values() if site.closest)
                closest = min(each, key=lambda closest: closest.gap, default=None)
            return Trace(answer, closest, run.sites, run.operations, arrays)
        except Undecided as error:
            undecided = error
    raise Undecided(
        f"{undecided} within the budget of {MAX_OWN_BITS:,} bits a fraction and "
        f"{MAX_BALL_BITS:,} a ball. It may be a tie of irrational numbers, or digits that grow "
        "without end; change the input."
    )
