"""The definition of race_to_settle. On Fractions or sympy Rationals it is exact."""

from typing import Any

UPDATES = 1000


def race_to_settle(M: Any, start: Any, lr: Any, beta: Any, tol: Any) -> list[Any]:
    """Count the updates that plain descent and momentum each need to stay below `tol`."""
    return [count(losses(M, start, lr, 0), tol), count(losses(M, start, lr, beta), tol)]


def losses(M: Any, start: Any, lr: Any, beta: Any) -> list[Any]:
    """List L_0 to L_1000."""
    (p, q), (_, r) = M
    x, y = start
    vx = vy = 0
    seen = []
    for _ in range(UPDATES + 1):
        seen.append(p * x * x + 2 * q * x * y + r * y * y)
        vx = beta * vx - lr * 2 * (p * x + q * y)
        vy = beta * vy - lr * 2 * (q * x + r * y)
        x, y = x + vx, y + vy
    return seen


def count(seen: list[Any], tol: Any) -> Any:
    """Find the first step from which every loss is below `tol`, or None if the last is not.

    >>> count([5.0, 0.8, 0.03, 0.2, 0.04, 0.009], 0.05)
    4
    """
    step = len(seen)
    while step > 0 and seen[step - 1] < tol:
        step -= 1
    return step if step < len(seen) else None
