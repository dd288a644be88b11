import math


def small_root(b, c):
    return (-b + math.sqrt(b * b - 4 * c)) / 2
