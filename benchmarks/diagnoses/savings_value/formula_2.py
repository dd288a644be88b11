import math


def savings_value(deposit, rate, periods):
    return deposit * math.expm1(periods * math.log1p(rate)) / (rate + 1e-15)
