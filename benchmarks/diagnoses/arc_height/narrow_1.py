import numpy as np


def arc_height(radius, degrees):
    angle = np.deg2rad(np.single(degrees))
    return float(2 * radius * np.sin(angle / 4) ** 2)
