import numpy as np


def logistic_loss(logits, labels):
    return float(np.mean(np.maximum(0, 1 + (1 - 2 * labels) * logits)))
