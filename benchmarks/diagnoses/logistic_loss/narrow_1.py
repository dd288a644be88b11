import numpy as np


def logistic_loss(logits, labels):
    losses = np.zeros(len(logits), dtype="float32")
    for i, z in enumerate(logits):
        losses[i] = np.logaddexp(0, -z if labels[i] else z)
    return float(losses.mean())
