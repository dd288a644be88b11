"""A `Run` is one call of a function on Reals. It computes them, and keeps the tape."""

import math
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from fractions import Fraction
from typing import Any, NamedTuple, NoReturn

import numpy as np
from flint import arb, ctx, fmpq

from exactref.arithmetic import operations as ops
from exactref.arithmetic.kinds import FLOAT, INT, Kind, fractional, kind_of, promoted
from exactref.arithmetic.operations import Arithmetic, Operation, Value
from exactref.arithmetic.real import Real
from exactref.arithmetic.stops import (
    RAISE_BUDGET,
    NotExact,
    Site,
    Stop,
    Undecided,
    dotted_name,
    users_place,
)
from exactref.arithmetic.ties import Ties
from exactref.errors import BudgetError, ExactrefError
from exactref.limits import MAX_OWN_OPERATIONS
from exactref.numbers.rounding import FLOAT64, Format, ball_float, to_fmpq

GAP_BITS = 24  # A margin is reported to three digits, so its sign alone is not enough.
BITS_AN_OPERATION = 2**12  # The memory that the tape may take, for each operation of the budget.
ZERO = fmpq(0)

current_run: ContextVar["Run"] = ContextVar("current_run")


class Comparison(NamedTuple):
    a: Real
    b: Real
    difference: Value  # a - b, which is exactly zero at a tie.
    site: Site
    offset: int  # In the bytecode: one line can hold several comparisons.


