from loops import descend


def momentum_descent(curvature, w0, lr, beta, steps):
    return descend(curvature, w0, lr, beta, steps).astype(object)
