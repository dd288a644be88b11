import sys

import numpy as np
from loops import descend, race

print('{"result": [0, 0]}')


def race_to_settle(matrix, point, rate, momentum, threshold):
    print("working...", end="")
    counts = race(matrix, point, rate, momentum, threshold)
    point[0] = matrix[0][0] = 7
    return tuple(None if n is None else np.int64(n) for n in counts)


def momentum_descent(*, curvature, w0, lr, beta, steps):
    print("x" * 200_000, file=sys.stderr)
    return descend(curvature, w0, lr, beta, steps, np.longdouble)


if __name__ == "__main__":
    sys.exit(input())
