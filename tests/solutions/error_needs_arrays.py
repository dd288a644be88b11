from loops import descend


def momentum_descent(curvature, w0, lr, beta, steps):
    return descend(curvature.tolist(), w0, lr, beta, steps)
