import math

import numpy as np


def wrong_1(samples, rate):
    """Never doubles the last bin, even for odd n."""
    n = len(samples)
    amp = np.abs(np.fft.rfft(samples)) / n
    amp[1:-1] *= 2
    return np.arange(n // 2 + 1) * rate / n, amp


def wrong_2(samples, rate):
    """Doubles the Nyquist bin."""
    n = len(samples)
    amp = np.abs(np.fft.rfft(samples)) / n
    amp[1:] *= 2
    return np.arange(n // 2 + 1) * rate / n, amp


def wrong_3(samples, rate):
    """Assumes that the last bin lies at half the rate."""
    n = len(samples)
    amp = np.abs(np.fft.rfft(samples)) / n
    amp[1 : (n + 1) // 2] *= 2
    return np.linspace(0, rate / 2, len(amp)), amp


def wrong_4(samples, rate):
    """Floors the frequencies."""
    n = len(samples)
    freqs, amps = [], []
    for k in range(n // 2 + 1):
        re = sum(v * math.cos(2 * math.pi * k * j / n) for j, v in enumerate(samples))
        im = sum(v * math.sin(2 * math.pi * k * j / n) for j, v in enumerate(samples))
        factor = 1 if k == 0 or 2 * k == n else 2
        freqs.append(k * rate // n)
        amps.append(factor * math.hypot(re, im) / n)
    return np.array(freqs), np.array(amps)


def wrong_5(samples, rate):
    """Keeps the sign of the mean in bin zero."""
    n = len(samples)
    amp = np.abs(np.fft.rfft(samples)) / n
    amp[1 : (n + 1) // 2] *= 2
    amp[0] = samples.mean()
    return np.arange(n // 2 + 1) * rate / n, amp


def wrong_6(samples, rate):
    """Forgets the square root of the power."""
    n = len(samples)
    freqs, amps = [], []
    for k in range(n // 2 + 1):
        re = sum(v * math.cos(2 * math.pi * k * j / n) for j, v in enumerate(samples))
        im = sum(v * math.sin(2 * math.pi * k * j / n) for j, v in enumerate(samples))
        factor = 1 if k == 0 or 2 * k == n else 2
        freqs.append(k * rate / n)
        amps.append(factor * (re * re + im * im) / n)
    return np.array(freqs), np.array(amps)


def wrong_7(samples, rate):
    """Pads to a power of two."""
    n = 1 << (len(samples) - 1).bit_length()
    amp = np.abs(np.fft.rfft(samples, n)) / n
    amp[1 : (n + 1) // 2] *= 2
    return np.arange(n // 2 + 1) * rate / n, amp
