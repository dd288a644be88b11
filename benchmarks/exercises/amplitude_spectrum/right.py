import math

import numpy as np


def right_1(samples, rate):
    n = len(samples)
    freqs, amps = [], []
    for k in range(n // 2 + 1):
        re = sum(v * math.cos(2 * math.pi * k * j / n) for j, v in enumerate(samples))
        im = sum(v * math.sin(2 * math.pi * k * j / n) for j, v in enumerate(samples))
        factor = 1 if k == 0 or 2 * k == n else 2
        freqs.append(k * rate / n)
        amps.append(factor * math.hypot(re, im) / n)
    return np.array(freqs), np.array(amps)


def right_2(samples, rate):
    n = len(samples)
    k = np.arange(n)
    folded = np.bincount(np.minimum(k, n - k), weights=np.abs(np.fft.fft(samples)))
    return np.fft.rfftfreq(n, 1 / rate), folded / n


def right_3(samples, rate):
    n = len(samples)
    k = np.arange(n // 2 + 1)
    basis = np.exp(-2j * np.pi * np.outer(k, np.arange(n)) / n)
    return k * (rate / n), abs(basis @ samples) * np.where(2 * k % n == 0, 1, 2) / n
