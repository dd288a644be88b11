"""For each entry of the tape, how errors pass through it and what its rounding adds.

docs/proof-own.md states the model. If e_j is the error of operand j in any run of the model, then
|e - sum(slope_j * e_j)| <= own, apart from the rounding of these doubles themselves.
"""

import math
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from flint import arb

from exactref.arithmetic import operations as ops
from exactref.arithmetic.float_runs import is_mean
from exactref.arithmetic.kinds import Kind, format_of
from exactref.arithmetic.real import Real
from exactref.numbers.rounding import SLACK, Format, upper_float

Slopes = Sequence[tuple[int, float]]  # By the operand's index.
Step = tuple[Slopes, float]  # The slopes, and `own`.
LEAST_NORMAL = sys.float_info.min
_EXACT_IF_HELD = ("sqrt", "power", "exp2", "log2")


class Unbounded(Exception):
    """The operands' errors are too large for this step to have any bound. It says why."""


class Grid(NamedTuple):
    """One rounding errs by at most ulp*|x| + tiny."""

    form: Format
    ulp: float
    tiny: float
    huge: float

    def holds(self, value: ops.Value) -> bool:
        near = ops.approximate(value)
        return ops.is_double(value, near) and self.form.round(near) == near

    def after(self, roundings: float) -> float:
        """Bound the relative error of so many roundings."""
        return math.expm1(min(roundings * self.ulp, 700))

    def of_blur(self, ulps: float, scale: float) -> float:
        return self.after(ulps) * scale + self.tiny * bool(scale)

    # These bound the rounding of a step. They take doubles, or arrays of them.

    def rounding(self, largest: Any) -> Any:
        return self.ulp * largest + self.tiny

    def of_function(self, function: ops.Function, largest: Any) -> Any:
        relative = self.after(function.ulps)
        return relative * (largest + (function.floor or 0)) + function.ulps * self.tiny

    def of_sum(self, mass: Any, count: int) -> Any:
        relative = self.after(max(count - 1, 1))
        return relative * mass + count * self.tiny * (1 + relative)

    def of_mean(self, mass: Any, count: int, divisor: Any) -> tuple[Any, Any]:
        """Each term is scaled first. Give the relative part, and the underflow."""
        underflow = self.tiny * (2 * count + mass) * (1 + self.after(count))
        return self.after(count + 1) * mass / divisor, underflow

    def of_quotient(self, a: Any, b: Any, r: Any, s: Any) -> tuple[Any, Any]:
        """Give what the slopes leave out, and the rounding."""
        size, reach = abs(b), abs(a) + r
        curvature = (r + abs(a / b) * s) / (size - s) * (s / size)
        return curvature, self.after(2) * (reach / (size - s)) + self.tiny * (2 + reach)


def grid_of(form: Format) -> Grid:
    # Either neighbouring float may be taken. With 16 bits that would prove nothing useful, so
    # there rounding is to nearest, perhaps by way of float32.
    ulp = form.unit * (1 + 2.0**-10 if form.is_16_bit else 2)
    return Grid(form, ulp, 2 * form.tiny, form.huge * (2 - 4 * form.unit))


class Terms(NamedTuple):
    """What is known of a sum's terms, whatever their order."""

    mass: float  # Bounds the sum of their sizes in any run.
    nonzero: int  # How many are not exactly zero.
    quantum: float  # Each is a multiple of it, with no error. 0 if there is no such number.


class Grouping(NamedTuple):
    """The entries that a run may merge into the step that uses them, by index."""

    partial: set[int]  # A sum whose only use is as a term of another sum.
    averaged: set[int]  # A sum whose only use is in a mean.
    fused: set[int]  # A product whose only use is as a term of a sum.
    partial_blocks: set[int]  # A block of which some items may be partial sums.


