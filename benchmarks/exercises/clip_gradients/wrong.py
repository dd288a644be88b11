import math

import numpy as np


def wrong_1(grads, max_norm, norm="l2"):
    """Scales small gradients up."""
    order = {"l2": 2, "l1": 1, "max": np.inf}[norm]
    total = float(np.linalg.norm(np.concatenate(grads), order))
    scale = max_norm / total
    return {"grads": [(np.array(g) * scale).tolist() for g in grads], "norm": total}


def wrong_2(grads, max_norm, norm="l2"):
    """Forgets the absolute value."""
    flat = [v for g in grads for v in g]
    if norm == "l2":
        total = math.sqrt(sum(v * v for v in flat))
    elif norm == "l1":
        total = sum(flat)
    else:
        total = max(flat)
    scale = max_norm / total if total > max_norm else 1.0
    return {"grads": [[v * scale for v in g] for g in grads], "norm": float(total)}


def wrong_3(grads, max_norm, norm="l2"):
    """Divides by a zero norm."""
    order = {"l2": 2, "l1": 1, "max": np.inf}[norm]
    total = float(np.linalg.norm(np.concatenate(grads), order))
    scale = min(1.0, max_norm / total)
    return {"grads": [(np.array(g) * scale).tolist() for g in grads], "norm": total}


def wrong_4(grads, max_norm, norm="l2"):
    """Treats "l1" as "l2"."""
    order = {"l2": 2, "l1": 2, "max": np.inf}[norm]
    total = float(np.linalg.norm(np.concatenate(grads), order))
    scale = max_norm / max(total, max_norm)
    return {"grads": [(np.array(g) * scale).tolist() for g in grads], "norm": total}


def wrong_5(grads, max_norm, norm="l2"):
    """Assumes lists of one length."""
    order = {"l2": 2, "l1": 1, "max": np.inf}[norm]
    total = float(np.linalg.norm(np.array(grads).ravel(), order))
    scale = max_norm / max(total, max_norm)
    return {"grads": [(np.array(g) * scale).tolist() for g in grads], "norm": total}


def wrong_6(grads, max_norm, norm="l2"):
    """Reports the norm after clipping."""
    flat = [abs(v) for g in grads for v in g]
    if norm == "l2":
        total = math.sqrt(sum(v * v for v in flat))
    elif norm == "l1":
        total = sum(flat)
    else:
        total = max(flat)
    scale = max_norm / total if total > max_norm else 1.0
    return {"grads": [[v * scale for v in g] for g in grads], "norm": float(total * scale)}


def wrong_7(grads, max_norm, norm="l2"):
    """Clips each list by its own norm."""
    order = {"l2": 2, "l1": 1, "max": np.inf}[norm]
    total = float(np.linalg.norm(np.concatenate(grads), order))
    out = [np.array(g) * max_norm / max(np.linalg.norm(g, order), max_norm) for g in grads]
    return {"grads": [g.tolist() for g in out], "norm": total}
