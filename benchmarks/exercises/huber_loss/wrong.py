import math

import numpy as np


def wrong_1(pred, target, delta=1.0):
    """Tests the signed residual."""
    total, grad = 0.0, np.zeros(pred.shape)
    for at in np.ndindex(pred.shape):
        r = pred[at] - target[at]
        if r <= delta:
            total += r * r / 2
            grad[at] = r
        else:
            total += delta * (abs(r) - delta / 2)
            grad[at] = math.copysign(delta, r)
    return total / pred.size, grad / pred.size


def wrong_2(pred, target, delta=1.0):
    """Divides the gradient by the number of rows."""
    r = pred - target
    loss = np.where(np.abs(r) <= delta, 0.5 * r**2, delta * (np.abs(r) - 0.5 * delta))
    return float(loss.mean()), np.clip(r, -delta, delta) / len(r)


def wrong_3(pred, target, delta=1.0):
    """Leaves delta off the linear branch."""
    r = pred - target
    loss = np.where(np.abs(r) <= delta, 0.5 * r**2, (np.abs(r) - 0.5 * delta))
    return float(loss.mean()), np.clip(r, -delta, delta) / r.size


def wrong_4(pred, target, delta=1.0):
    """Uses the bare sign as the outer gradient."""
    total, grad = 0.0, np.zeros(pred.shape)
    for at in np.ndindex(pred.shape):
        r = pred[at] - target[at]
        if abs(r) <= delta:
            total += r * r / 2
            grad[at] = r
        else:
            total += delta * (abs(r) - delta / 2)
            grad[at] = math.copysign(1, r)
    return total / pred.size, grad / pred.size


def wrong_5(pred, target, delta=1.0):
    """Gives the gradient the dtype of pred."""
    total, grad = 0.0, np.zeros_like(pred)
    for at in np.ndindex(pred.shape):
        r = pred[at] - target[at]
        if abs(r) <= delta:
            total += r * r / 2
            grad[at] = r
        else:
            total += delta * (abs(r) - delta / 2)
            grad[at] = math.copysign(delta, r)
    return total / pred.size, grad / pred.size


def wrong_6(pred, target, delta=1.0):
    """Puts a residual of exactly delta in neither branch."""
    r = pred - target
    loss = (np.abs(r) < delta) * 0.5 * r**2
    loss += (np.abs(r) > delta) * delta * (np.abs(r) - 0.5 * delta)
    return float(loss.mean()), np.clip(r, -delta, delta) / r.size


def wrong_7(pred, target, delta=1.0):
    """Differentiates with respect to the target."""
    r = target - pred
    loss = np.where(np.abs(r) <= delta, 0.5 * r**2, delta * (np.abs(r) - 0.5 * delta))
    return float(loss.mean()), np.clip(r, -delta, delta) / r.size
