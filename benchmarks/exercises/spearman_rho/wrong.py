import numpy as np


def wrong_1(x, y):
    """Breaks ties by position."""

    def ranks(v):
        return np.argsort(np.argsort(v, kind="stable"))

    rx, ry = ranks(x), ranks(y)
    return float(np.corrcoef(rx, ry)[0, 1])


def wrong_2(x, y):
    """Uses the shortcut that holds only without ties."""

    def ranks(v):
        return [sum(b < a for b in v) + (v.count(a) + 1) / 2 for a in v]

    rx, ry = ranks(x), ranks(y)
    n = len(x)
    return 1 - 6 * float(np.sum(np.subtract(rx, ry) ** 2)) / (n**3 - n)


def wrong_3(x, y):
    """Floors the shared rank."""

    def ranks(v):
        return [sum(b < a for b in v) + (v.count(a) + 1) // 2 for a in v]

    rx, ry = ranks(x), ranks(y)
    return float(np.corrcoef(rx, ry)[0, 1])


def wrong_4(x, y):
    """Takes the sorting order for the ranks."""

    def ranks(v):
        return np.argsort(v, kind="stable")

    rx, ry = ranks(x), ranks(y)
    return float(np.corrcoef(rx, ry)[0, 1])


def wrong_5(x, y):
    """Gives dense ranks."""

    def ranks(v):
        _, where = np.unique(v, return_inverse=True)
        return where + 1.0

    a, b = ranks(x), ranks(y)
    a, b = a - a.mean(), b - b.mean()
    return float(a @ b / np.sqrt((a @ a) * (b @ b)))


def wrong_6(x, y):
    """Handles ties in x but not in y."""

    def ranks(v):
        _, where, counts = np.unique(v, return_inverse=True, return_counts=True)
        return (np.cumsum(counts) - (counts - 1) / 2)[where]

    a, b = ranks(x), np.argsort(np.argsort(y, kind="stable"))
    a, b = a - a.mean(), b - b.mean()
    return float(a @ b / np.sqrt((a @ a) * (b @ b)))


def wrong_7(x, y):
    """Correlates the values themselves."""
    return float(np.corrcoef(x, y)[0, 1])
