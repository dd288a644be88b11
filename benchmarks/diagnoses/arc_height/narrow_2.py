import math

import numpy as np


def arc_height(radius, degrees):
    return float(np.array(2 * radius * math.sin(math.radians(degrees) / 4) ** 2, dtype=np.float16))
