import numpy as np


def sample_variance(x):
    return float(np.sum((x - x.mean()) ** 2) / (len(x) - 1 + 1e-6))
