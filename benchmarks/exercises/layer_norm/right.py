import math

import numpy as np


def right_1(x, gamma, beta, eps=1e-5):
    out = np.zeros(x.shape)
    for i, row in enumerate(x.tolist()):
        mu = math.fsum(row) / len(row)
        sd = math.sqrt(sum((v - mu) ** 2 for v in row) / len(row) + eps)
        for j, v in enumerate(row):
            out[i, j] = gamma[j] * (v - mu) / sd + beta[j]
    return out


def right_2(x, gamma, beta, eps=1e-5):
    c = x - x[:, :1]
    c = c - c.mean(axis=1)[:, None]
    scale = (np.einsum("ij,ij->i", c, c) / x.shape[1] + eps) ** -0.5
    return np.outer(scale, gamma) * c + beta


def right_3(x, gamma, beta, eps=1e-5):
    gaps = x[:, :, None] - x[:, None, :]
    var = (gaps**2).mean(axis=(1, 2)) / 2
    return beta + gamma * gaps.mean(axis=2) / np.sqrt(var + eps)[:, None]
