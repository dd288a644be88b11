import math

import numpy as np


def right_1(matrix, y0, t0, t1, steps):
    a = matrix * ((t1 - t0) / steps)
    step = sum(np.linalg.matrix_power(a, k) / math.factorial(k) for k in range(5))
    return np.linalg.matrix_power(step, steps) @ y0


def right_2(matrix, y0, t0, t1, steps):
    h = (t1 - t0) / steps
    y = y0
    for _ in range(steps):
        z = y
        for k in (4, 3, 2, 1):
            z = y + h / k * matrix.dot(z)
        y = z
    return y


def right_3(matrix, y0, t0, t1, steps):
    h, y, d = (t1 - t0) / steps, y0.tolist(), range(len(y0))
    for _ in range(steps):
        k, new = [0.0 for _ in d], list(y)
        for offset, weight in ((0, 1), (0.5, 2), (0.5, 2), (1, 1)):
            k = [sum(matrix[i, j] * (y[j] + offset * h * k[j]) for j in d) for i in d]
            new = [new[i] + h * weight * k[i] / 6 for i in d]
        y = new
    return np.array(y)
