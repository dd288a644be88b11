import math


def geometric_mean(values):
    """Geometric mean of a non-empty list of positive numbers."""
    return math.exp(math.fsum(math.log(v) for v in values) / len(values))
