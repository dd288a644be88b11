import math


def arc_height(radius, degrees):
    return radius * (1 - math.cos(math.radians(degrees) / 2))
