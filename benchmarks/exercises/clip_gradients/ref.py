import math


def clip_gradients(grads, max_norm, norm="l2"):
    """Clip a non-empty list of non-empty gradient lists by their joint norm.

    norm is "l2", "l1" or "max", taken over all entries together. If it exceeds
    max_norm > 0, scale every entry by max_norm / norm. The lists may differ in length.
    Returns {"grads": the new lists, "norm": the norm before clipping}.
    """
    flat = [abs(v) for g in grads for v in g]
    if norm == "l2":
        total = math.sqrt(sum(v * v for v in flat))
    elif norm == "l1":
        total = sum(flat)
    else:
        total = max(flat)
    scale = max_norm / total if total > max_norm else 1.0
    return {"grads": [[v * scale for v in g] for g in grads], "norm": float(total)}


def valid(grads, max_norm, norm="l2") -> bool:
    return len(grads) > 0 and all(grads) and max_norm > 0 and norm in ("l2", "l1", "max")
