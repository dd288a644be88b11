import numpy as np


def geometric_mean(values):
    mean = 1.0
    for i, v in enumerate(values):
        mean = float((np.power(mean, i) * v) ** (1 / (i + 1)))
    return mean
