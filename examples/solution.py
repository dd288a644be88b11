"""A right float solution to race_to_settle, as a learner might hand it in."""


def race_to_settle(M, start, lr, beta, tol):
    return [count(M, start, lr, 0.0, tol), count(M, start, lr, beta, tol)]


def count(M, start, lr, beta, tol):
    (p, q), (_, r) = M
    (x, y), vx, vy, since = start, 0.0, 0.0, None
    for step in range(1001):
        below = p * x * x + 2 * q * x * y + r * y * y < tol
        if not below:
            since = None
        elif since is None:
            since = step
        vx = beta * vx - lr * 2 * (p * x + q * y)
        vy = beta * vy - lr * 2 * (q * x + r * y)
        x, y = x + vx, y + vy
    return since
