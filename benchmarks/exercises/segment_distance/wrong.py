import math

import numpy as np


def wrong_1(point, start, end):
    """Measures to the infinite line."""
    p, a, b = (np.array(v, dtype=float) for v in (point, start, end))
    d = b - a
    length2 = d @ d
    t = (p - a) @ d / length2 if length2 > 0 else 0.0

    return float(np.linalg.norm(p - a - t * d))


def wrong_2(point, start, end):
    """Clamps only at the far end."""
    p, a, b = (np.array(v, dtype=float) for v in (point, start, end))
    d = b - a
    length2 = d @ d
    t = (p - a) @ d / length2 if length2 > 0 else 0.0
    t = min(t, 1.0)
    return float(np.linalg.norm(p - a - t * d))


def wrong_3(point, start, end):
    """Divides by zero when the segment is a point."""
    p, a, b = (np.array(v, dtype=float) for v in (point, start, end))
    d = b - a
    length2 = d @ d
    t = (p - a) @ d / length2
    t = min(max(t, 0.0), 1.0)
    return float(np.linalg.norm(p - a - t * d))


def wrong_4(point, start, end):
    """Reads only two coordinates."""
    p, a, b = (np.array(v[:2], dtype=float) for v in (point, start, end))
    d = b - a
    length2 = d @ d
    t = (p - a) @ d / length2 if length2 > 0 else 0.0
    t = min(max(t, 0.0), 1.0)
    return float(np.linalg.norm(p - a - t * d))


def wrong_5(point, start, end):
    """Treats a short segment as a point."""
    p, a, b = (np.array(v, dtype=float) for v in (point, start, end))
    d = b - a
    length2 = d @ d
    t = (p - a) @ d / length2 if length2 > 1e-4 else 0.0
    t = min(max(t, 0.0), 1.0)
    return float(np.linalg.norm(p - a - t * d))


def wrong_6(point, start, end):
    """Divides by the length instead of its square."""
    p, a, b = (np.array(v, dtype=float) for v in (point, start, end))
    d = b - a
    length2 = d @ d
    t = (p - a) @ d / np.sqrt(length2) if length2 > 0 else 0.0
    t = min(max(t, 0.0), 1.0)
    return float(np.linalg.norm(p - a - t * d))


def wrong_7(point, start, end):
    """Takes the nearest of the ends and the midpoint."""
    mid = [(a + b) / 2 for a, b in zip(start, end, strict=True)]
    return min(math.dist(point, q) for q in (start, mid, end))
