"""Honest loops for the solutions here. Each solution's name starts with the verdict it must get."""


def losses(M, start, lr, beta, look_ahead=0.0):
    (p, q), (_, r) = M
    x, y, u, v = *map(float, start), 0.0, 0.0
    for _ in range(1001):
        yield p * x * x + 2 * q * x * y + r * y * y
        a, b = (x + look_ahead * u, y + look_ahead * v) if look_ahead else (x, y)
        u, v = beta * u - lr * 2 * (p * a + q * b), beta * v - lr * 2 * (q * a + r * b)
        x, y = x + u, y + v


def count(below):
    settled = max((t + 1 for t, is_below in enumerate(below) if not is_below), default=0)
    return None if settled > 1000 else settled


def race(M, start, lr, beta, tol, count=count):
    return [count([loss < tol for loss in losses(M, start, lr, b)]) for b in (0.0, beta)]


def descend(curvature, w0, lr, beta, steps, dtype=float):
    import numpy as np

    c, w, v = np.array(curvature, dtype), np.array(w0, dtype), 0.0
    for _ in range(steps):
        v = beta * v + c * w
        w = w - lr * v
    return w
