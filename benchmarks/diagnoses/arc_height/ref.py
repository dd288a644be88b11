import math


def arc_height(radius, degrees):
    """Height r (1 - cos(angle / 2)) of a circular arc above its chord; 0 < degrees <= 180."""
    return 2 * radius * math.sin(math.radians(degrees) / 4) ** 2
