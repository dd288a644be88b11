"""Float runs under random rounding, many at once: a value is an array with one lane for each.

Lane 0 rounds to nearest. In the `RANDOM` lanes an inexact operation takes either float next to
its true result. In the `MAGNIFIED` lanes it errs by up to 8 floats, which shows whether a case has
room for operations in another order. Exact operations, and inputs, are the same in every lane.
"""

import math
import operator
from collections.abc import Iterator
from fractions import Fraction
from random import Random
from typing import Any

import numpy as np

from exactref.errors import ExactrefError
from exactref.numbers.rounding import FORMATS, Precision, nearest_float
from exactref.records import Answer, Args
from exactref.reference.calling import Reference
from exactref.reference.number import Number
from exactref.reference.run import Operation, Run

RANDOM = range(1, 41)
MAGNIFIED = range(41, 64)
LANES = MAGNIFIED.stop
_ROWS = 509
_RERUN_OPERATIONS = 400_000  # Lanes that branch apart need a call each. This much is spent on it.


def _kick_table(lanes: range, kicks: tuple[int, ...]) -> Any:
    """Say by how many floats each of `lanes` moves, toward the true result and beyond."""
    table = np.zeros((_ROWS, LANES), np.float32)  # Narrow, so that it widens no run.
    table[:, lanes] = np.reshape(Random(0).choices(kicks, k=_ROWS * len(lanes)), (_ROWS, -1))
    return table


_RANDOM_KICKS = _kick_table(RANDOM, (0, 1))
_MAGNIFIED_KICKS = _kick_table(MAGNIFIED, (-8, -5, -2, 0, 3, 6, 8))


def sampled_answers(
    reference: Reference, args: Args, operations: int, arrays: bool, precision: Precision
) -> Iterator[dict[int, Answer]]:
    """Give the answers by lane, a call at a time. Where a call fails, they are its error."""
    waiting = np.arange(LANES)
    spent = calls = 0
    while waiting.size and (calls < 4 or spent < _RERUN_OPERATIONS):
        run = SampledRun(precision, waiting, budget=4 * operations + 5000)
        try:
            answer = reference.answer(args, run, arrays)
        except ExactrefError as error:
            answer = error
        yield {lane: _in_lane(answer, lane) for lane in run.lanes.tolist()}
        waiting = waiting[~np.isin(waiting, run.lanes)]
        spent, calls = spent + run.operations, calls + 1


def _in_lane(answer: Any, lane: int) -> Answer:
    if isinstance(answer, list):
        return [_in_lane(item, lane) for item in answer]
    return answer[lane] if isinstance(answer, tuple) else answer


class SampledRun(Run):
    """The call follows the first of `lanes`. Those that would branch otherwise drop out."""

    def __init__(self, precision: Precision, lanes: Any, budget: int) -> None:
        super().__init__(budget)
        self.lanes = lanes
        self._dtype = np.dtype(precision)
        self._splitter = self._filled(2.0 ** ((FORMATS[precision].bits + 1) // 2) + 1)
        self._far = self._filled(2.0**100)

    def number(self, value: Fraction) -> Number:
        return Number(self, self._filled(nearest_float(value)))

    def apply(self, operation: Operation, a: Any, b: Any) -> Number:
        if operation is operator.truediv and self._follow(b == 0):
            raise ZeroDivisionError("division by zero")  # As in the exact run, which may catch it.
        nearest = operation(a, b)
        if operation is operator.mul:
            error = self._product_error(a, b, nearest)
        elif operation is operator.truediv:
            error = self._remainder(a, nearest, b) / b
        else:  # Knuth's two-sum.
            part = nearest - a
            error = (a - (nearest - part)) + ((b if operation is operator.add else -b) - part)
        return self._rounded(nearest, error)

    def function(self, name: str, x: Any) -> Number:
        if name != "exp" and self._follow(x < 0 if name == "sqrt" else x <= 0):
            raise ValueError(f"{name} is undefined")
        nearest = getattr(np, name)(x)
        if name == "sqrt":
            return self._rounded(nearest, self._remainder(x, nearest, nearest) / nearest)
        return self._from_library(nearest, exact=x == (0 if name == "exp" else 1))

    def power(self, x: Number, y: Number) -> Number:
        if (y.value == 0.5).all():
            return x.sqrt()
        return self._from_library(x.value**y.value, exact=x.value == 1)

    def side(self, a: Any, b: Any) -> float:
        self.count()
        return self._follow(np.where(a == b, 0, np.sign(a - b)))

    def estimate(self, x: Any) -> Fraction:
        return Fraction(self.nearest(x))

    def nearest(self, x: Any) -> float:
        return float(x[self.lanes[0]])

    def whole(self, x: Any) -> int | None:
        value = self._follow(np.where(x == np.floor(x), x, np.nan))
        return int(value) if math.isfinite(value) else None

    def result(self, x: Any) -> tuple[float, ...]:
        return tuple(x.tolist())

    def _follow(self, outcomes: Any) -> float:
        outcomes = outcomes[self.lanes]
        first = float(outcomes[0])
        self.lanes = self.lanes[np.isnan(outcomes) if math.isnan(first) else outcomes == first]
        return first

    def _rounded(self, nearest: Any, error: Any) -> Number:
        """Round anew, given `error`: the true result less `nearest`."""
        self.count()
        step = np.nextafter(nearest, nearest + error * self._far) - nearest
        lost = ~np.isfinite(step)
        if np.count_nonzero(lost):
            step[lost] = 0
            # In another order, an overflow may well end as inf - inf.
            step[MAGNIFIED.start :][np.isinf(nearest[MAGNIFIED.start :])] = np.nan
        # The value picks the random kicks, so that a repeated operation repeats its result, as it
        # does in floats. Another order would break such a symmetry, and magnified kicks do too.
        size = abs(nearest.item(0))
        row = hash(size) % _ROWS if size < math.inf else 0
        kicks = _RANDOM_KICKS[row] + _MAGNIFIED_KICKS[self.operations % _ROWS]
        return Number(self, nearest + step * kicks)

    def _from_library(self, nearest: Any, exact: Any) -> Number:
        """Libraries' exp, log and pow may be off by a float, either way."""
        either_way = np.resize((1, -1), LANES).astype(self._dtype)
        return self._rounded(nearest, np.spacing(nearest) * either_way * ~exact)

    def _product_error(self, a: Any, b: Any, product: Any) -> Any:
        """Dekker's two-product: halves of a significand multiply exactly."""
        a_high, b_high = a * self._splitter, b * self._splitter
        a_high -= a_high - a
        b_high -= b_high - b
        a_low, b_low = a - a_high, b - b_high
        return a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low

    def _remainder(self, total: Any, a: Any, b: Any) -> Any:
        product = a * b
        return total - product - self._product_error(a, b, product)

    def _filled(self, value: float) -> Any:
        with np.errstate(over="ignore"):
            return np.full(LANES, value, self._dtype)
