def geometric_mean(values):
    return len(values) / sum(1 / v for v in values)
