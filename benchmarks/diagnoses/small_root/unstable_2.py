import math


def small_root(b, c):
    large = -b / 2 * (1 + math.sqrt(1 - 4 * c / b**2))
    return -b - large
