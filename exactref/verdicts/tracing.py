"""What an exact run compared: the side taken at each place in the source, and the closest call."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from flint import arb, fmpq

from exactref.arithmetic.operations import CONSTANT, Value
from exactref.arithmetic.run import GAP_BITS, Comparison
from exactref.arithmetic.stops import Line, Site
from exactref.exercise import Exercise
from exactref.numbers.reading import Reading
from exactref.numbers.rounding import to_fraction, working_precision
from exactref.records import Answer, Args, Settings
from exactref.reference.arguments import call_of
from exactref.reference.program import Program
from exactref.verdicts.exact_runs import ExactRun, run_exactly

_FAR = 2**18  # Past this exponent a ball's midpoint is too long to write out.


class Closest(NamedTuple):
    gap: Value  # |a - b| / |b|, or 1 if only b is 0.
    line: Line
    a: Value
    b: Value


@dataclass
class Branch:
    """One comparison in the source, and the sign of a - b each time it was made."""

    line: Line
    offset: int  # In the bytecode: one line can hold several comparisons.
    sides: list[int] = field(default_factory=list)
    closest: Closest | None = None


class Trace(NamedTuple):
    answer: Answer
    closest: Closest | None
    sites: dict[tuple[Site, int], Branch]
    operations: int


def exact_trace(exercise: Exercise, args: Args, reading: Reading = "written") -> Trace:
    """Raises NotExact if the function is at fault, and another ExactrefError if the input is."""
    call = call_of(exercise.signature, args, exercise.array_parameters)
    program = Program(exercise.reference, exercise.home)
    return trace_of(run_exactly(program, call, Settings(reading=reading, budget=exercise.budget)))


def trace_of(exact: ExactRun) -> Trace:
    branches: dict[tuple[Site, int], Branch] = {}
    with working_precision(64):
        for comparison in exact.run.comparisons:
            a, b, difference, site, offset = comparison
            if (branch := branches.get((site, offset))) is None:
                branch = branches[site, offset] = Branch(Line(*site), offset)
            branch.sides.append(int(difference > 0) - int(difference < 0))
            gap = _gap(comparison)
            if gap is not None and (branch.closest is None or gap < branch.closest.gap):
                branch.closest = Closest(gap, branch.line, a.value, b.value)
        each = (branch.closest for branch in branches.values() if branch.closest)
        closest = min(each, key=lambda closest: closest.gap, default=None)
    operations = len(exact.run.tape) + len(exact.run.comparisons)
    return Trace(exact.answer, closest, branches, operations)


def _gap(comparison: Comparison) -> Value | None:
    a, b, difference, *_ = comparison
    if difference == 0:
        # `if momentum:` tests a switch, and a number always ties with itself.
        is_switch = a.operation is b.operation is CONSTANT and b.value == 0
        is_itself = a.index == b.index and a.operation is not CONSTANT
        return None if is_switch or is_itself else difference
    if b.value == 0:
        return fmpq(1)
    if type(b.value) is arb and b.value.rel_accuracy_bits() < GAP_BITS:
        return None  # Then b is far smaller than a: this is no close comparison.
    return abs(difference / b.value)


def midpoint(value: Value) -> Fraction:
    """Give a fraction as it is, and the middle of a ball, with its exponent kept within ±2**18."""
    if type(value) is fmpq:
        return to_fraction(value)
    mantissa, exponent = map(int, value.mid().man_exp())
    size = mantissa.bit_length()
    return to_fraction(mantissa * fmpq(2) ** max(-_FAR - size, min(exponent, _FAR - size)))
