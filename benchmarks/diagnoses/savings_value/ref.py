import math


def savings_value(deposit, rate, periods):
    """Final value of equal end-of-period deposits that earn rate > 0 per period."""
    return deposit * math.expm1(periods * math.log1p(rate)) / rate
