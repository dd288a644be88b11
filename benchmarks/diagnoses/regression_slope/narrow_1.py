import numpy as np


def regression_slope(x, y):
    dx, dy = x - x.mean(), y - y.mean()
    return float(np.float32(dx @ dy / (dx @ dx)))
