import math

import numpy as np


def right_1(a, kind="fro"):
    order = {"fro": "fro", "one": 1, "inf": np.inf, "two": 2}[kind]
    return round(float(np.linalg.norm(a, order)), 4)


def right_2(a, kind="fro"):
    if kind == "two":
        return round(math.sqrt(np.linalg.eigvalsh(a.T @ a)[-1]), 4)
    if kind == "fro":
        return round(math.hypot(*a.flat), 4)
    best = 0.0
    for line in a.tolist() if kind == "inf" else a.T.tolist():
        best = max(best, sum(abs(v) for v in line))
    return round(best, 4)


def right_3(a, kind="fro"):
    m, n = a.shape
    spectrum = np.linalg.eigvalsh(np.block([[np.zeros((m, m)), a], [a.T, np.zeros((n, n))]]))
    norms = {
        "fro": np.sqrt(np.trace(a @ a.T)),
        "one": max(np.ones(m) @ abs(a)),
        "inf": max(abs(a) @ np.ones(n)),
        "two": spectrum[-1],
    }
    return round(float(norms[kind]), 4)
