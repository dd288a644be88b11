def savings_value(deposit, rate, periods):
    return deposit * ((1 + rate) ** periods - 1) / rate
