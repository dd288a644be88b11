import math

import numpy as np


def right_1(point, start, end):
    along = [b - a for a, b in zip(start, end, strict=True)]
    dot = sum((p - a) * d for p, a, d in zip(point, start, along, strict=True))
    size = sum(d * d for d in along)
    if dot <= 0:
        return math.dist(point, start)
    if dot >= size:
        return math.dist(point, end)
    return math.dist(point, [a + dot / size * d for a, d in zip(start, along, strict=True)])


def right_2(point, start, end):
    u, d = np.subtract(point, start), np.subtract(end, start)
    t = np.linalg.lstsq(d[:, None], u, rcond=None)[0].clip(0, 1)
    return math.hypot(*(u - t * d))


def right_3(point, start, end):
    u, d = np.subtract(point, start), np.subtract(end, start)
    if not 0 < u @ d < d @ d:
        return min(math.dist(point, start), math.dist(point, end))
    wedge = np.outer(u, d) - np.outer(d, u)
    return math.sqrt((wedge**2).sum() / (2 * (d @ d)))
