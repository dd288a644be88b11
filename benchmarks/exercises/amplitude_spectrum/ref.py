import numpy as np


def amplitude_spectrum(samples, rate):
    """One-sided spectrum of n >= 1 real samples taken at rate > 0 hertz.

    Returns arrays (frequencies, amplitudes) for bins k = 0..n // 2. Bin k lies at
    k rate / n and has amplitude |DFT_k| / n, doubled unless k = 0 or 2 k = n.
    """
    n = len(samples)
    amp = np.abs(np.fft.rfft(samples)) / n
    amp[1 : (n + 1) // 2] *= 2
    return np.arange(n // 2 + 1) * rate / n, amp


def valid(samples, rate) -> bool:
    return samples.ndim == 1 and samples.size >= 1 and rate > 0
