"""What the linear algebra functions share: checking their arguments, and stacks of matrices."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from exactref.arithmetic.real import Real
from exactref.arithmetic.run import current_run
from exactref.reference.arrays import as_floats, as_reals, like, unwrapped
from exactref.reference.real_array import RealArray


def checked(function: Callable[..., Any], a: Any, *args: Any, **kwargs: Any) -> tuple[Any, Any]:
    """Give `a` as floats, and NumPy's result for identity matrices of its shape and dtype."""
    a = as_floats(a)
    blank = np.zeros(a.shape, a.dtype) + (np.eye(*a.shape[-2:], dtype=a.dtype) if a.ndim > 1 else 0)
    plain = function(blank, *args, **kwargs)
    require_numbers(a)
    return a, plain


def require_numbers(a: RealArray) -> None:
    if not (a.size and all(x.is_finite for x in a.items.flat)):
        current_run.get().refuse_callee(" on an empty matrix, or one with inf or NaN")


def for_each_matrix(function: Callable[..., Any], plain: Any, *stacks: RealArray) -> Any:
    """Apply a function of matrices through stacks of them, and shape its results like `plain`."""
    shape = np.broadcast_shapes(*(stack.shape[:-2] for stack in stacks))
    wide = [RealArray(np.broadcast_to(s.items, shape + s.shape[-2:]), s.dtype) for s in stacks]
    results = [function(*(stack[place] for stack in wide)) for place in np.ndindex(*shape)]

    def gathered(blank: Any, parts: Sequence[Any]) -> Any:
        return like(blank, np.array(unwrapped(parts), object).reshape(np.shape(blank)))

    if not isinstance(plain, tuple):
        return gathered(plain, results)
    parts = [gathered(*pair) for pair in zip(plain, zip(*results, strict=True), strict=True)]
    return type(plain)(*parts) if hasattr(plain, "_fields") else tuple(parts)


def matrix_of(numbers: Sequence[Real], height: int, dtype: Any) -> RealArray:
    return as_reals(np.fromiter(numbers, object).reshape(height, -1), dtype)


def rows_of(a: RealArray) -> list[list[Real]]:
    return a.items.tolist()  # type: ignore[no-any-return]
