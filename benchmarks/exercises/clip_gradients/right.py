import math

import numpy as np


def right_1(grads, max_norm, norm="l2"):
    order = {"l2": 2, "l1": 1, "max": np.inf}[norm]
    total = float(np.linalg.norm(np.concatenate(grads), order))
    scale = max_norm / max(total, max_norm)
    return {"grads": [(np.array(g) * scale).tolist() for g in grads], "norm": total}


def right_2(grads, max_norm, norm="l2"):
    total = 0.0
    for g in grads:
        for v in g:
            if norm == "max":
                total = max(total, abs(v))
            else:
                total = math.hypot(total, v) if norm == "l2" else total + abs(v)
    if total <= max_norm:
        return {"grads": [list(g) for g in grads], "norm": total}
    return {"grads": [[v / total * max_norm for v in g] for g in grads], "norm": total}


def right_3(grads, max_norm, norm="l2"):
    order = {"l2": 2, "l1": 1, "max": np.inf}[norm]
    total = np.linalg.norm([np.linalg.norm(g, order) for g in grads], order)
    shrink = max(1.0, total / max_norm)
    return {"grads": [[v / shrink for v in g] for g in grads], "norm": total}
