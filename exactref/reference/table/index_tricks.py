"""The objects that NumPy's users subscript to make arrays: r_, c_, mgrid and ogrid."""

from typing import Any

import numpy as np

from exactref.arithmetic.complexes import Complex
from exactref.arithmetic.run import exactly
from exactref.reference.arrays import as_array, holds_reals, like, shadow
from exactref.reference.real_array import RealArray
from exactref.reference.table.constructors import linspace
from exactref.reference.table.registry import STAND_INS


def _points(span: slice) -> Any:
    if type(span.step) is Complex:
        return linspace(span.start or 0, span.stop, int(span.step.imag))
    return exactly(np.arange, span.start, span.stop, span.step)


class _Joining:
    def __init__(self, plain: Any) -> None:
        self._plain = plain

    def __getitem__(self, key: Any) -> Any:
        parts = key if isinstance(key, tuple) else (key,)
        parts = tuple(_points(x) if isinstance(x, slice) else x for x in parts)
        arrays = [as_array(x) if holds_reals(x) else x for x in parts]
        exact_parts = [
            x.items.reshape(x.shape or 1) if isinstance(x, RealArray) else x for x in arrays
        ]
        return like(self._plain[shadow(parts)], self._plain[tuple(exact_parts)])


class _Grid:
    def __init__(self, is_sparse: bool) -> None:
        self._is_sparse = is_sparse

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return _points(key)
        axes = [*map(_points, key)]
        axes = [as_array(x, float) for x in axes] if holds_reals(axes) else axes
        grids = exactly(np.meshgrid, *axes, indexing="ij", sparse=self._is_sparse)
        return grids if self._is_sparse else as_array(grids)


STAND_INS.update({id(joiner): _Joining(joiner) for joiner in (np.r_, np.c_)})
STAND_INS.update({id(np.mgrid): _Grid(is_sparse=False), id(np.ogrid): _Grid(is_sparse=True)})
