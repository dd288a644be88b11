"""The rules of `rules.py` for whole arrays. The only exact results that they know are zeros."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from exactref.arithmetic import functions as fn
from exactref.arithmetic import operations as ops
from exactref.arithmetic.blocks import BlockEntry
from exactref.arithmetic.real import Real
from exactref.arithmetic.rules import LEAST_NORMAL, Grid, Rules, Terms, Unbounded

Floats = Any  # An array of doubles, or one double that stands for every item.
Step = tuple[tuple[Floats, ...], Floats]  # A slope for each operand, and `own`.


class Items(NamedTuple):
    value: Floats
    radius: Floats
    reach: Floats  # Bounds the size in any run.


class Addends(NamedTuple):
    """Of each sum, as `rules.Terms`."""

    mass: Floats
    nonzero: Floats


def _root(a: Items, root: Floats) -> tuple[Floats, Floats]:
    least = np.where(a.reach, a.value - a.radius, 1)
    _require(least > a.value / 16)
    return 0.5 / np.where(a.reach, root, math.inf), a.radius / least * (a.radius / np.sqrt(least))


def _exp(a: Items, power: Floats) -> tuple[Floats, Floats]:
    _require(a.radius < 0.5)
    return power, 4 * power * a.radius**2


def _log(a: Items, _: Floats) -> tuple[Floats, Floats]:
    _require(a.value > 2 * a.radius)
    return 1 / a.value, 4 * (a.radius / a.value) ** 2


def _tanh(a: Items, tanh: Floats) -> tuple[Floats, Floats]:
    _require(a.radius < 0.5)
    return 1 - tanh**2, 4 * a.radius**2 + a.radius * 2.0**-50  # The slope cancels near 1.


# From the operand and the result: the slope, and a bound on what the tangent leaves out. That is
# at most max|f''| * r^2 / 2; the rest is room for a slope that was taken from an unsure ball.
TANGENTS: dict[ops.Function, Callable[[Items, Floats], tuple[Floats, Floats]]] = {
    fn.SQRT: _root,
    fn.EXP: _exp,
    fn.LOG: _log,
    fn.TANH: _tanh,
}


class BlockRules:
    """`items` is by index, and the caller fills it in as it goes.

    Whether a sum is partial can differ from item to item. So each sum is charged its own rounding,
    and one that may be partial also counts with all its terms in the sum that uses it.
    """

    def __init__(self, rules: Rules, grid: Grid, may_be_partial: set[int]) -> None:
        self.items: dict[int, Items] = {}
        self.addends: dict[int, Addends] = {}
        self._rules, self._grid, self._may_be_partial = rules, grid, may_be_partial

    def of(self, x: Real) -> Items:
        if type(x) is BlockEntry:
            return self.items[x.index]
        value, radius = self._rules.values[x.index], self._rules.radii[x.index]
        return Items(value, radius, abs(value) + radius)

    def pack(self, x: BlockEntry) -> tuple[Floats, Floats]:
        """Give the values and the radii."""
        rules, indices = self._rules, [operand.index for operand in x.operands]
        values, radii = (
            np.reshape([each[i] for i in indices], x.value.shape)
            for each in (rules.values, rules.radii)
        )
        if not rules.terms.keys().isdisjoint(indices):
            terms = np.array([rules.terms.get(i, (0, 1))[:2] for i in indices]).T
            mass, count = terms.reshape(2, *values.shape)
            # A sum of zeros has no terms, and `of_sum` needs one.
            self.addends[x.index] = Addends(np.maximum(mass, abs(values) + radii), count + 1)
        return values, radii

    def step(self, x: BlockEntry, size: Floats, operands: list[Items]) -> tuple[Floats, ...]:
        """Give the slopes if the step goes item by item, the error that it carries, and `own`."""
        if x.operation is ops.DOT:
            a, b = operands
            return (), abs(a.value) @ b.radius + a.radius @ abs(b.value), self._product(x, a, b)
        slopes, own = self._item_by_item(x, size, operands)
        carried = abs(slopes[0]) * operands[0].radius
        return slopes, carried + abs(slopes[1]) * operands[1].radius if slopes[1:] else carried, own

    def _item_by_item(self, x: BlockEntry, size: Floats, operands: list[Items]) -> Step:
        grid, operation = self._grid, x.operation
        if operation is ops.MULTIPLY:
            a, b = operands
            return (b.value, a.value), a.radius * b.radius + grid.rounding(a.reach * b.reach)
        if operation is ops.ADD or operation is ops.SUBTRACT:
            return (1.0, 1.0 if operation is ops.ADD else -1.0), self._sum(x, size, *operands)
        if operation is ops.DIVIDE:
            return self._divide(x, *operands)
        if not isinstance(operation, ops.Function):
            return (-1.0,), 0.0
        slope, curvature = TANGENTS[operation](operands[0], x.value)
        largest = size + abs(slope) * operands[0].radius + curvature
        return (slope,), curvature + grid.of_function(operation, largest)

    def exact_zeros(self, x: BlockEntry, operands: list[Items]) -> Floats:
        """Find the items that are zero in every run. A loop may blow up any error in those."""
        first, last = (self._is_zero(x.operands[i], operands[i]) for i in (0, -1))
        if x.operation is ops.MULTIPLY:
            return first | last
        if x.operation in (ops.DIVIDE, ops.NEGATE, fn.SQRT, fn.TANH):
            return first
        return first & last if x.operation in (ops.ADD, ops.SUBTRACT) else False

    def _is_zero(self, x: Real, items: Items) -> Floats:
        """Terms that cancel exactly may not, once they are regrouped or scaled."""
        terms = self._terms(x)
        return (items.reach == 0) & (terms is None or terms.mass == 0)

    def _terms(self, x: Real) -> Addends | Terms | None:
        return self.addends.get(x.index) or self._rules.terms.get(x.index)

    def _sum(self, x: BlockEntry, size: Floats, a: Items, b: Items) -> Floats:
        left, right = (
            self.addends.get(each.index) if each.index in self._may_be_partial else None
            for each in x.operands
        )
        if left or right:
            left, right = left or Addends(a.reach, 1), right or Addends(b.reach, 1)
            mass = np.maximum(left.mass, a.reach) + np.maximum(right.mass, b.reach)
            return self._added_up(x, Addends(mass, left.nonzero + right.nonzero))
        self.addends[x.index] = Addends(a.reach + b.reach, 2)
        return self._grid.of_sum(size + a.radius + b.radius, 2)  # There is only one order.

    def _added_up(self, x: BlockEntry, addends: Addends) -> Floats:
        self.addends[x.index] = addends
        own = self._grid.of_sum(addends.mass, np.max(addends.nonzero))
        _require(addends.mass + own < self._grid.huge)
        return own

    def _product(self, x: BlockEntry, a: Items, b: Items) -> Floats:
        count, mass = len(b.value), a.reach @ b.reach
        # Half of the underflow is for that of these very products.
        products = self._grid.ulp * mass + 4 * count * self._grid.tiny
        return a.radius @ b.radius + products + self._added_up(x, Addends(mass + products, count))

    def _divide(self, x: BlockEntry, a: Items, b: Items) -> Step:
        grid, (top, bottom) = self._grid, x.operands
        size = abs(b.value)
        least = size - b.radius
        _require((least > size / 16) & (least > 2 / grid.huge))
        own = sum(grid.of_quotient(a.value, b.value, a.radius, b.radius))
        # The second slope may underflow, and so may the quotient, which it divides by b > s.
        own += LEAST_NORMAL * b.radius + grid.tiny
        terms = self._terms(top)
        may_count = bottom.operation is ops.PACK or bottom.operation is ops.CONSTANT
        if terms and may_count and np.any(b.value == np.rint(b.value)):
            mass, count = terms.mass, np.max(terms.nonzero)
            # The mean may err one way and the sum the other. A sum of Reals may be a narrow one.
            is_of_reals = type(top) is not BlockEntry or top.operation is ops.PACK
            of_sum = a.radius if is_of_reals else grid.of_sum(mass, count)
            own += sum(grid.of_mean(mass, count, least)) + of_sum / least
        return (1 / b.value, -x.value / b.value), own


def _require(holds: Floats) -> None:
    if not np.asarray(holds).all():
        raise Unbounded("an item is too near the edge of a step's domain")
