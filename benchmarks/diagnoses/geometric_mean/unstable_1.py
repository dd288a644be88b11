import math


def geometric_mean(values):
    return math.prod(values) ** (1 / len(values))
