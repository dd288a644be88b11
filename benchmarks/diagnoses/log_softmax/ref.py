import numpy as np


def log_softmax(logits):
    """Natural log of the softmax of a 1-D array."""
    z = logits - logits.max()
    return z - np.log(np.exp(z).sum())
