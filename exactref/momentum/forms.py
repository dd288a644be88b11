"""Faithful float implementations of one update. They serve as witnesses, never as proof.

Each moves one weight w, whose gradient is h*x + k*y, and returns it with its memory: a velocity,
or the weight before. They run on floats, NumPy scalars and arrays alike.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np

from exactref.numbers.rounding import Precision, nearest_ratio

# An array, a NumPy scalar or a float. As a union it stalls mypy on the long formulas.
Array = Any
Update = Callable[..., tuple[Array, Array]]


def float_type(precision: Precision) -> Callable[[float], Array]:
    """Give the type whose arithmetic rounds to `precision`."""
    if precision == "bfloat16":
        from ml_dtypes import bfloat16  # NumPy has none.

        return cast(type[np.floating], bfloat16)
    return float if precision == "float64" else np.dtype(precision).type


class Form(NamedTuple):
    update: Update
    remembers_weight: bool = False
    own_term_first: bool = False  # x must be w itself.
    fused: bool = False  # Slow, and for scalars only.

    def first_memory(self, w: Array) -> Array:
        return w if self.remembers_weight else w - w


def fma(a: Array, b: Array, c: Array) -> Array:
    """Compute a*b + c without rounding the product."""
    x, y, z = float(a), float(b), float(c)
    if not (math.isfinite(x) and math.isfinite(y)):
        return a * b + c
    if not math.isfinite(z):
        return c
    (p, q), (r, s), (t, u) = x.as_integer_ratio(), y.as_integer_ratio(), z.as_integer_ratio()
    return cast(type[float], type(c))(nearest_ratio(p * r * u + t * q * s, q * s * u))


FORMS = {
    "heavy ball": Form(
        lambda lr, beta, w, v, h, x, k, y: (w + (v := beta * v - lr * (h * x + k * y)), v)
    ),
    "heavy ball, lr folded in": Form(
        lambda lr, beta, w, v, h, x, k, y: (w + (v := beta * v - lr * h * x - lr * k * y), v)
    ),
    "heavy ball, weights scaled first": Form(
        lambda lr, beta, w, v, h, x, k, y: (w + (v := beta * v - lr * y * k - lr * x * h), v)
    ),
    "PyTorch velocity": Form(
        lambda lr, beta, w, v, h, x, k, y: (w - lr * (v := beta * v + (h * x + k * y)), v)
    ),
    "step matrix": Form(
        lambda lr, beta, w, v, h, x, k, y: (
            (1 - lr * h) * x - lr * k * y + beta * v,
            -lr * h * x - lr * k * y + beta * v,
        ),
        own_term_first=True,
    ),
    "two-step": Form(
        lambda lr, beta, w, old, h, x, k, y: (
            (1 + beta) * w - beta * old - lr * (h * x + k * y),
            w,
        ),
        remembers_weight=True,
    ),
    "two-step by difference": Form(
        lambda lr, beta, w, old, h, x, k, y: (w - lr * (h * x + k * y) + beta * (w - old), w),
        remembers_weight=True,
    ),
    "two-step, term by term": Form(
        lambda lr, beta, w, old, h, x, k, y: (
            w - lr * h * x - lr * k * y + beta * w - beta * old,
            w,
        ),
        remembers_weight=True,
    ),
    "two-step matrix": Form(
        lambda lr, beta, w, old, h, x, k, y: ((1 + beta - lr * h) * x - lr * k * y - beta * old, w),
        remembers_weight=True,
        own_term_first=True,
    ),
    "heavy ball with FMA": Form(
        lambda lr, beta, w, v, h, x, k, y: (w + (v := fma(-lr, fma(h, x, k * y), beta * v)), v),
        fused=True,
    ),
    "PyTorch velocity with FMA": Form(
        lambda lr, beta, w, v, h, x, k, y: (fma(-lr, v := beta * v + fma(k, y, h * x), w), v),
        fused=True,
    ),
}
