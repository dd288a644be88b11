"""Exact runs on inputs from the ranges, with an account of what they cost and how they failed."""

from typing import Any, NamedTuple

from exactref.arithmetic.stops import NotExact, Undecided
from exactref.errors import BudgetError, ExactrefError, InputError
from exactref.generation.ranges import Point, Ranges
from exactref.numbers.text import brief
from exactref.records import Case
from exactref.verdicts import settled
from exactref.verdicts.tracing import Trace, exact_trace

_CALL_OPERATIONS = 100  # What a call costs before its first operation.
_UNDECIDED_OPERATIONS = 20_000  # What it costs to fail at every precision.
_RUNAWAYS = 3  # So many inputs over budget mean that the ranges, or the loop, need mending.


class Tried(NamedTuple):
    point: Point
    trace: Trace


class Trials:
    def __init__(self, ranges: Ranges) -> None:
        self.ranges = ranges
        self.spent = 0  # In operations, not seconds, so that a seed always gives the same pool.
        self.errors: list[ExactrefError] = []
        self._first_leaves: dict[tuple[int, ...], float] = {}

    def run(self, point: Point) -> Tried | None:
        """Give None for an input that is invalid. Raise if the fault is the reference's."""
        args = self.ranges.args(point)
        self.spent += _CALL_OPERATIONS
        try:
            trace = exact_trace(settled(self.ranges.reference, [Case("", args)]), args)
        except (InputError, BudgetError) as error:
            self.errors.append(type(error)(f"{error} The input was {brief(args)}."))
            if isinstance(error, Undecided):
                self.spent += _UNDECIDED_OPERATIONS
            runaways = sum(type(seen) is BudgetError for seen in self.errors)
            if isinstance(error, NotExact) or runaways >= _RUNAWAYS:
                raise self.errors[-1] from None
            return None
        self.spent += trace.operations
        self._check_types(trace.answer)
        return Tried(point, trace)

    def _check_types(self, answer: Any, place: tuple[int, ...] = ()) -> None:
        """Refuse the likes of max(0, x), whose 0 would be a count, and fail a right 0.0."""
        if isinstance(answer, list):
            for i, item in enumerate(answer):
                self._check_types(item, (*place, i, len(answer)))
        elif type(answer) in (int, float):
            first = self._first_leaves.setdefault(place, answer)
            if type(first) is not type(answer):
                raise NotExact(
                    f"{self.ranges.reference.name} returns {first!r} for one input and {answer!r} "
                    "for another, but an int is a count, which no float may match. "
                    "Write constants as floats, such as 0.0."
                )
