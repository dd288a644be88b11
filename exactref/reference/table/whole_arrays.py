"""The short cut for large arrays of doubles. Where it gives None, a ufunc goes item by item."""

from typing import Any

import numpy as np

from exactref.arithmetic.block_rules import TANGENTS
from exactref.arithmetic.blocks import Block, BlockRun, Operand
from exactref.arithmetic.operations import ADD, DIVIDE, MULTIPLY, SUBTRACT, Arithmetic
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import Run
from exactref.reference.arrays import as_array
from exactref.reference.real_array import RealArray

ARITHMETIC: dict[object, Arithmetic] = {
    np.add: ADD,
    np.subtract: SUBTRACT,
    np.multiply: MULTIPLY,
    np.divide: DIVIDE,
}
_FUNCTIONS: dict[object, Any] = {function.plain: function for function in TANGENTS}
_UFUNCS = {*ARITHMETIC, *_FUNCTIONS, np.square, np.negative, np.matmul}
_DOUBLE = np.dtype(float)
_AS_WIDE = (float, np.float64, int, np.int64)


def on_blocks(run: Run, ufunc: np.ufunc, args: tuple[Any, ...]) -> RealArray | None:
    if not isinstance(run, BlockRun):
        return None
    if ufunc is np.power and type(args[1]) is int and args[1] == 2:
        ufunc, args = np.square, args[:1]
    is_large = any(type(x) is RealArray and run.is_worth_a_block(x.size) for x in args)
    if not (is_large and ufunc in _UFUNCS):
        return None
    operands: list[Any] = [_operand(run, x) for x in args]
    if any(x is None for x in operands):
        return None
    block = _result(run, ufunc, *operands)
    return None if block is None else RealArray(block, _DOUBLE)


def _result(run: BlockRun, ufunc: np.ufunc, a: Any, b: Any = None) -> Block | None:
    if ufunc in ARITHMETIC:
        return run.arithmetic(ARITHMETIC[ufunc], a, b)
    if ufunc is np.square:
        return run.arithmetic(MULTIPLY, a, a)
    if ufunc is np.negative:
        return run.negated(a)
    if ufunc is not np.matmul:
        return run.applied(_FUNCTIONS[ufunc], a)
    if not (type(a) is type(b) is Block and a.values.shape[-1] == len(b.values)):
        return None
    axes = a.values.ndim, b.values.ndim
    return run.product(a, b) if max(axes) == 2 else None


def _operand(run: BlockRun, x: Any) -> Operand | None:
    if type(x) is int:
        return run.constant(x) if abs(x) <= 2**53 else None
    if type(x) is Real:
        return x if x.run is run and x.is_finite and x.kind.type in _AS_WIDE else None
    if type(x) is np.ndarray and x.dtype.kind in "ib":
        x = as_array(x, _DOUBLE)
    if type(x) is not RealArray or x.dtype != _DOUBLE or not (x.ndim and x.size):
        return None
    return x.block if x.block and x.block.entry.run is run else run.packed(x.items)
