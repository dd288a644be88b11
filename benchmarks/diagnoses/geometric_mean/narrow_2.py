import math

import numpy as np


def geometric_mean(values):
    weights = np.full(len(values), 1 / len(values), dtype=np.float16)
    return math.exp(weights @ np.log(values))
