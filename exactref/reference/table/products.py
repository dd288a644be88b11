"""Products of vectors and matrices. FLINT computes them, and each entry is one step of the tape."""

import math
from typing import Any

import numpy as np

from exactref.arithmetic import many
from exactref.arithmetic.complexes import Complex
from exactref.arithmetic.run import current_run
from exactref.reference.arrays import as_array, as_reals, scalar_or_array
from exactref.reference.real_array import Items, RealArray
from exactref.reference.table.integers import whole_numbers
from exactref.reference.table.registry import exact
from exactref.reference.table.ufuncs import call_ufunc


def _product(rows: Items, columns: Items) -> Items:
    """Multiply each row of one matrix by each row of another."""
    shape = len(rows), len(columns)
    if not (rows.size and columns.size):
        return np.zeros(shape, object)
    if type(rows.flat[0]) is Complex:
        return rows @ columns.T
    products = many.dot_products(rows.tolist(), columns.tolist())
    return np.fromiter(products, object, len(products)).reshape(shape)


def _on_floats(plain: Any, a: Any, b: Any, *options: Any) -> tuple[Any, Items, Items] | None:
    """Give NumPy's result for zeros and both operands in its dtype, unless they hold no float."""
    if not (isinstance(a, RealArray) or isinstance(b, RealArray)):
        return None
    blank = np.asarray(plain(np.zeros(a.shape, a.dtype), np.zeros(b.shape, b.dtype), *options))
    dtype = blank.dtype if blank.dtype.kind in "fc" else np.dtype(float)
    return blank.astype(dtype), as_array(a, dtype).items, as_array(b, dtype).items


@exact(np.linalg.matmul)
def matmul(a: Any, b: Any) -> Any:
    a, b = as_array(a), as_array(b)
    if not (found := _on_floats(np.matmul, a, b)):
        return whole_numbers(np.matmul, a, b)
    blank, left, right = found
    left, right = np.atleast_2d(left), right[None] if right.ndim == 1 else right.mT
    stack = np.broadcast_shapes(left.shape[:-2], right.shape[:-2])
    left, right = (np.broadcast_to(x, stack + x.shape[-2:]) for x in (left, right))
    items = np.empty((*stack, left.shape[-2], right.shape[-2]), object)
    for place in np.ndindex(*stack):
        items[place] = _product(left[place], right[place])
    return scalar_or_array(as_reals(items.reshape(blank.shape), blank.dtype))


@exact(np.dot)
def dot(a: Any, b: Any) -> Any:
    a, b = as_array(a), as_array(b)
    if not (a.ndim and b.ndim):
        return call_ufunc(np.multiply, a, b)
    if max(a.ndim, b.ndim) == 2 and a.shape[-1] == len(b) and RealArray in (type(a), type(b)):
        return call_ufunc(np.matmul, a, b)
    if not (found := _on_floats(np.dot, a, b)):
        return whole_numbers(np.dot, a, b)
    blank, left, right = found
    right = right if right.ndim == 1 else right.mT
    rows, columns = (x.reshape(math.prod(x.shape[:-1]), x.shape[-1]) for x in (left, right))
    return scalar_or_array(as_reals(_product(rows, columns).reshape(blank.shape), blank.dtype))


@exact(np.linalg.multi_dot)
def _multi_dot(arrays: Any) -> Any:
    if len(arrays) > 2:
        current_run.get().outside_model("the order of products in numpy.linalg.multi_dot")
    return dot(arrays[0], _multi_dot(arrays[1:]) if len(arrays) > 2 else arrays[1])


@exact(np.vecdot, np.linalg.vecdot)
def _vecdot(a: Any, b: Any, /, *, axis: int = -1) -> Any:
    a, b = (as_array(x).swapaxes(axis, -1) for x in (a, b))
    return scalar_or_array(matmul(a.conj()[..., None, :], b[..., None])[..., 0, 0])


@exact("numpy.matvec")
def _matvec(a: Any, b: Any, /) -> Any:
    return matmul(a, as_array(b)[..., None])[..., 0]
