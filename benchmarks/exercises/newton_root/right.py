import numpy as np


def right_1(a, degree, guess, tol=1e-6, max_iter=20):
    x, count, done = guess, 0, False
    while count < max_iter and not done:
        new = ((degree - 1) * x + a / x ** (degree - 1)) / degree
        done = abs(new - x) < tol
        x = new
        count += 1
    return {"root": x, "iterations": count, "converged": done}


def right_2(a, degree, guess, tol=1e-6, max_iter=20):
    f = np.poly1d([1.0] + [0.0] * (degree - 1) + [-a])
    xs = [float(guess)]
    for _ in range(max_iter):
        xs.append(float(xs[-1] - f(xs[-1]) / f.deriv()(xs[-1])))
    small = np.abs(np.diff(xs)) < tol
    n = int(small.argmax()) + 1 if small.any() else max_iter
    return {"root": xs[n], "iterations": n, "converged": bool(small.any())}


def right_3(a, degree, guess, tol=1e-6, max_iter=20):
    def go(x, n):
        new = x * (1 + (a / x**degree - 1) / degree)
        close = abs(new - x) < tol
        if close or n == max_iter:
            return {"root": new, "iterations": n, "converged": close}
        return go(new, n + 1)

    return go(guess, 1)
