"""Screening inputs on plain floats: is the answer one that any right formula would give?

The proof of a case covers the reference's own formula. A solution may use another, which in effect
solves the problem for slightly different inputs. So the inputs are nudged, and the answer must
stay. Equal inputs get equal nudges: a tie of copies holds in every formula, and an accident of
arithmetic, such as 3 * 0.5 against 1.5, may not.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from exactref.answers import agrees, error_of, leaves, leaves_of_each, same_shape
from exactref.errors import BudgetError
from exactref.generation.domain import Domain
from exactref.generation.domain.places import Values, copied, number_places
from exactref.generation.fairness import round_up, rounding_tolerance
from exactref.generation.float_calls import float_answer
from exactref.generation.mutants import with_moved_roundings
from exactref.generation.search.line_count import LineCounter, counting_lines
from exactref.numbers.rounding import FORMATS, Precision
from exactref.records import Answer, Tolerance

_SECONDS = 2.0  # For one run of the reference.
_CHEAP = 30_000  # Lines run. An exact run of many more takes seconds, and a proof longer.
_MOST_LEAVES = 100  # In an answer, unless an example's has over half as many.
_LEAF = 20  # Lines that comparing one leaf of an answer counts for.
_ENTRY = 30  # And that copying and nudging one entry of a long input does.
_FAINT = 0.01  # An answer under this share of the examples' usual size counts as tiny.
_NUDGES = 4  # Each is tried both ways.
# The usual rtol, the loosest, and a nudge's step in units of roundoff.
_SCALES = {
    "float64": (1e-9, 1e-6, 64),
    "float32": (1e-4, 1e-1, 1),
    "float16": (2e-2, 2e-1, 0.25),
    "bfloat16": (1e-1, 5e-1, 0.125),
}


class Screened(NamedTuple):
    answer: Answer
    tolerance: Tolerance
    lines: int  # Of the user's code that the run executed, as a measure of its cost.
    paths: frozenset[str]
    has_tie: bool


class Screen:
    def __init__(self, domain: Domain, precision: Precision, decimals: int | None) -> None:
        self.domain, self.exercise, self._decimals = domain, domain.exercise, decimals
        precision = min([precision, *domain.hints.casts], key=lambda name: FORMATS[name].bits)
        self._rtol, self._loosest, step = _SCALES[precision]
        self._step = step * FORMATS[precision].unit
        self._roundings = with_moved_roundings(self.exercise)
        self._may_overflow = True
        self.has_overflowed = False
        self.first_error: Exception | None = None
        runs = [self._counted(example, math.inf) for example in domain.examples]
        self.example_answers = [answer for answer, _ in runs]
        self._most_leaves = max(_MOST_LEAVES, *(2 * len([*leaves(answer)]) for answer, _ in runs))
        self._usual_lines = max(counter.lines for _, counter in runs)
        self._most_lines = min(15_000 + 12 * self._usual_lines, _CHEAP)
        is_infinite = any(map(_is_infinite, self.example_answers))
        self._may_be_infinite = is_infinite or domain.hints.speaks_of_infinity
        self._may_overflow = False

    def allow_costly_runs(self) -> None:
        if all(isinstance(answer, TimeoutError) for answer in self.example_answers):
            raise BudgetError(f"no example is cheap enough to vary: {self.example_answers[0]}")
        self._most_lines = max(self._most_lines, 2 * self._usual_lines)

    def answer(self, args: Values, seconds: float) -> Answer:
        """Run the reference. An input that it turns down, or overflows on, gives an exception."""
        return float_answer(self.exercise, self._call, args, seconds)

    def _call(self, /, *first: Any, **named: Any) -> Any:
        with np.errstate(over="ignore" if self._may_overflow else "raise"):
            return self.exercise.reference(*first, **named)

    def _counted(self, args: Values, most: float) -> tuple[Answer, LineCounter]:
        with counting_lines(self.exercise.reference, most) as counter:
            return self.answer(args, _SECONDS), counter

    def runs(self, args: Values) -> tuple[Answer, LineCounter] | None:
        """Give the answer and its cost, unless the reference has no proper answer."""
        answer, counter = self._counted(args, self._most_lines)
        if isinstance(answer, Exception):
            self.first_error = self.first_error or answer
            self.has_overflowed |= isinstance(answer, OverflowError | FloatingPointError)
            return None
        kinds = [type(leaf) for leaf in leaves(answer)]
        is_infinite = _is_infinite(answer) and not self._may_be_infinite
        if is_infinite or complex in kinds or len(kinds) > self._most_leaves:
            return None
        counter.lines += _LEAF * len(kinds) + _ENTRY * max(len([*leaves(args)]) - _MOST_LEAVES, 0)
        return answer, counter

    def screened(self, args: Values) -> Screened | None:
        if not (run := self.runs(args)):
            return None
        answer, counter = run
        drift = self._drift_of_rates(args)
        for nudged, is_strict in self._nudged(args):
            other = self.answer(nudged, _SECONDS)
            if isinstance(other, Exception) and not (is_strict or isinstance(other, TimeoutError)):
                continue
            if (moved := distance(answer, other)) == math.inf:
                return None
            drift = max(drift, moved) if is_strict else drift
        # Parting equal numbers shows a tie, or else how much the answer depends on each of them.
        parted = max(distance(answer, self.answer(each, _SECONDS)) for each in self._parted(args))
        has_tie = 4 * parted > self._loosest * _size(answer) + self._floor(args)
        tolerance = self._tolerance(args, answer, drift if has_tie else max(drift, parted))
        rerounded = (variant.answers([args])[0] for variant in self._roundings)
        if tolerance and all(agrees(answer, other, tolerance) for other in rerounded):
            return Screened(answer, tolerance, counter.lines, counter.paths, has_tie)
        return None

    def _drift_of_rates(self, args: Values) -> float:
        """Nudge a rate of 0 or 1, at which v + rate * (x - v) still rounds on its way to x.

        A branch may hang on the very value, so the nudge starts just beside it.
        """
        rates = [f for f in self.domain.fields if f.real and 0.01 <= f.ends[1] <= 1]
        ends = {f.name: args[f.name] for f in rates if f.is_scalar and args.get(f.name) in (0, 1)}
        if not ends:
            return 0.0
        beside, further = (
            self.answer(args | {name: abs(end - gap) for name, end in ends.items()}, _SECONDS)
            for gap in (2**-53, 2**-53 + self._step)
        )
        return drift if (drift := distance(beside, further)) < math.inf else 0.0

    def is_faint(self, screened: Screened) -> bool:
        """Tell whether an answer is far under the examples', as where acos(x) or 1 - x cancels."""
        sizes = sorted(filter(None, map(_size, self.example_answers))) or [0]
        usual = sizes[(len(sizes) - 1) // 3]  # The least answers of a whole suite are its corners.
        is_small = screened.tolerance.atol < _size(screened.answer) < _FAINT * usual
        return is_small and not self.domain.is_from_ranges

    def _floor(self, args: Values) -> float:
        """Where one formula gives exactly 0, another leaves the rounding errors of its terms."""
        return self._rtol / 1000 * max(_size(args), 1)

    def _tolerance(self, args: Values, answer: Answer, drift: float) -> Tolerance | None:
        """Leave room for the drift under nudges, or give None if that would be too loose."""
        size, floor = _size(answer), self._floor(args)
        if 4 * drift > self._loosest * size + floor:
            return None
        if self._decimals is not None:
            return rounding_tolerance(_finite_floats(answer), self._decimals)
        # A formula may square the condition number, as the normal equations do.
        room = min(200 * drift, max(4 * drift, self._loosest / 10 * size))
        rtol, atol = self.exercise.rtol, self.exercise.atol
        rtol = self._rtol if rtol is None else rtol
        if atol is None:
            return Tolerance(rtol, round_up(max(floor, room, rtol / 10 * size)))
        return Tolerance(rtol, atol) if drift <= atol + rtol * size else None

    def _nudged(self, args: Values) -> Iterator[tuple[Values, bool]]:
        """Yield each input, and whether the reference must take it and its floats stay put."""
        limits = {abs(limit) for limit in self.domain.hints.limits}
        for seed in range(_NUDGES):
            # A 1 is often a limit too, as for a probability. Counts must not hang on it.
            fixed = limits | {1} if seed else limits
            for sign in (1, -1):
                steps = partial(_steps_by_value, seed, sign, fixed)
                yield self._moved(args, steps), bool(seed)

    def _parted(self, args: Values) -> Iterator[Values]:
        """Nudge each number by its position, so that equal ones part."""
        for sign in (1, -1):
            yield self._moved(args, lambda value, position: sign * (position * 7 % 17 - 8))  # noqa: B023

    def _moved(self, args: Values, steps: Callable[[float, int], int]) -> Values:
        moved: Values = copied(args)
        fields = [field for field in self.domain.all_fields if field.real]
        cells = [cell for field in fields for cell in number_places(moved, field.pattern)]
        for position, (holder, key) in enumerate(cells):
            value = float(holder[key])
            # A power of two keeps sums of short binary fractions exact.
            unit = math.copysign(math.ldexp(self._step, math.frexp(value)[1]), value)
            holder[key] = value and value + steps(value, position) * unit
        return moved


def _steps_by_value(seed: int, sign: int, fixed: set[float], value: float, position: int) -> int:
    if abs(value) in fixed:
        return 0
    return sign * (hash((abs(value), seed)) % 17 - 8)


def _finite_floats(value: Answer) -> list[float]:
    return [leaf for leaf in leaves(value) if type(leaf) is float and math.isfinite(leaf)]


def _size(value: Answer) -> float:
    return max(map(abs, _finite_floats(value)), default=0)


def _is_infinite(answer: Answer) -> bool:
    return any(type(leaf) is float and not math.isfinite(leaf) for leaf in leaves(answer))


def distance(answer: Answer, other: Answer) -> float:
    """Give the largest change of a float, or infinity if anything else changes."""
    if isinstance(other, Exception) or not same_shape(answer, other):
        return math.inf
    errors = (
        error_of(a, b)
        if float in (type(a), type(b)) and a is not None
        else 0
        if a == b
        else math.inf
        for a, b in leaves_of_each(answer, other)
    )
    return max(errors, default=0.0)
