def regression_slope(x, y):
    """Slope of the least-squares line, with intercept, of y on a non-constant x."""
    dx, dy = x - x.mean(), y - y.mean()
    return float(dx @ dy / (dx @ dx))
