import math


def savings_value(deposit, rate, periods):
    return deposit * (1 + rate) * math.expm1(periods * math.log1p(rate)) / rate
