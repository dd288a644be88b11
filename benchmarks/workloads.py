"""Ordinary races, drawn without any of the product's code."""

import math
import random

ORDINARY = {
    "M": [[3, 1.2], [1.2, 0.8]],
    "start": [-4.2, 1.6],
    "lr": 0.037,
    "beta": 0.85,
    "tol": 1e-6,
}


def ordinary_races(count: int, seed: int = 0, digits: tuple[int, ...] = (3, 17)) -> list[dict]:
    """Condition numbers to 300, lr to 20% past a stability limit, beta to 0.99, tol to 1e-12."""
    rng, races = random.Random(seed), []
    while len(races) < count:
        steep, angle, beta = 10 ** rng.uniform(-1, 2), rng.uniform(0, math.pi), rng.uniform(0, 0.99)
        flat, cos, sin = steep / 300 ** rng.random(), math.cos(angle), math.sin(angle)
        limit = rng.choice((1, 1 + beta)) / steep
        numbers = (
            steep * cos * cos + flat * sin * sin,
            (steep - flat) * cos * sin,
            steep * sin * sin + flat * cos * cos,
            rng.uniform(-10, 10),
            rng.uniform(-10, 10),
            limit * rng.uniform(0.005, 1.2),
            beta,
            10 ** -rng.uniform(1, 12),
        )
        kept = rng.choice(digits)
        p, q, r, x, y, lr, beta, tol = (float(f"{n:.{kept - 1}e}") for n in numbers)
        if q * q < 0.9999 * p * r:
            races.append(
                {"M": [[p, q], [q, r]], "start": [x, y], "lr": lr, "beta": beta, "tol": tol}
            )
    return races
