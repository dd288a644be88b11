import numpy as np


def huber_loss(pred, target, delta=1.0):
    """Return (mean Huber loss, its gradient with respect to pred) for two (n, d) arrays.

    With r = pred - target, an entry costs r^2 / 2 if |r| <= delta, else
    delta (|r| - delta / 2). The mean is over all entries, and delta > 0.
    """
    r = pred - target
    loss = np.where(np.abs(r) <= delta, 0.5 * r**2, delta * (np.abs(r) - 0.5 * delta))
    return float(loss.mean()), np.clip(r, -delta, delta) / r.size


def valid(pred, target, delta=1.0) -> bool:
    return pred.ndim == 2 and pred.size > 0 and pred.shape == target.shape and delta > 0
