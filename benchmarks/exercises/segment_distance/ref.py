import numpy as np


def segment_distance(point, start, end):
    """Euclidean distance from point to the closed segment from start to end.

    All three are lists of the same length d >= 1. start may equal end.
    """
    p, a, b = (np.array(v, dtype=float) for v in (point, start, end))
    d = b - a
    length2 = d @ d
    t = (p - a) @ d / length2 if length2 > 0 else 0.0
    t = min(max(t, 0.0), 1.0)
    return float(np.linalg.norm(p - a - t * d))


def valid(point, start, end) -> bool:
    return len(point) == len(start) == len(end) >= 1
