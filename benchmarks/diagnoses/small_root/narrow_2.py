import math

import numpy as np


def small_root(b, c):
    return float(np.float16(-2 * c)) / (b + math.sqrt(b * b - 4 * c))
