import numpy as np


def layer_norm(x, gamma, beta, eps=1e-5):
    """Normalise each row of an (n, d) array: (x - mean) / sqrt(var + eps) * gamma + beta.

    var is the row's population variance, gamma and beta have length d, and eps > 0.
    """
    mean = x.mean(axis=1, keepdims=True)
    var = x.var(axis=1, keepdims=True)
    return (x - mean) / np.sqrt(var + eps) * gamma + beta


def valid(x, gamma, beta, eps=1e-5) -> bool:
    return x.ndim == 2 and x.size > 0 and gamma.shape == beta.shape == (x.shape[1],) and eps > 0
