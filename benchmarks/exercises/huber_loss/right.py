import math

import numpy as np


def right_1(pred, target, delta=1.0):
    total, grad = 0.0, np.zeros(pred.shape)
    for at in np.ndindex(pred.shape):
        r = pred[at] - target[at]
        if abs(r) <= delta:
            total += r * r / 2
            grad[at] = r
        else:
            total += delta * (abs(r) - delta / 2)
            grad[at] = math.copysign(delta, r)
    return total / pred.size, grad / pred.size


def right_2(pred, target, delta=1.0):
    r = pred - target
    c = np.clip(r, -delta, delta)
    return float(np.mean(c * (r - c / 2))), c / c.size


def right_3(pred, target, delta=1.0):
    size = np.abs(target - pred)
    inner = np.minimum(size, delta)
    loss = (inner**2).sum() / 2 + delta * (size - inner).sum()
    return loss / size.size, np.sign(pred - target) * inner / size.size
