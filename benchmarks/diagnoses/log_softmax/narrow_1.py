import numpy as np


def log_softmax(logits):
    z = np.asarray(logits, dtype=np.float32)
    z = z - z.max()
    return z - np.log(np.exp(z).sum())
