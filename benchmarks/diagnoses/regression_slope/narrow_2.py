import numpy as np


def regression_slope(x, y):
    x, y = np.array([x, y], dtype="f4")
    dx, dy = x - x.mean(), y - y.mean()
    return float(dx @ dy / (dx @ dx))
