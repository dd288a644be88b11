import numpy as np


def sample_variance(x):
    return float(np.mean((x - x.mean()) ** 2))
