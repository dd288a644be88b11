import numpy as np


def sample_variance(x):
    d = (x - x.mean()).astype(np.float16).astype(float)
    return float(d @ d / (len(x) - 1))
