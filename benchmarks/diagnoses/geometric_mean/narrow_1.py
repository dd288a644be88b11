import math

import numpy as np


def geometric_mean(values):
    logs = np.log(values).astype(np.float32)
    return math.exp(logs.mean())
