import numpy as np


def log_softmax(logits):
    return logits - np.log(np.exp(logits).sum())
