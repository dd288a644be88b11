import math


def arc_height(radius, degrees):
    return radius * math.radians(degrees) ** 2 / 8
