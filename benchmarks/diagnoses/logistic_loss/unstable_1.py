import numpy as np


def logistic_loss(logits, labels):
    p = 1 / (1 + np.exp(-logits))
    return float(-np.mean(labels * np.log(p) + (1 - labels) * np.log(1 - p)))
