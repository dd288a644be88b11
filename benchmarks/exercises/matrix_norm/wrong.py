import numpy as np


def wrong_1(a, kind="fro"):
    """Swaps rows and columns."""
    order = {"fro": "fro", "one": np.inf, "inf": 1, "two": 2}[kind]
    return round(float(np.linalg.norm(a, order)), 4)


def wrong_2(a, kind="fro"):
    """Takes the absolute value after summing."""
    if kind == "fro":
        value = np.sqrt((a * a).sum())
    elif kind == "one":
        value = np.abs(a.sum(axis=0)).max()
    elif kind == "inf":
        value = np.abs(a.sum(axis=1)).max()
    else:
        value = np.linalg.svd(a, compute_uv=False)[0]
    return round(float(value), 4)


def wrong_3(a, kind="fro"):
    """Uses the largest eigenvalue as the two-norm."""
    if kind == "fro":
        value = np.sqrt((a * a).sum())
    elif kind == "one":
        value = np.abs(a).sum(axis=0).max()
    elif kind == "inf":
        value = np.abs(a).sum(axis=1).max()
    else:
        value = np.abs(np.linalg.eigvals(a)).max()
    return round(float(value), 4)


def wrong_4(a, kind="fro"):
    """Takes the largest entry as the infinity norm."""
    if kind == "fro":
        value = np.sqrt((a * a).sum())
    elif kind == "one":
        value = np.abs(a).sum(axis=0).max()
    elif kind == "inf":
        value = np.abs(a).max()
    else:
        value = np.linalg.svd(a, compute_uv=False)[0]
    return round(float(value), 4)


def wrong_5(a, kind="fro"):
    """Stops power iteration after ten rounds."""
    if kind == "fro":
        value = np.sqrt((a * a).sum())
    elif kind == "one":
        value = np.abs(a).sum(axis=0).max()
    elif kind == "inf":
        value = np.abs(a).sum(axis=1).max()
    else:
        v = np.ones(a.shape[1])
        for _ in range(10):
            v = a.T @ (a @ v)
            v /= np.linalg.norm(v) or 1.0
        value = np.linalg.norm(a @ v)
    return round(float(value), 4)


def wrong_6(a, kind="fro"):
    """Truncates instead of rounding."""
    if kind == "fro":
        value = np.sqrt((a * a).sum())
    elif kind == "one":
        value = np.abs(a).sum(axis=0).max()
    elif kind == "inf":
        value = np.abs(a).sum(axis=1).max()
    else:
        value = np.linalg.svd(a, compute_uv=False)[0]
    return int(value * 10000) / 10000


def wrong_7(a, kind="fro"):
    """Treats "two" as "fro"."""
    order = {"fro": "fro", "one": 1, "inf": np.inf, "two": "fro"}[kind]
    return round(float(np.linalg.norm(a, order)), 4)
