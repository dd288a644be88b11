import math


def arc_height(radius, degrees):
    half_chord = radius * math.sin(math.radians(degrees) / 2)
    return radius - math.sqrt(radius**2 - half_chord**2)
