import numpy as np


def regression_slope(x, y):
    dx = x - x.mean()
    return float(np.sum(dx * y) / np.sum(dx * x))
