import numpy as np


def small_root(b, c):
    b, c = np.float32(b), np.float32(c)
    return float(-2 * c / (b + np.sqrt(b * b - 4 * c)))
