"""A right float solution to momentum_descent."""

import numpy as np


def momentum_descent(curvature, w0, lr, beta, steps):
    w, v = np.array(w0, dtype=float), 0.0
    for _ in range(steps):
        v = beta * v + np.asarray(curvature) * w
        w = w - lr * v
    return w
