import math


def arc_height(radius, degrees):
    return 2 * radius * math.sin(degrees * 3.14159 / 720) ** 2
