import math


def small_root(b, c):
    """Root nearer zero of x^2 + b x + c, for b > 0 and b^2 > 4 c."""
    return -2 * c / (b + math.sqrt(b * b - 4 * c))
