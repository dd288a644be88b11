"""What an entry of the tape can be."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from flint import arb, fmpq

if TYPE_CHECKING:
    from exactref.arithmetic.real import Real

Value = Any  # An fmpq, an arb ball that holds the true value, or a float that is inf or NaN.


@dataclass(frozen=True, eq=False)
class Operation:
    name: str


@dataclass(frozen=True, eq=False)
class Arithmetic(Operation):
    apply: Callable[[Any, Any], Any]


ADD = Arithmetic("add", operator.add)
SUBTRACT = Arithmetic("subtract", operator.sub)
MULTIPLY = Arithmetic("multiply", operator.mul)
DIVIDE = Arithmetic("divide", operator.truediv)
CONSTANT = Operation("constant")  # An argument, a literal, or a rounded result such as round(x, 4).
THRESHOLD = Operation("threshold")  # Where floor or round steps. No float run rounds it.
NEGATE = Operation("negate")
ABSOLUTE = Operation("absolute")
CAST = Operation("cast")  # To a narrower format.
SUM = Operation("sum")
DOT = Operation("dot")  # The first half of its operands times the second half.
PICK = Operation("pick")  # The first operand, which min, max or a sort chose over the others.
PACK = Operation("pack")  # Its operands, as the items of a block.
SUMS = (ADD, SUBTRACT, SUM, DOT)

LIBRARY_ULPS = 4
BACKWARD_ULPS = 4  # Of a routine on a matrix, for each of its rows or columns.


@dataclass(frozen=True, eq=False)
class Function(Operation):
    """A library function of one number. Its name is sympy's, where sympy has it."""

    ball: Callable[[arb], arb]
    slope: Callable[[arb], arb]  # Encloses the derivative.
    plain: Callable[[float], float]  # Asked only about infinities, NaN and the domain's ends.
    rational: Callable[[fmpq], fmpq | None]  # The value, where it is known to be rational.
    low: float = -math.inf  # The ends of its domain, which are whole or infinite.
    high: float = math.inf
    ulps: int = LIBRARY_ULPS
    # Set for a special function: its ulps are of its size plus this, even at rational points.
    floor: float | None = None
    exponent: int | None = None  # If it is a whole power.


@dataclass(frozen=True, eq=False)
class Blur(Operation):
    """The first operand, which a library may move by so many ulps of the second."""

    ulps: float


@dataclass(frozen=True, eq=False)
class Routine:
    """Many results of many numbers, such as a solve, computed with no tape of the steps."""

    # From a bound on each input's error, a bound on how far each exact result moves. It gives
    # inf where it has none, and is None if the routine has no proved bound at all.
    reach: Callable[[Sequence[float]], Sequence[float]] | None
    # Its first inputs may be a square matrix of so many rows, which elimination works on. That
    # errs as if each entry had moved by some ulps of the largest in its column.
    eliminated_rows: int = 0


@dataclass(frozen=True, eq=False)
class Output(Operation):
    """One result of a routine. Only the first has the routine's inputs as operands."""

    routine: Routine
    position: int


@dataclass(frozen=True, eq=False)
class Item(Operation):
    """An item of a block. All of them follow each other on the tape, and have no operands."""

    block: "Real"


def approximate(value: Value) -> float:
    """Give a double at or next to a value, or inf if it is out of range."""
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def is_double(value: Value, near: float) -> bool:
    """Tell whether a value is known to be exactly this double."""
    if type(value) is not fmpq or not math.isfinite(near):
        return False
    top, bottom = near.as_integer_ratio()
    return bool(value.q == bottom and value.p == top)


def ball_power(x: arb, n: int) -> arb:
    """Arb's own power gives NaN on a ball that holds zero."""
    if n < 0:
        return 1 / ball_power(x, -n)
    result = arb(1)
    for bit in f"{n:b}":
        result = result * result * x if bit == "1" else result * result
    return result
