"""Plain inputs of the built-in exercises, told and drawn without the help of their recipes."""

import math
from random import Random

import numpy as np


def is_plain(args: dict) -> bool:
    """Numbers are short and from 1e-12 to 1e6, the bowl has a minimum, and nothing overflows."""
    numbers = np.abs(np.concatenate([np.ravel(value) for value in args.values()])).tolist()
    if not all(1e-12 <= n <= 1e6 and float(f"{n:.6g}") == n for n in numbers if n):
        return False
    if "M" not in args and min(args["curvature"], default=0) <= 0:
        return False
    return math.isfinite(largest_loss(args))


@np.errstate(all="ignore")
def largest_loss(args: dict) -> float:
    if "M" in args:
        hessian, start, betas = 2 * np.array(args["M"]), args["start"], [0, args["beta"]]
    else:
        hessian, start, betas = np.diag(args["curvature"]), args["w0"], [args["beta"]]
    v, path = 0, [np.array([start] * len(betas), float)]
    for _ in range(args.get("steps", 1000)):
        v = np.c_[betas] * v - args["lr"] * path[-1] @ hessian
        path.append(path[-1] + v)
    return float(((np.array(path) @ hessian) * path).sum(-1).max() / 2)


def widely_drawn(exercise: str, rng: Random) -> dict:
    """Draw from the whole plain range, with a rate that is often near the edge of stability."""

    def size(low: float, high: float) -> float:
        return float(f"{10 ** rng.uniform(low, high):.3g}")

    def vector(length: int) -> list[float]:
        power = rng.choice((0, rng.uniform(-12, 5)))
        return [size(power, power + 1) * rng.choice((-1, 1, 1, -1, 0)) for _ in range(length)]

    beta = rng.choice(
        (0.0, size(-6, -1), round(rng.random() * 0.99, 2), round(1 - size(-3, -1), 5))
    )
    rate = rng.choice((size(-8, 0), rng.uniform(0, 2), rng.uniform(2, 2.4)))
    power = rng.choice((0, rng.uniform(-7, 5)))
    if exercise == "race_to_settle":
        p, r = size(power, power + 1), size(power, power + 1)
        q = float(f"{rng.choice((0, rng.uniform(-0.9, 0.9))) * math.sqrt(p * r):.3g}")
        M = [[p, q], [q, r]]
        lr = float(f"{rate / np.linalg.eigvalsh(M)[1] / 2:.4g}")
        return {"M": M, "start": vector(2), "lr": lr, "beta": beta, "tol": size(-12, 6)}
    curvature = [size(power, power + 1) for _ in range(rng.choice((1, 2, 3, 20)))]
    lr = float(f"{rate * rng.choice((1, 3)) / max(curvature):.3g}")
    w0, steps = vector(len(curvature)), int(size(0, 3.3))
    return {"curvature": curvature, "w0": w0, "lr": lr, "beta": beta, "steps": steps}
