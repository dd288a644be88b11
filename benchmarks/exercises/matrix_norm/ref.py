import numpy as np


def matrix_norm(a, kind="fro"):
    """Norm of a non-empty (m, n) array, rounded to 4 decimals.

    kind is "fro" (root of the sum of squares), "one" (largest absolute column sum),
    "inf" (largest absolute row sum) or "two" (largest singular value).
    """
    if kind == "fro":
        value = np.sqrt((a * a).sum())
    elif kind == "one":
        value = np.abs(a).sum(axis=0).max()
    elif kind == "inf":
        value = np.abs(a).sum(axis=1).max()
    else:
        value = np.linalg.svd(a, compute_uv=False)[0]
    return round(float(value), 4)


def valid(a, kind="fro") -> bool:
    return a.ndim == 2 and a.size > 0 and kind in ("fro", "one", "inf", "two")
