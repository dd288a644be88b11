"""A `Run` is one call of a reference, in one kind of arithmetic."""

import math
from collections.abc import Callable
from contextvars import ContextVar
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from exactref.errors import BudgetError, ExactrefError, InputError
from exactref.numbers.reading import as_written

if TYPE_CHECKING:
    from exactref.reference.number import Number

Operation = Callable[[Any, Any], Any]
WRITTEN_DIGITS = 12  # A float with more was probably computed, and so rounded.

current_run: ContextVar["Run | None"] = ContextVar("current_run", default=None)


class FaultyReference(InputError):
    """The function is at fault, not its input: no other case would serve instead."""


class Undecided(BudgetError):
    """A ball is too wide to tell. A run at a higher precision may."""


class Stop(BaseException):
    """Carries an ExactrefError out past the reference's own `except Exception`."""


class Run:
    """What all kinds of arithmetic share: a count of operations, and the guard against floats."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.operations = 0
        self.stopped: Stop | None = None  # Kept in case a bare `except` swallows it.
        self._constants: dict[tuple[type, Any], Number] = {}

    def number(self, value: Fraction) -> "Number":
        """Take in a rational."""
        raise NotImplementedError

    def read(self, value: Fraction) -> "Number":
        """Take in an argument or a float constant, for which a program gets a double."""
        return self.number(value)

    def apply(self, operation: Operation, a: Any, b: Any) -> "Number":
        """Add, subtract, multiply or divide the values of two Numbers."""
        raise NotImplementedError

    def signed(self, change: Callable[[Any], Any], x: "Number") -> "Number":
        """Negate `x` or take its size, which never rounds."""
        return type(x)(self, change(x.value))

    def function(self, name: str, x: Any) -> "Number":
        """Take the sqrt, exp or log of a value."""
        raise NotImplementedError

    def power(self, x: "Number", y: "Number") -> "Number":
        """Raise `x` to a power that is not known to be whole."""
        raise NotImplementedError

    def side(self, a: Any, b: Any) -> float:
        """Give the sign of a - b, or NaN. Every branch on a Number comes through here."""
        raise NotImplementedError

    def estimate(self, x: Any) -> Fraction:
        """Give a rational at or near a value. Only comparisons can confirm what it suggests."""
        raise NotImplementedError

    def whole(self, x: Any) -> int | None:
        """Give a value as an int if it is known to be one."""
        raise NotImplementedError

    def nearest(self, x: Any) -> float:
        """Round a value to a double."""
        raise NotImplementedError

    def result(self, x: Any) -> Any:
        """Turn a value into a leaf of the answer."""
        return self.nearest(x)

    def constant(self, value: Any) -> "Number":
        """Take in an int, Fraction or float that the reference's own code brings."""
        key = type(value), value
        if key not in self._constants:
            if isinstance(value, float | np.floating) and not is_short(value):
                self.refuse(
                    f"the float {float(value)!r} has over {WRITTEN_DIGITS} digits, so it was "
                    "probably rounded. Start from an exact number, as in exactref.array(1) / 3 "
                    "or exactref.sqrt(2). Write a constant such as pi in at most 12 digits."
                )
            plain = value.item() if isinstance(value, np.generic) else value
            exact = as_written(int(plain) if isinstance(plain, bool) else plain)
            self._constants[key] = (self.read if isinstance(plain, float) else self.number)(exact)
        return self._constants[key]

    def stop(self, error: ExactrefError) -> NoReturn:
        self.stopped = self.stopped or Stop(error)
        raise self.stopped

    def refuse(self, message: str) -> NoReturn:
        self.stop(FaultyReference(message))

    def count(self) -> None:
        self.operations += 1
        if self.operations > self.budget:
            message = f"still running after the budget of {self.budget:,} operations."
            self.stop(BudgetError(f"{message} Give the loop a limit on its steps, or take fewer."))


def is_short(value: Any) -> bool:
    """Tell whether a float reads as a constant that someone wrote."""
    return math.isfinite(value) and float(f"{float(value):.{WRITTEN_DIGITS}g}") == float(value)
