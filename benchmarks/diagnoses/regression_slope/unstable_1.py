def regression_slope(x, y):
    n = len(x)
    return float((n * (x @ y) - x.sum() * y.sum()) / (n * (x @ x) - x.sum() ** 2))
