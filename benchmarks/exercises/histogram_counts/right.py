import numpy as np


def right_1(values, edges):
    v = np.array(values, dtype=float)
    v = v[(v >= edges[0]) & (v <= edges[-1])]
    at = np.searchsorted(edges, v, side="right") - 1
    at = np.clip(at, 0, len(edges) - 2)
    return np.bincount(at, minlength=len(edges) - 1).tolist()


def right_2(values, edges):
    return np.histogram(values, bins=edges)[0].tolist()


def right_3(values, edges):
    below = [sum(v < e for v in values) for e in edges[:-1]]
    below.append(sum(v <= edges[-1] for v in values))
    return [below[i + 1] - below[i] for i in range(len(edges) - 1)]
