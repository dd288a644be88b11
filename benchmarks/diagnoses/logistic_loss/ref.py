import numpy as np


def logistic_loss(logits, labels):
    """Mean binary cross-entropy of sigmoid(logits) against labels of 0 and 1."""
    return float(np.mean(np.logaddexp(0, (1 - 2 * labels) * logits)))
