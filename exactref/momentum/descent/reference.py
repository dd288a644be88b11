"""The definition of momentum_descent. On Fractions or sympy Rationals it is exact."""

from typing import Any


def momentum_descent(curvature: Any, w0: Any, lr: Any, beta: Any, steps: int) -> list[Any]:
    """Give the weights after `steps` updates of PyTorch's SGD with momentum."""
    weights = []
    for c, w in zip(curvature, w0):  # noqa: B905 - exports run this on older Pythons too
        v = 0
        for _ in range(steps):
            v = beta * v + c * w
            w = w - lr * v
        weights.append(w)
    return weights
