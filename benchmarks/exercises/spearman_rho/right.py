import math

import numpy as np


def right_1(x, y):
    def ranks(v):
        _, where, counts = np.unique(v, return_inverse=True, return_counts=True)
        return (np.cumsum(counts) - (counts - 1) / 2)[where]

    a, b = ranks(x), ranks(y)
    a, b = a - a.mean(), b - b.mean()
    return float(a @ b / np.sqrt((a @ a) * (b @ b)))


def right_2(x, y):
    a = np.sign(np.subtract.outer(x, x)).sum(axis=1)
    b = np.sign(np.subtract.outer(y, y)).sum(axis=1)
    return float(a @ b / np.linalg.norm(a) / np.linalg.norm(b))


def right_3(x, y):
    n = len(x)
    ranks, spreads = [], []
    for v in (x, y):
        s = sorted(v)
        ranks.append([s.index(a) + (s.count(a) - 1) / 2 for a in v])
        spreads.append((n**3 - n - sum(s.count(a) ** 3 - s.count(a) for a in set(s))) / 12)
    d2 = sum((a - b) ** 2 for a, b in zip(*ranks, strict=True))
    return (sum(spreads) - d2) / (2 * math.sqrt(spreads[0] * spreads[1]))
