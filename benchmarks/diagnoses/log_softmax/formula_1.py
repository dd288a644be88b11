import numpy as np


def log_softmax(logits):
    z = logits - logits.max()
    return z - np.log(np.exp(z).mean())
