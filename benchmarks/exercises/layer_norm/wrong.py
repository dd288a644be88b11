import math

import numpy as np


def wrong_1(x, gamma, beta, eps=1e-5):
    """Adds eps outside the root."""
    mean = x.mean(axis=1, keepdims=True)
    var = x.var(axis=1, keepdims=True)
    return (x - mean) / (np.sqrt(var) + eps) * gamma + beta


def wrong_2(x, gamma, beta, eps=1e-5):
    """Takes the variance as the mean square less the squared mean."""
    mean = x.mean(axis=1, keepdims=True)
    var = (x**2).mean(axis=1, keepdims=True) - mean**2
    return (x - mean) / np.sqrt(var + eps) * gamma + beta


def wrong_3(x, gamma, beta, eps=1e-5):
    """Uses the sample variance."""
    mean = x.mean(axis=1, keepdims=True)
    var = x.var(ddof=1, axis=1, keepdims=True)
    return (x - mean) / np.sqrt(var + eps) * gamma + beta


def wrong_4(x, gamma, beta, eps=1e-5):
    """Hard-codes eps."""
    mean = x.mean(axis=1, keepdims=True)
    var = x.var(axis=1, keepdims=True)
    return (x - mean) / np.sqrt(var + 1e-5) * gamma + beta


def wrong_5(x, gamma, beta, eps=1e-5):
    """Shifts before it scales."""
    mean = x.mean(axis=1, keepdims=True)
    var = x.var(axis=1, keepdims=True)
    return ((x - mean) / np.sqrt(var + eps) + beta) * gamma


def wrong_6(x, gamma, beta, eps=1e-5):
    """Writes into an array of the input's dtype."""
    out = np.zeros_like(x)
    for i, row in enumerate(x.tolist()):
        mu = math.fsum(row) / len(row)
        sd = math.sqrt(sum((v - mu) ** 2 for v in row) / len(row) + eps)
        for j, v in enumerate(row):
            out[i, j] = gamma[j] * (v - mu) / sd + beta[j]
    return out


def wrong_7(x, gamma, beta, eps=1e-5):
    """Broadcasts the variances along the wrong axis."""
    mean = x.mean(axis=1, keepdims=True)
    var = x.var(axis=1)
    return (x - mean) / np.sqrt(var + eps) * gamma + beta
