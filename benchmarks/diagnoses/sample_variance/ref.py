def sample_variance(x):
    """Variance of at least two values, with divisor n - 1."""
    d = x - x.mean()
    return float(d @ d / (len(x) - 1))
