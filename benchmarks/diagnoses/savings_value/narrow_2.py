import math

import numpy as np


def savings_value(deposit, rate, periods):
    factor = np.float16(math.expm1(periods * math.log1p(rate)) / rate)
    return deposit * float(factor)
