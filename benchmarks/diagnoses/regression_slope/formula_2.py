def regression_slope(x, y):
    dx, dy = x - x.mean(), y - y.mean()
    return float(dx @ dy / (dx @ dx + 1e-9))
