"""What a reference uses in place of `math` and of NumPy's float arrays.

Each works on scalars, lists and arrays. Called with plain floats, they give plain floats.
"""

import math
from typing import Any

import numpy as np

from exactref.reference.number import Number, lift
from exactref.reference.run import current_run


def array(values: Any) -> Any:
    """Copy `values` into a NumPy array, as `np.array(values, dtype=float)` would.

    A scalar stays a scalar, so `array(1) / 3` is exactly a third in an exact run.
    """
    run = current_run.get()
    if run is None:
        return np.array(values, dtype=float) if np.ndim(values) else float(values)
    return np.frompyfunc(lambda value: lift(run, value), 1, 1)(np.array(values, dtype=object))


def zeros(shape: int | tuple[int, ...]) -> Any:
    """Make an array of zeros, as `np.zeros` would."""
    return array(np.zeros(shape, dtype=int))


def sqrt(x: Any) -> Any:
    """Take the square root. In an exact run, results made from it are correctly rounded."""
    return _elementwise("sqrt", x)


def exp(x: Any) -> Any:
    """Take e to the power `x`. In an exact run, results made from it are correctly rounded."""
    return _elementwise("exp", x)


def log(x: Any) -> Any:
    """Take the natural logarithm. In an exact run, results made from it are correctly rounded."""
    return _elementwise("log", x)


def _elementwise(name: str, x: Any) -> Any:
    if type(x) is not Number:
        x = array(x)
    return getattr(math if type(x) is float else np, name)(x)
