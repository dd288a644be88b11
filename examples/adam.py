"""Adam, with an irrational square root. Try: exactref generate examples/adam.py:adam"""

import numpy as np

import exactref


def adam(curvature, w0, lr, beta1, beta2, eps, steps: int):
    """Take `steps` steps of torch.optim.Adam from w0 on sum(curvature * w**2) / 2. Return w."""
    w = np.array(w0, dtype=float)
    m = v = np.zeros_like(w)
    for t in range(1, steps + 1):
        g = np.asarray(curvature) * w
        m = beta1 * m + (1 - beta1) * g
        v = beta2 * v + (1 - beta2) * g**2
        m_hat, v_hat = m / (1 - beta1**t), v / (1 - beta2**t)
        w = w - lr * m_hat / (np.sqrt(v_hat) + eps)
    return w


def eps_fixed(curvature, w0, lr, beta1, beta2, eps, steps):
    """Epsilon is always 1e-8, whatever is passed."""
    return adam(curvature, w0, lr, beta1, beta2, 1e-8, steps)


def betas_swapped(curvature, w0, lr, beta1, beta2, eps, steps):
    """beta1 and beta2 have changed places."""
    return adam(curvature, w0, lr, beta2, beta1, eps, steps)


exercise = exactref.Exercise(
    adam,
    ranges={
        "curvature": [(0.1, 5)] * 2,
        "w0": [(-5, 5)] * 2,
        "lr": (0.001, 0.5),
        "beta1": (0, 0.95),
        "beta2": (0.9, 0.999),
        "eps": (1e-10, 1e-3),
        "steps": (0, 20),
    },
    mistakes=[eps_fixed, betas_swapped],
)