class Rules:
    """`values` and `radii` are by index, and the caller fills them in as it goes."""

    def __init__(self, precision: Format, grouping: Grouping) -> None:
        self.values: list[float] = []
        self.radii: list[float] = []
        self.twins: dict[int, int] = {}  # Entries that equal an earlier one in every run.
        self._precision = precision
        self._partial_sums, self._averaged = grouping.partial, grouping.averaged
        self.terms: dict[int, Terms] = {}
        self._sum_roundings: dict[int, float] = {}
        self._reach: Sequence[float] = ()  # Of the last routine.
        self._factor = 0.0  # The most that it multiplies a result by on the way.
        self._grids: dict[Kind, Grid] = {}
        self._by_operation: dict[ops.Operation, Callable[[Real, float, Grid], Step]] = {
            ops.ADD: self._sum,
            ops.SUBTRACT: self._sum,
            ops.SUM: self._sum,
            ops.DOT: self._dot,
            ops.MULTIPLY: self._multiply,
            ops.DIVIDE: self._divide,
            ops.NEGATE: lambda x, size, grid: (((x.operands[0].index, -1.0),), 0.0),
            ops.ABSOLUTE: self._absolute,
            ops.CAST: self._cast,
            ops.PICK: self._pick,
            ops.THRESHOLD: lambda x, size, grid: ((), 0.0),
        }

    def grid(self, kind: Kind) -> Grid:
        if kind not in self._grids:
            self._grids[kind] = grid_of(format_of(kind, self._precision))
        return self._grids[kind]

    def step(self, x: Real, size: float, grid: Grid) -> Step:
        if rule := self._by_operation.get(x.operation):
            return rule(x, size, grid)
        if isinstance(x.operation, ops.Function):
            return self._function(x.operation, x, size, grid)
        if isinstance(x.operation, ops.Blur):
            a, scale = (operand.index for operand in x.operands)
            reach = abs(self.values[scale]) + self.radii[scale]
            return ((a, 1.0),), grid.of_blur(x.operation.ulps, reach)
        if isinstance(x.operation, ops.Output):
            return self._output(x.operation, x, size, grid)
        return (), 0.0 if grid.holds(x.value) else grid.rounding(size)

    def same(self, a: Real, b: Real) -> bool:
        return self.twins.get(a.index, a.index) == self.twins.get(b.index, b.index)

    def take_sums(self, first: int, masses: Any, count: int, is_partial: bool, grid: Grid) -> None:
        """Note that the entries from `first` on are the items of a block of sums.

        Unlike other partial sums they keep their own rounding, which only adds to a bound.
        """
        indices = range(first, first + len(masses))
        self.terms.update(
            zip(indices, (Terms(m, count, 0.0) for m in masses.tolist()), strict=True)
        )
        self._sum_roundings.update(zip(indices, grid.of_sum(masses, count).tolist(), strict=True))
        self._partial_sums.update(indices if is_partial else ())

    def _multiply(self, x: Real, size: float, grid: Grid) -> Step:
        i, j = x.operands[0].index, x.operands[1].index
        a, b, r, s = self.values[i], self.values[j], self.radii[i], self.radii[j]
        if not (r or a) or not (s or b) or (not (r or s) and grid.holds(x.value)):
            return (), 0.0
        if (a == 1 and not r) or (b == 1 and not s):
            return self._copy(x, x.operands[a == 1 and not r])
        return ((i, b), (j, a)), r * s + grid.rounding((abs(a) + r) * (abs(b) + s))

    def _divide(self, x: Real, size: float, grid: Grid) -> Step:
        top, bottom = x.operands
        i, j = top.index, bottom.index
        a, b, r, s = self.values[i], self.values[j], self.radii[i], self.radii[j]
        if b == 1 and not s:
            return self._copy(x, top)
        least = abs(b) - s
        if not (least > abs(b) / 16 and least * grid.huge > 2):
            raise Unbounded("a divisor may be zero")
        by_power_of_two = not s and abs(math.frexp(b)[0]) == 0.5
        weighted = 0.0
        if is_mean(top, bottom) and i in self.terms:
            mass, _, quantum = self.terms[i]
            if mass and not (by_power_of_two and quantum / least >= grid.tiny and not r):
                weighted = self._weighted(i, least, grid)
        if not (weighted or r) and (not a or (by_power_of_two and grid.holds(x.value))):
            return (), 0.0
        curvature, rounding = grid.of_quotient(a, b, r, s)
        quotient, own = a / b, curvature + max(rounding, weighted)
        if LEAST_NORMAL < abs(slope := -quotient / b) < math.inf:
            return ((i, 1 / b), (j, slope)), own
        return ((i, 1 / b),), own + abs(quotient) * (s / abs(b))  # No double holds that slope.

    def _weighted(self, total: int, divisor: float, grid: Grid) -> float:
        """Bound what a mean adds to its sum's error if each term is scaled first."""
        mass, count, _ = self.terms[total]
        whole, underflow = grid.of_mean(mass, count, divisor)
        # Such a run does not round the sum itself. That allowance is spare, unless the sum has
        # another use: then the mean may err one way and the sum the other.
        of_sum = self._sum_roundings.get(total, 0.0) / divisor
        return float(
            underflow + (max(whole - of_sum, 0) if total in self._averaged else whole + of_sum)
        )

    def _sum(self, x: Real, size: float, grid: Grid) -> Step:
        values, radii, partial = self.values, self.radii, self._partial_sums
        mass, count, quantum, slopes = 0.0, 0, math.inf, []
        for operand in x.operands:
            i = operand.index
            slopes.append((i, 1.0))
            if i in partial:
                more = self.terms[i]
                mass, count = mass + more.mass, count + more.nonzero
                quantum = min(quantum, more.quantum)
            elif radii[i] or values[i]:
                mass, count = mass + abs(values[i]) + radii[i], count + 1
                quantum = 0.0 if radii[i] or not quantum else min(quantum, _quantum(values[i]))
        if x.operation is ops.SUBTRACT:
            slopes[1] = slopes[1][0], -1.0
            if not size and count == 2 and x.index not in partial and self.same(*x.operands):
                self.terms[x.index] = Terms(mass, count, 0.0)  # A block may yet regroup them.
                return (), 0.0
        if count == 1 and partial.isdisjoint([x.index, *(i for i, _ in slopes)]):
            for operand, (i, slope) in zip(x.operands, slopes, strict=True):
                if slope > 0 and (radii[i] or values[i]):
                    return self._copy(x, operand)
        is_pair = count == len(slopes) == 2
        return slopes, self._added_up(x, Terms(mass, count, quantum), grid, is_pair)

    def _dot(self, x: Real, size: float, grid: Grid) -> Step:
        values, radii = self.values, self.radii
        indices = [operand.index for operand in x.operands]
        mass, second_order, count, quantum = 0.0, 0.0, 0, math.inf
        slopes: list[tuple[int, float]] = []
        for i, j in zip(indices, indices[len(indices) // 2 :], strict=False):
            a, b, r, s = values[i], values[j], radii[i], radii[j]
            if (a or r) and (b or s):
                slopes += (i, b), (j, a)
                mass, count = mass + (abs(a) + r) * (abs(b) + s), count + 1
                second_order += r * s
                quantum = 0.0 if r or s or not quantum else min(quantum, _quantum(a) * _quantum(b))
        if count and not _never_rounds(Terms(mass, count, quantum), grid):
            products = grid.ulp * mass + count * grid.tiny
            mass, second_order, quantum = mass + products, second_order + products, 0.0
        return slopes, second_order + self._added_up(x, Terms(mass, count, quantum), grid, False)

    def _added_up(self, x: Real, terms: Terms, grid: Grid, is_pair: bool) -> float:
        """Bound the rounding of a sum in any order. A partial sum leaves it to the whole."""
        self.terms[x.index] = terms
        mass, count, quantum = terms
        if x.index in self._partial_sums or not count:
            return 0.0
        if not mass + grid.of_sum(mass, count) < grid.huge:
            raise Unbounded("a sum may overflow")
        if quantum and (_never_rounds(terms, grid) or (is_pair and grid.holds(x.value))):
            return 0.0
        if is_pair:
            errors = sum(self.radii[operand.index] for operand in x.operands)
            mass = abs(self.values[x.index]) + errors  # There is only one order.
        self._sum_roundings[x.index] = own = float(grid.of_sum(mass, count))
        return own

    def _absolute(self, x: Real, size: float, grid: Grid) -> Step:
        i = x.operands[0].index
        if size > 2 * self.radii[i]:
            return ((i, math.copysign(1, self.values[i])),), 0.0
        return (), self.radii[i]

    def _cast(self, x: Real, size: float, grid: Grid) -> Step:
        i = x.operands[0].index
        is_exact = not self.radii[i] and grid.holds(x.value)
        return ((i, 1.0),), 0.0 if is_exact else grid.rounding(size + self.radii[i])

    def _pick(self, x: Real, size: float, grid: Grid) -> Step:
        chosen, *others = x.operands
        value, radius = self.values[chosen.index], self.radii[chosen.index]
        rivals = [
            self.radii[other.index]
            for other in others
            if abs(self.values[other.index] - value) <= 2 * (radius + self.radii[other.index])
            and not self.same(other, chosen)
        ]
        if rivals:
            return (), max(radius, *rivals)
        return self._copy(x, chosen)

    def _copy(self, x: Real, original: Real) -> Step:
        self.twins[x.index] = self.twins.get(original.index, original.index)
        return ((original.index, 1.0),), 0.0

    def _function(self, function: ops.Function, x: Real, size: float, grid: Grid) -> Step:
        operand = x.operands[0]
        radius = self.radii[operand.index]
        if not radius and grid.holds(x.value) and _is_exact_at(function, operand.value, grid):
            return (), 0.0
        slope, curvature, largest = 0.0, 0.0, size
        if radius:
            around = arb(operand.value) + arb(0, radius)
            slopes = function.slope(around)
            if not (function.low < around < function.high and slopes.is_finite()):
                raise Unbounded(f"the argument of {function.name} may leave its domain")
            slope = float(slopes)
            curvature = upper_float(abs(slopes - slope) * radius)
            largest = size + abs(slope) * radius + curvature
        return ((operand.index, slope),), curvature + grid.of_function(function, largest)

    def root_near_zero(self, x: Real, size: float, grid: Grid) -> Step:
        """For an operand that is never negative, |sqrt(a) - sqrt(b)| <= sqrt(|a - b|)."""
        reach = math.sqrt(self.radii[x.operands[0].index])
        return (), reach + grid.rounding(size + reach)

    def _output(self, output: ops.Output, x: Real, size: float, grid: Grid) -> Step:
        if output.routine.reach is None:  # The proof has made sure that nothing uses it.
            return (), 0.0
        if not output.position:
            radii = [self.radii[each.index] for each in x.operands]
            sizes = [abs(self.values[each.index]) + self.radii[each.index] for each in x.operands]
            rows = output.routine.eliminated_rows
            for column in (slice(first, rows * rows, rows) for first in range(rows)):
                moved = grid.of_blur(ops.BACKWARD_ULPS * rows, max(sizes[column])) * SLACK
                radii[column] = [r + moved for r in radii[column]]
            grown = 4 * rows**2 * max(sizes[: rows**2], default=0)
            if not grown < grid.huge:
                raise Unbounded(f"{output.name} may overflow")
            # A solve multiplies each result, and what that lost to underflow, by such entries.
            self._factor = grown if any(sizes[rows**2 :]) else 0.0
            if self._factor:
                radii[rows**2 :] = [r + (1 + grown) * grid.tiny for r in radii[rows**2 :]]
            # Underflow counts as an error of the inputs. LAPACK fails on a subnormal pivot.
            underflow = len(radii) * grid.form.least_normal
            self._reach = output.routine.reach([r and r + underflow for r in radii])
            if not all(reach < math.inf for reach in self._reach):
                raise Unbounded(f"{output.name} is too ill-conditioned")
        reach = self._reach[output.position]
        if self._factor * (size + reach) >= grid.huge:
            raise Unbounded(f"{output.name} may overflow")
        if not reach and grid.holds(x.value):
            return (), 0.0
        return (), reach + grid.rounding(size + reach)


def _is_exact_at(function: ops.Function, argument: ops.Value, grid: Grid) -> bool:
    """Libraries miss some results that a float holds: cbrt(3375), and log10(1000) in float32."""
    if function.name == "log10" and grid.form.bits == 53:
        return True
    return function.name in _EXACT_IF_HELD or (argument in (0, 1) and function.floor is None)


def _quantum(value: float) -> float:
    """Give the largest power of two of which a nonzero double is a multiple."""
    top, bottom = value.as_integer_ratio()
    return (top & -top) / bottom


def _never_rounds(terms: Terms, grid: Grid) -> bool:
    """Tell whether the format holds the sum of every subset of the terms."""
    return terms.quantum >= grid.tiny and terms.mass < terms.quantum * 2.0 ** (grid.form.bits - 1)
