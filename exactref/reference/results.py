"""What a rewritten function returned, as an answer whose floats are still Reals."""

from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from exactref.answers import set_order
from exactref.arithmetic.complexes import Complex
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import Run
from exactref.numbers.text import brief
from exactref.records import Answer
from exactref.reference.real_array import RealArray


def exact_result(result: Any, run: Run) -> Answer:
    if type(result) is Complex or (isinstance(result, RealArray) and result.dtype.kind == "c"):
        run.refuse(
            "the function returns a complex number, which an answer cannot hold. "
            "Return its real and imaginary parts."
        )
    if isinstance(result, RealArray):
        return result.items.tolist()
    if isinstance(result, np.ndarray | np.generic):
        result = result.tolist()
    if isinstance(result, list | tuple):
        return [exact_result(item, run) for item in result]
    if isinstance(result, Mapping):
        return {_key(key, run): exact_result(item, run) for key, item in result.items()}
    if isinstance(result, set | frozenset):
        return exact_result(sorted(result, key=lambda item: set_order(_near(item))), run)
    if result is None or isinstance(result, bool | str | Real):
        return result
    if isinstance(result, int):
        return int(result)
    if isinstance(result, float | Fraction | Decimal):
        return run.lift(Fraction(result) if isinstance(result, Decimal) else result)
    run.refuse(
        f"the function returns {brief(result)}, but an answer holds only numbers, text, booleans "
        "and None, in lists, tuples, sets, dicts or arrays."
    )


def _key(key: Any, run: Run) -> Any:
    if isinstance(key, tuple):
        return tuple(_key(item, run) for item in key)
    # A key gets no tolerance, so it is as exact as its text.
    key = exact_result(key, run)
    return (int if key.kind.is_whole else float)(str(key)) if isinstance(key, Real) else key


def _near(item: Any) -> Any:
    if isinstance(item, tuple):
        return [*map(_near, item)]
    return item.estimate() if isinstance(item, Real) else item