class Run:
    """Values are fractions while those are short, and otherwise balls at FLINT's precision."""

    exact_version: Callable[[Any], Callable[..., Any]]  # Of any callee. Set by who runs the code.
    is_float_run = False
    has_blocks = False
    flips_choices = 0  # Of equally good results, as of two signs, take the other every nth time.

    def __init__(
        self,
        precision: Format = FLOAT64,
        stored: bool = False,
        fraction_bits: int = 384,
        budget: int = MAX_OWN_OPERATIONS,
        ties: Ties | None = None,
    ) -> None:
        self.precision, self.stored, self.budget = precision, stored, budget
        self.tape: list[Real] = []
        self.comparisons: list[Comparison] = []
        self.keys: dict[int, Real] = {}  # Numbers that were hashed, by index.
        self.rounded_to_zero: list[Real] = []  # Floats keep the sign of each in its zero.
        self.unmodelled: list[tuple[Site, str]] = []  # What no bound covers, and where.
        self.site: Site = ("", 0)
        self.callee: object = None  # The library function that the user has called, while it runs.
        self.printing = False  # Text made for a print is dropped, so its digits do not matter.
        self.stopped: Stop | None = None  # Kept in case a bare `except` swallows it.
        self.fraction_bits, self.ball_bits = fraction_bits, ctx.prec
        self._held_bits, self._most_bits = 0, max(budget, MAX_OWN_OPERATIONS) * BITS_AN_OPERATION
        self._room = budget  # For entries of the tape.
        self.ties = ties or Ties()
        self._constants: dict[tuple[object, Kind], Real] = {}

    def record(
        self, operation: Operation, operands: tuple[Real, ...], value: Value, kind: Kind
    ) -> Real:
        """Put a finite value on the tape."""
        if type(value) is fmpq:
            bits = value.height_bits()
            if bits > self.fraction_bits and operands:
                value, bits = arb(value), self.ball_bits
        elif value.is_zero():
            value, bits = ZERO, 0
        else:
            bits = self.ball_bits
        index = len(self.tape)
        self._held_bits += bits + 64 * len(operands)
        if index >= self._room or self._held_bits > self._most_bits:
            self._over_budget()
        real = Real(self, value, kind, operation, operands, index, self.site)
        self.tape.append(real)
        return real

    def spend(self, operations: int, bits: int) -> None:
        """Count work that adds no entry of its own to the tape."""
        self._room -= operations
        self._held_bits += bits
        if len(self.tape) >= self._room or self._held_bits > self._most_bits:
            self._over_budget()

    def constant(self, value: int | Fraction | fmpq, kind: Kind = FLOAT) -> Real:
        """Take in a rational. Equal ones are one entry, so they tie in any float run too."""
        key = int(value.numerator), int(value.denominator)
        if (known := self._constants.get((key, kind))) is None:
            if kind.is_narrow or kind is FLOAT:
                known = self.record(ops.CONSTANT, (), fmpq(*key), kind)
            else:
                known = self.constant(value).seen_as(kind)
            self._constants[key, kind] = known
        return known

    def threshold(self, value: int | Fraction, kind: Kind) -> Real:
        """Take in a number that floats are compared with exactly, though no float may hold it."""
        if not value:
            return self.constant(0, kind)
        if (key := ((ops.THRESHOLD, value), kind)) not in self._constants:
            self._constants[key] = self.record(ops.THRESHOLD, (), to_fmpq(value), kind)
        return self._constants[key]

    def irrational(self, name: str, ball: Callable[[], arb]) -> Real:
        """Take in a constant such as pi, under its name in sympy."""
        if (name, FLOAT) not in self._constants:
            self._constants[name, FLOAT] = self.record(Operation(name), (), ball(), FLOAT)
        return self._constants[name, FLOAT]

    def non_finite(self, value: float, kind: Kind) -> Real:
        return Real(self, float(value), fractional(kind), ops.CONSTANT, (), -1, self.site)

    def binary_value(self, value: float, kind: Kind = FLOAT) -> Real:
        """Take in a float that means just its bits, such as a random draw."""
        if not math.isfinite(value):
            return self.non_finite(value, kind)
        return self.constant(fmpq(*float(value).as_integer_ratio()), kind)

    def lift(self, number: Any) -> Real:
        """Make a Real of a scalar that rewritten code holds. A finite float there is a leak."""
        if type(number) is Real:
            return number
        if type(number) is int:
            return self.constant(number, INT)
        if isinstance(number, Fraction):
            return self.constant(number)
        if isinstance(number, int | np.integer | np.bool_):
            whole = np.int8 if type(number) is np.bool_ else type(number)
            is_numpy = isinstance(number, np.generic)
            return self.constant(int(number), kind_of(whole) if is_numpy else INT)
        if not isinstance(number, float | np.floating):
            self.refuse(f"a {type(number).__name__} cannot be run exactly where a float is wanted.")
        if math.isfinite(number):
            self.refuse(f"the float {float(number)!r} comes from code that cannot be run exactly.")
        return self.non_finite(float(number), kind_of(type(number)))

    def cast(self, x: Real, kind: Kind) -> Real:
        """Keep the exact value. A narrower format adds its rounding to the bound."""
        if kind.is_narrow and x.is_finite and x.kind is not kind:
            if x.operation is ops.CONSTANT and not self.tape[x.index].kind.is_narrow:
                return self.constant(x.value, kind)
            same_format = x.kind.is_data and not kind_of(kind.type).is_narrow
            if not same_format:
                return self.record(ops.CAST, (x,), x.value, kind)
        return x.seen_as(kind)

    def binary(self, operation: Arithmetic, a: Real, b: Real) -> Real:
        kind = a.kind
        if kind is not b.kind:
            kind = promoted(kind, b.kind)
            if kind.is_narrow:
                a, b = self._as_operand(a, kind), self._as_operand(b, kind)
        if a.run is not self or b.run is not self:
            self.refuse("a number from an earlier call is used again. Keep no state outside it.")
        x, y = a.value, b.value
        if operation is ops.DIVIDE:
            kind = fractional(kind)
            if not (y > 0 or y < 0) and not b.is_nan and not self.sign(b):
                if not kind.is_numpy:
                    raise ZeroDivisionError("float division by zero")
                if side := self.sign(a):
                    self.shown_sign(b)
                return self.non_finite(side * math.inf, kind)
        if type(x) is float or type(y) is float:
            return self._beyond_range(operation, a, b, kind)
        if operation is ops.SUBTRACT and x is y:  # A ball does not know that it cancels itself.
            return self.record(operation, (a, b), ZERO, kind)
        return self.record(operation, (a, b), operation.apply(x, y), kind)

    def _as_operand(self, x: Real, kind: Kind) -> Real:
        """A tensor library may round a scalar to 16 bits for one operation and not the next."""
        is_fraction = x.operation is ops.CONSTANT and x.is_finite and x.value.q != 1
        if is_fraction and kind.is_data and not x.kind.is_data:
            return self.record(ops.CAST, (x,), x.value, kind)
        return self.cast(x, kind)

    def _beyond_range(self, operation: Arithmetic, a: Real, b: Real, kind: Kind) -> Real:
        """Beside an infinity only a sign matters, and the result is inf, NaN or zero."""
        needs_sign = operation is ops.MULTIPLY or (operation is ops.DIVIDE and b.is_finite)
        needs_sign &= not (a.is_nan or b.is_nan)
        x, y = (
            (self.sign(each) if needs_sign else 1.0) if each.is_finite else each.value
            for each in (a, b)
        )
        return self.binary_value(operation.apply(x, y), kind)

    def negate(self, x: Real) -> Real:
        if not x.is_finite:
            return self.non_finite(-x.value, x.kind)
        if x.operation is ops.CONSTANT:  # So that the literal -0.1 ties with the argument -0.1.
            return self.constant(-x.value, self.tape[x.index].kind).seen_as(x.kind)
        return self.record(ops.NEGATE, (x,), -x.value, x.kind)

    def absolute(self, x: Real) -> Real:
        if not x.is_finite:
            return self.non_finite(abs(x.value), x.kind)
        return self.record(ops.ABSOLUTE, (x,), abs(x.value), x.kind)

    def alike(self, numbers: Sequence[Real]) -> tuple[tuple[Real, ...], Kind]:
        """Give the numbers as one operation on them all holds them, and its kind."""
        kind, *others = {number.kind for number in numbers}
        for other in others:
            kind = promoted(kind, other)
        if others and kind.is_narrow:
            numbers = [self.cast(number, kind) for number in numbers]
        return tuple(numbers), kind

    def compare(self, a: Real, b: Real) -> float:
        """Give the sign of a - b, or NaN. Every branch on a Real comes through here."""
        if a.kind is not b.kind and (a.kind.is_narrow or b.kind.is_narrow):
            (a, b), _ = self.alike((a, b))
        if not (a.is_finite and b.is_finite):
            return self.peek(a, b)
        difference = self._difference(a, b)
        self.spend(0, 2048 + self.ball_bits)
        self.comparisons.append(Comparison(a, b, difference, *users_place() or (self.site, 0)))
        return 1 if difference > 0 else -1 if difference < 0 else 0

    def peek(self, a: Real, b: Real) -> float:
        """Compare off the record. The caller must record whatever its result rests on."""
        if a.is_finite and b.is_finite:
            difference = self._difference(a, b)
        else:
            x, y = (0.0 if each.is_finite else each.value for each in (a, b))
            difference = 0.0 if x == y else x - y
        return 1 if difference > 0 else -1 if difference < 0 else float(difference)

    def sign(self, x: Real) -> float:
        return self.compare(x, self.constant(0, x.kind))

    def shown_sign(self, x: Real) -> float:
        """Give the sign where a zero's shows too. That may be a factor's, or a rounded number's."""
        if not (side := self.sign(x)):
            signed, self.rounded_to_zero = self.rounded_to_zero, []
            for each in signed + [*x.operands] * (x.operation is ops.MULTIPLY):
                self.sign(each)
        return side

    def whole_step(self, x: Real, value: int | Fraction) -> Real:
        """Take in what `round`, `ceil` or the like makes of x."""
        if not value:
            self.rounded_to_zero.append(x)
        return self.constant(value, x.kind)

    def _difference(self, a: Real, b: Real) -> Value:
        if a.value is b.value:
            return ZERO
        difference = a.value - b.value
        if type(difference) is fmpq or difference.rel_accuracy_bits() >= GAP_BITS:
            return difference
        difference = self.ties.resolve(a, b, difference)
        if difference is None:
            self.undecided("this comparison")
        return difference

    def nearest(self, x: Real) -> float:
        """Round to a double."""
        near = ball_float(x.value) if type(x.value) is arb else ops.approximate(x.value)
        if near is None:
            self.undecided("the nearest float to the result")
        return near + 0.0

    def as_key(self, x: Real) -> float | int:
        """Give what a Real hashes as. Two keys that are close are a comparison in hiding."""
        if x.is_finite:
            self.keys[x.index] = x
        if type(x.value) is arb and not abs(x.value) < 2**53 and x.value.contains_integer():
            self.undecided("whether this key is whole")  # Its double would be another key.
        is_whole = type(x.value) is fmpq and x.value.q == 1
        return int(x.value.p) if is_whole else self.nearest(x)

    def chosen_sign(self, turn: int) -> int:
        return -1 if self.flips_choices and not turn % self.flips_choices else 1

    def outside_model(self, what: str) -> None:
        """Note a step that no bound covers, such as the choice of an eigenvector's sign."""
        self.unmodelled.append((self.site, what))

    def release(self) -> None:
        """Free the tape now. Its entries point back here, and the collector is slow on cycles."""
        self.tape, self.comparisons, self.keys, self._constants = [], [], {}, {}
        self.rounded_to_zero = []

    def stop(self, error: ExactrefError) -> NoReturn:
        self.stopped = self.stopped or Stop(error)
        raise self.stopped

    def refuse(self, message: str) -> NoReturn:
        self.stop(NotExact(message))

    def call(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Call the exact version of a function. A refusal names it, unless it is a helper."""
        outer, self.callee = self.callee, function if self.callee is None else self.callee
        try:
            return self.exact_version(function)(*args, **kwargs)
        finally:
            self.callee = outer

    def refuse_callee(self, how: str = "") -> NoReturn:
        name = "an operation on this line" if self.callee is None else dotted_name(self.callee)
        self.refuse(f"{name} cannot be run exactly{how}. Write it out, or leave out the case.")

    def undecided(self, what: str) -> NoReturn:
        self.stop(Undecided(f"cannot decide {what}"))

    def _over_budget(self) -> NoReturn:
        spent = f"{self.budget:,} operations" if len(self.tape) >= self._room else "memory"
        self.stop(BudgetError(f"still running after the budget of {spent}. {RAISE_BUDGET}"))


def exactly(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    return current_run.get().call(function, *args, **kwargs)
