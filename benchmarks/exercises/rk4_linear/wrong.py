import math

import numpy as np


def wrong_1(matrix, y0, t0, t1, steps):
    """Assumes that time starts at zero."""
    h = t1 / steps
    y = y0.astype(float)
    for _ in range(steps):
        k1 = matrix @ y
        k2 = matrix @ (y + h / 2 * k1)
        k3 = matrix @ (y + h / 2 * k2)
        k4 = matrix @ (y + h * k3)
        y = y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
    return y


def wrong_2(matrix, y0, t0, t1, steps):
    """Always steps forwards."""
    h = abs(t1 - t0) / steps
    y = y0.astype(float)
    for _ in range(steps):
        k1 = matrix @ y
        k2 = matrix @ (y + h / 2 * k1)
        k3 = matrix @ (y + h / 2 * k2)
        k4 = matrix @ (y + h * k3)
        y = y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
    return y


def wrong_3(matrix, y0, t0, t1, steps):
    """Loops on accumulated time, and sometimes takes an extra step."""
    h = (t1 - t0) / steps
    y = y0.astype(float)
    t = t0
    while abs(t - t0) < abs(t1 - t0):
        t += h
        k1 = matrix @ y
        k2 = matrix @ (y + h / 2 * k1)
        k3 = matrix @ (y + h / 2 * k2)
        k4 = matrix @ (y + h * k3)
        y = y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
    return y


def wrong_4(matrix, y0, t0, t1, steps):
    """Builds the third slope from the first."""
    h = (t1 - t0) / steps
    y = y0.astype(float)
    for _ in range(steps):
        k1 = matrix @ y
        k2 = matrix @ (y + h / 2 * k1)
        k3 = matrix @ (y + h / 2 * k1)
        k4 = matrix @ (y + h * k3)
        y = y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
    return y


def wrong_5(matrix, y0, t0, t1, steps):
    """Multiplies from the wrong side."""
    a = matrix * ((t1 - t0) / steps)
    step = sum(np.linalg.matrix_power(a, k) / math.factorial(k) for k in range(5))
    return y0 @ np.linalg.matrix_power(step, steps)


def wrong_6(matrix, y0, t0, t1, steps):
    """Updates a copy of y0 in place, in its dtype."""
    h = (t1 - t0) / steps
    y = y0.copy()
    for _ in range(steps):
        k1 = matrix @ y
        k2 = matrix @ (y + h / 2 * k1)
        k3 = matrix @ (y + h / 2 * k2)
        k4 = matrix @ (y + h * k3)
        y[:] = y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)
    return y


def wrong_7(matrix, y0, t0, t1, steps):
    """Raises the step matrix to a power entry by entry."""
    a = matrix * ((t1 - t0) / steps)
    step = sum(np.linalg.matrix_power(a, k) / math.factorial(k) for k in range(5))
    return step**steps @ y0
