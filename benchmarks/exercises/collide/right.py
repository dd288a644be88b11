from fractions import Fraction

import numpy as np


def right_1(m1, v1, m2, v2, restitution=1.0):
    if v1 <= v2:
        return v1, v2, 0.0
    centre = (m1 * v1 + m2 * v2) / (m1 + m2)
    a, b = v1 - centre, v2 - centre
    lost = (m1 * a * a + m2 * b * b) / 2 * (1 - restitution * restitution)
    return centre - restitution * a, centre - restitution * b, lost


def right_2(m1, v1, m2, v2, restitution=1.0):
    if v2 >= v1:
        return v1, v2, 0.0
    a, b = np.linalg.solve([[m1, m2], [-1, 1]], [m1 * v1 + m2 * v2, restitution * (v1 - v2)])
    return a, b, m1 * m2 / (m1 + m2) * (v1 - v2) ** 2 * (1 - restitution**2) / 2


def right_3(m1, v1, m2, v2, restitution=1.0):
    a, u, b, w, e = map(Fraction, (m1, v1, m2, v2, restitution))
    kick = (1 + e) * max(u - w, 0) / (a + b)
    p, q = u - b * kick, w + a * kick
    return float(p), float(q), float((a * (u * u - p * p) + b * (w * w - q * q)) / 2)
