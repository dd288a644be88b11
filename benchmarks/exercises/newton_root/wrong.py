def wrong_1(a, degree, guess, tol=1e-6, max_iter=20):
    """Tests the signed step."""
    x = guess
    for i in range(1, max_iter + 1):
        step = (x**degree - a) / (degree * x ** (degree - 1))
        x -= step
        if step < tol:
            return {"root": x, "iterations": i, "converged": True}
    return {"root": x, "iterations": max_iter, "converged": False}


def wrong_2(a, degree, guess, tol=1e-6, max_iter=20):
    """Reports failure when the last allowed update converges."""
    x, count, done = guess, 0, False
    while count < max_iter and not done:
        new = ((degree - 1) * x + a / x ** (degree - 1)) / degree
        done = abs(new - x) < tol
        x = new
        count += 1
    return {"root": x, "iterations": count, "converged": count < max_iter}


def wrong_3(a, degree, guess, tol=1e-6, max_iter=20):
    """Stops on the residual."""
    x = guess
    for i in range(1, max_iter + 1):
        step = (x**degree - a) / (degree * x ** (degree - 1))
        x -= step
        if abs(x**degree - a) < tol:
            return {"root": x, "iterations": i, "converged": True}
    return {"root": x, "iterations": max_iter, "converged": False}


def wrong_4(a, degree, guess, tol=1e-6, max_iter=20):
    """Uses a relative tolerance."""
    x = guess
    for i in range(1, max_iter + 1):
        step = (x**degree - a) / (degree * x ** (degree - 1))
        x -= step
        if abs(step) < tol * abs(x):
            return {"root": x, "iterations": i, "converged": True}
    return {"root": x, "iterations": max_iter, "converged": False}


def wrong_5(a, degree, guess, tol=1e-6, max_iter=20):
    """Makes one update too many."""
    x, count, done = guess, 0, False
    while count <= max_iter and not done:
        new = ((degree - 1) * x + a / x ** (degree - 1)) / degree
        done = abs(new - x) < tol
        x = new
        count += 1
    return {"root": x, "iterations": count, "converged": done}


def wrong_6(a, degree, guess, tol=1e-6, max_iter=20):
    """Hard-codes the derivative of a square."""
    x = guess
    for i in range(1, max_iter + 1):
        step = (x**degree - a) / (2 * x)
        x -= step
        if abs(step) < tol:
            return {"root": x, "iterations": i, "converged": True}
    return {"root": x, "iterations": max_iter, "converged": False}


def wrong_7(a, degree, guess, tol=1e-6, max_iter=20):
    """Skips the loop when the guess is already the root."""
    x, count, done = guess, 0, guess**degree == a
    while count < max_iter and not done:
        new = ((degree - 1) * x + a / x ** (degree - 1)) / degree
        done = abs(new - x) < tol
        x = new
        count += 1
    return {"root": x, "iterations": count, "converged": done}
