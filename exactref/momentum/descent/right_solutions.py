"""Right solutions outside the proof's model. A generated case must be fair to them too."""

from typing import Any

import numpy as np

from exactref.momentum.closed_form import has_repeated_root, mode_factor


@np.errstate(all="ignore")
def by_matrix_power(curvature: Any, w0: Any, lr: float, beta: float, steps: int) -> list[float]:
    matrices = [np.array([[1 - lr * c, -lr * beta], [c, beta]], float) for c in curvature]
    factors = (np.linalg.matrix_power(matrix, steps)[0, 0] for matrix in matrices)
    return [float(factor * w) for factor, w in zip(factors, w0, strict=True)]


def by_roots(curvature: Any, w0: Any, lr: float, beta: float, steps: int) -> list[float]:
    return [float(w * mode_factor(lr * c, beta, steps)) for c, w in zip(curvature, w0, strict=True)]


@np.errstate(all="ignore")
def by_diagonalising(curvature: Any, w0: Any, lr: float, beta: float, steps: int) -> list[float]:
    """Expand each start in the eigenvectors of its step matrix, found by `np.linalg.eig`."""

    def weight(c: float, w: float) -> float:
        if has_repeated_root(lr * c, beta):  # Then there are too few eigenvectors.
            return by_matrix_power([c], [w], lr, beta, steps)[0]
        roots, vectors = np.linalg.eig([[1 - lr * c, -lr * beta], [c, beta]])
        return float((vectors[0] * roots**steps @ np.linalg.solve(vectors, [w, 0])).real)

    return list(map(weight, curvature, w0))


RIGHT_SOLUTIONS = {
    "matrix power": by_matrix_power,
    "closed form": by_roots,
    "diagonalised step": by_diagonalising,
}
