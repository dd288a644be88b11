"""The race, written as a user would write an exercise of their own."""


def race_to_settle(M, start, lr, beta, tol):
    (p, q), (_, r) = M
    counts = []
    for keep in (0, beta):
        x, y = start
        vx = vy = count = 0
        for step in range(1001):
            if not p * x * x + 2 * q * x * y + r * y * y < tol:
                count = step + 1
            vx = keep * vx - lr * 2 * (p * x + q * y)
            vy = keep * vy - lr * 2 * (q * x + r * y)
            x, y = x + vx, y + vy
        counts.append(count if count <= 1000 else None)
    return counts
