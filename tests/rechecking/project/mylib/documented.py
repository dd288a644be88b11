"""Doctests, each named for the verdict that it must get."""

import math


def sound_rounded(x):
    """
    >>> round(sound_rounded(2), 6)
    1.414214
    """
    return math.sqrt(x)


def fragile_digits(x):
    """
    >>> fragile_digits(4)
    2.0
    >>> fragile_digits(2)
    1.4142135623730951
    """
    return math.sqrt(x)


def wrong_after_digits(x):
    """
    >>> wrong_after_digits(0.3)
    0.30000000000000004
    >>> wrong_after_digits(1e-17)
    0.0
    """
    return (1 + x) - 1


def sound_callback(f, x):
    """
    >>> from math import exp
    >>> f"{sound_callback(lambda t: exp(t), 1.0):.5f}"
    '5.43656'
    """
    return 2 * f(x)


def failing_stale(x):
    """
    >>> failing_stale(0.001)
    0.0001
    """
    return x / 100
