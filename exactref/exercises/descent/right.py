"""Right solutions outside the proof's model. A generated case must be fair to them too."""

import cmath
from typing import Any

import numpy as np


@np.errstate(all="ignore")
def by_matrix_power(curvature: Any, w0: Any, lr: float, beta: float, steps: int) -> list[float]:
    matrices = [np.array([[1 - lr * c, -lr * beta], [c, beta]], float) for c in curvature]
    factors = (np.linalg.matrix_power(matrix, steps)[0, 0] for matrix in matrices)
    return [float(factor * w) for factor, w in zip(factors, w0, strict=True)]


def by_roots(curvature: Any, w0: Any, lr: float, beta: float, steps: int) -> list[float]:
    weights = []
    for c, w in zip(curvature, w0, strict=True):
        mean = (1 + beta - lr * c) / 2
        gap = cmath.sqrt(mean * mean - beta)
        r1, r2 = mean + gap, mean - gap
        if gap:
            factor = (r1 ** (steps + 1) * (1 - r2) - r2 ** (steps + 1) * (1 - r1)) / (r1 - r2)
        else:
            factor = mean**steps * (1 + steps * (1 - mean))
        weights.append(factor.real * w)
    return weights


RIGHT_SOLUTIONS = {"matrix power": by_matrix_power, "closed form": by_roots}
