"""SGD with PyTorch's options. Try: exactref generate examples/sgd.py:sgd"""

import numpy as np

import exactref


def sgd(curvature, w0, lr, momentum, dampening, weight_decay, nesterov: bool, steps: int):
    """Take `steps` steps of torch.optim.SGD from w0 on sum(curvature * w**2) / 2. Return w."""
    if nesterov and (momentum == 0 or dampening != 0):
        raise ValueError("Nesterov needs momentum, and no dampening")
    w, buffer = np.array(w0, dtype=float), None
    for _ in range(steps):
        g = np.asarray(curvature) * w + weight_decay * w
        if momentum != 0:
            buffer = g if buffer is None else momentum * buffer + (1 - dampening) * g
            g = g + momentum * buffer if nesterov else buffer
        w = w - lr * g
    return w


def decay_needs_momentum(curvature, w0, lr, momentum, dampening, weight_decay, nesterov, steps):
    """Weight decay is skipped when the momentum is zero."""
    decay = weight_decay if momentum else 0
    return sgd(curvature, w0, lr, momentum, dampening, decay, nesterov, steps)


def nesterov_ignored(curvature, w0, lr, momentum, dampening, weight_decay, nesterov, steps):
    """The step is the buffer alone, even with nesterov=True."""
    return sgd(curvature, w0, lr, momentum, dampening, weight_decay, False, steps)


exercise = exactref.Exercise(
    sgd,
    ranges={
        "curvature": [(0.1, 5)] * 3,
        "w0": [(-5, 5)] * 3,
        "lr": (0.001, 0.2),
        "momentum": (0, 0.95),
        "nesterov": {False, True},
        "dampening": lambda rng, args: 0.0 if args["nesterov"] else rng.randint(0, 9) / 10,
        "weight_decay": (0, 0.1),
        "steps": (0, 20),
    },
    mistakes=[decay_needs_momentum, nesterov_ignored],
)
