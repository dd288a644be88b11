def savings_value(deposit, rate, periods):
    perpetuity = deposit / rate
    balance = perpetuity
    for _ in range(periods):
        balance += balance * rate
    return balance - perpetuity
