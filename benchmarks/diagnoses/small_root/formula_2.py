import math


def small_root(b, c):
    return -2 * c / (b + math.sqrt(b * b - 4 * c) + 1e-7)
