import numpy as np


def rk4_linear(matrix, y0, t0, t1, steps):
    """Integrate y' = matrix @ y from t0 to t1 in steps >= 1 equal classical RK4 steps.

    matrix is (d, d) and y0, of length d, is y(t0). t1 may lie before t0. Returns the last y.
    """
    h = (t1 - t0) / steps
    y = y0.astype(float)
    for _ in range(steps):
        k1 = matrix @ y
        k2 = matrix @ (y + h / 2 * k1)
        k3 = matrix @ (y + h / 2 * k2)
        k4 = matrix @ (y + h * k3)
        y = y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
    return y


def valid(matrix, y0, t0, t1, steps) -> bool:
    return (
        y0.ndim == 1
        and y0.size > 0
        and matrix.shape == (y0.size, y0.size)
        and isinstance(steps, int)
        and 1 <= steps <= 200
        and float(np.abs(matrix).sum()) * abs(t1 - t0) <= 100
    )
