import numpy as np


def wrong_1(values, edges):
    """Leaves out the last edge."""
    counts = [0] * (len(edges) - 1)
    for v in values:
        for i in range(len(counts)):
            if edges[i] <= v < edges[i + 1]:
                counts[i] += 1

    return counts


def wrong_2(values, edges):
    """Closes the bins on the right."""
    v = np.array(values, dtype=float)
    v = v[(v >= edges[0]) & (v <= edges[-1])]
    at = np.searchsorted(edges, v, side="left") - 1
    at = np.clip(at, 0, len(edges) - 2)
    return np.bincount(at, minlength=len(edges) - 1).tolist()


def wrong_3(values, edges):
    """Puts outliers in the end bins."""
    v = np.array(values, dtype=float)

    at = np.searchsorted(edges, v, side="right") - 1
    at = np.clip(at, 0, len(edges) - 2)
    return np.bincount(at, minlength=len(edges) - 1).tolist()


def wrong_4(values, edges):
    """Assumes bins of equal width."""
    v = np.array(values, dtype=float)
    v = v[(v >= edges[0]) & (v <= edges[-1])]
    at = ((v - edges[0]) / (edges[1] - edges[0])).astype(int)
    at = np.clip(at, 0, len(edges) - 2)
    return np.bincount(at, minlength=len(edges) - 1).tolist()


def wrong_5(values, edges):
    """Drops empty bins at the end."""
    v = np.array(values, dtype=float)
    v = v[(v >= edges[0]) & (v <= edges[-1])]
    at = np.searchsorted(edges, v, side="right") - 1
    at = np.clip(at, 0, len(edges) - 2)
    return np.bincount(at).tolist()


def wrong_6(values, edges):
    """Counts a repeated value once."""
    counts = [0] * (len(edges) - 1)
    for v in set(values):
        for i in range(len(counts)):
            if edges[i] <= v < edges[i + 1]:
                counts[i] += 1
        if v == edges[-1]:
            counts[-1] += 1
    return counts


def wrong_7(values, edges):
    """Puts everything above the range in the last bin."""
    counts = [0] * (len(edges) - 1)
    for v in values:
        for i in range(len(counts)):
            if edges[i] <= v < edges[i + 1]:
                counts[i] += 1
        if v >= edges[-1]:
            counts[-1] += 1
    return counts
