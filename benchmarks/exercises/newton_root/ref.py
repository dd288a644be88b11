def newton_root(a, degree, guess, tol=1e-6, max_iter=20):
    """Newton's method on x^degree - a, for a > 0, whole degree >= 2 and guess > 0.

    Repeat x <- x - (x^degree - a) / (degree x^(degree - 1)) from guess, at most max_iter >= 1
    times, stopping after the first update that moves x by less than tol > 0. Returns
    {"root": last x, "iterations": updates made, "converged": whether such an update came}.
    """
    x = guess
    for i in range(1, max_iter + 1):
        step = (x**degree - a) / (degree * x ** (degree - 1))
        x -= step
        if abs(step) < tol:
            return {"root": x, "iterations": i, "converged": True}
    return {"root": x, "iterations": max_iter, "converged": False}


def valid(a, degree, guess, tol=1e-6, max_iter=20) -> bool:
    return (
        1e-6 <= a <= 1e6
        and isinstance(degree, int)
        and 2 <= degree <= 6
        and 1e-3 <= guess <= 1e3
        and tol >= 1e-10
        and isinstance(max_iter, int)
        and 1 <= max_iter <= 200
    )
