import numpy as np


def savings_value(deposit, rate, periods):
    balance = np.float32(0)
    for _ in range(periods):
        balance = np.float32(balance * (1 + rate) + deposit)
    return float(balance)
