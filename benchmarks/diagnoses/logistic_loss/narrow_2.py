import numpy as np


def logistic_loss(logits, labels):
    z = ((1 - 2 * labels) * logits).astype(np.half)
    return float(np.mean(np.logaddexp(0, z)))
