"""Steps on whole arrays, each one entry of the tape, so that no item needs a Real of its own.

This is a short cut. A step that it cannot take gives None and is taken item by item, and a run
that it cannot decide or prove is made again without it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat
from numpy.typing import NDArray

from exactref.arithmetic import operations as ops
from exactref.arithmetic.kinds import DOUBLE
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import Run

Objects = NDArray[Any]
_SURE_BITS = 80  # The radius of a ball this accurate is lost in the slack of a bound.
_BITS_AN_ITEM = 512  # For the doubles of its value and its bounds.
_as_balls = np.frompyfunc(arb, 1, 1)


class BlockEntry(Real):
    """A block on the tape. For a proof, the `value` of a step is doubles near the true values.

    That of a PACK serves only for its shape: the bounds read its operands.
    """

    __slots__ = ("doubt",)
    doubt: float | NDArray[np.float64]  # The balls' radii, where they are not negligible.


@dataclass(eq=False)
class Block:
    """An array of finite values that never changes: all fractions, or all balls."""

    values: Objects
    entry: BlockEntry
    is_rational: bool
    reals: Objects | None = None  # Its items, once something has asked for them.

    @cached_property
    def balls(self) -> Objects:
        return _as_balls(self.values) if self.is_rational else self.values

    def unpacked(self) -> Objects:
        return cast(BlockRun, self.entry.run).unpacked(self)


Operand = Block | Real


class BlockRun(Run):
    fewest_items = 16  # Small arrays gain little, and often hold ties that only Reals can prove.

    def is_worth_a_block(self, items: int) -> bool:
        is_in_a_long_loop = len(self.tape) > 2000
        return items * (2 if is_in_a_long_loop else 1) >= self.fewest_items

    @cached_property
    def _by_items(self) -> dict[object, Block]:
        return {}

    def packed(self, items: Objects) -> Block | None:
        """Make a block of Reals. The same Reals give the same block, whose errors then cancel."""
        if _memory_order(items) is None:
            return None
        if (key := _identity(items)) not in self._by_items:
            self._count(items.size)
            reals = items.ravel().tolist()
            values = [x.value for x in reals]
            types = set(map(type, values))
            if float in types or any(x.run is not self for x in reals):
                return None
            is_rational = types == {fmpq}
            exact = laid_out(values if len(types) == 1 else [*map(arb, values)], items)
            entry = self._entry(ops.PACK, tuple(reals), exact)
            self._by_items[key] = Block(exact, entry, is_rational, items.copy("K"))
        return self._by_items[key]

    def unpacked(self, block: Block) -> Objects:
        if block.reals is None:
            item = ops.Item("item", block.entry)
            reals = [self.record(item, (), value, DOUBLE) for value in block.values.flat]
            block.reals = laid_out(reals, block.values)
            self._by_items[_identity(block.reals)] = block
        return block.reals.copy("K")

    def arithmetic(self, operation: ops.Arithmetic, a: Operand, b: Operand) -> Block | None:
        is_rational = _is_rational(a) and _is_rational(b)
        operands = _values(a, is_rational), _values(b, is_rational)
        self._count(np.broadcast(*operands).size)
        try:
            values = operation.apply(*operands)
        except ZeroDivisionError:
            return None
        if operation is ops.DIVIDE and not (is_rational or _are_finite(values)):
            return None
        return self._block(operation, (a, b), values, is_rational)

    def negated(self, x: Block) -> Block | None:
        if x.entry.operation is ops.PACK:  # The negative of a constant must stay a constant.
            return None
        self._count(x.values.size)
        return self._block(ops.NEGATE, (x,), -x.values, x.is_rational)

    def applied(self, function: ops.Function, x: Block) -> Block | None:
        self._count(x.values.size)
        values = np.frompyfunc(function.ball, 1, 1)(x.balls)
        return self._block(function, (x,), values, False) if _are_finite(values) else None

    def product(self, a: Block, b: Block) -> Block:
        """Multiply two matrices or vectors whose shapes fit."""
        is_rational = a.is_rational and b.is_rational
        left, right, length = _values(a, is_rational), _values(b, is_rational), len(b.values)
        self._count(a.values.size * b.values.size // length**2, length)
        matrix: Callable[..., Any] = fmpq_mat if is_rational else arb_mat
        rows, columns = left.reshape(-1, length).tolist(), right.reshape(length, -1).tolist()
        entries = (matrix(rows) * matrix(columns)).entries()
        values = np.fromiter(entries, object).reshape(left.shape[:-1] + right.shape[1:])
        return self._block(ops.DOT, (a, b), values, is_rational)

    def release(self) -> None:
        super().release()
        self._by_items.clear()

    def _count(self, items: int, terms: int = 0) -> None:
        """Charge the budget before the work, which no clock can stop."""
        self.spend(items * (10 + terms) // 100, items * _BITS_AN_ITEM)

    def _block(
        self,
        operation: ops.Operation,
        operands: tuple[Operand, ...],
        values: Objects,
        is_rational: bool,
    ) -> Block:
        if is_rational and max(map(fmpq.height_bits, values.flat)) > self.fraction_bits:
            values, is_rational = _as_balls(values), False
        block = Block(values, self._entry(operation, tuple(map(_on_tape, operands))), is_rational)
        self._keep_for_proof(block)
        return block

    def _keep_for_proof(self, block: Block) -> None:
        values, block.entry.value = block.values, _doubles(block.values)
        if not (block.is_rational or min(map(arb.rel_accuracy_bits, values.flat)) >= _SURE_BITS):
            block.entry.doubt = _doubles(np.frompyfunc(arb.rad, 1, 1)(values))

    def _entry(
        self, operation: ops.Operation, operands: tuple[Real, ...], value: Any = None
    ) -> BlockEntry:
        entry = BlockEntry(self, value, DOUBLE, operation, operands, len(self.tape), self.site)
        entry.doubt = 0.0
        self.tape.append(entry)
        self.has_blocks = True
        return entry


class AnswerRun(BlockRun):
    """For the answer alone."""

    def _keep_for_proof(self, block: Block) -> None:
        pass


def size_of(x: Real) -> int:
    return x.value.size if type(x) is BlockEntry else 1


def _identity(items: Objects) -> object:
    return items.shape, _memory_order(items), *map(id, items.flat)


def _memory_order(items: Objects) -> tuple[int, ...] | None:
    """Sort the axes by stride, as a ufunc does for its result. A broadcast array has no order."""
    strides = {abs(items.strides[axis]): axis for axis, n in enumerate(items.shape) if n > 1}
    is_ordered = 0 not in strides and len(strides) == items.ndim - items.shape.count(1)
    return tuple(strides[stride] for stride in sorted(strides)) if is_ordered else None


def laid_out(items: list[Any], like: Objects) -> Objects:
    """Fill an array that lies in memory as `like` does, which decides where NumPy gives views."""
    array = np.empty_like(like, object)
    array[...] = np.fromiter(items, object, len(items)).reshape(like.shape)
    return array


def _is_rational(x: Operand) -> bool:
    return x.is_rational if isinstance(x, Block) else type(x.value) is fmpq


def _values(x: Operand, is_rational: bool) -> Objects:
    if isinstance(x, Block):
        return x.values if is_rational else x.balls
    box = np.empty((), object)
    box[()] = x.value if is_rational else arb(x.value)
    return box


def _on_tape(x: Operand) -> Real:
    return x.entry if isinstance(x, Block) else x


def _are_finite(balls: Objects) -> bool:
    return all(map(arb.is_finite, balls.flat))


def _doubles(values: Objects) -> NDArray[np.float64]:
    try:
        return values.astype(float)
    except OverflowError:
        return np.full(values.shape, np.inf)
