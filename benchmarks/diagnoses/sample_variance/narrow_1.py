import numpy as np


def sample_variance(x):
    return float(np.var(x.astype(np.float32), ddof=1))
