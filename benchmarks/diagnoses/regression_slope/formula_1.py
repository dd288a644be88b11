import numpy as np


def regression_slope(x, y):
    return float(np.cov(x, y)[0, 1] / np.var(x))
