import math

import numpy as np


def logistic_loss(logits, labels):
    bits = np.logaddexp2(0, (1 - 2 * labels) * logits / math.log(2))
    return float(np.mean(bits) * 0.693147)
