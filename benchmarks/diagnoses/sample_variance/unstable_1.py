import numpy as np


def sample_variance(x):
    n = len(x)
    return float((np.sum(x * x) - np.sum(x) ** 2 / n) / (n - 1))
