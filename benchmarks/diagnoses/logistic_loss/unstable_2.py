import numpy as np


def logistic_loss(logits, labels):
    return float(np.mean(np.log1p(np.exp(logits)) - labels * logits))
