import numpy as np


def log_softmax(logits):
    e = np.exp(logits - logits.max())
    return np.log(e / e.sum())
