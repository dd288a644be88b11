import numpy as np


def spearman_rho(x, y):
    """Pearson correlation of the ranks of two equally long lists, neither of them constant.

    Tied values share the mean of their ranks. Returns a float.
    """

    def ranks(v):
        return [sum(b < a for b in v) + (v.count(a) + 1) / 2 for a in v]

    rx, ry = ranks(x), ranks(y)
    return float(np.corrcoef(rx, ry)[0, 1])


def valid(x, y) -> bool:
    return len(x) == len(y) and len(set(x)) > 1 and len(set(y)) > 1
