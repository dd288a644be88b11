import math

import numpy as np


def log_softmax(logits):
    z = logits - logits.max()
    return z - math.log(np.exp(z).sum(dtype=np.float16))
