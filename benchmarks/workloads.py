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


def fragile_races(count: int, seed: int = 0) -> list[dict]:
    """In turn: a decimal tie, a tol on a late float loss, and a start beside an unstable mode."""
    rng, races = random.Random(seed), []
    for race in ordinary_races(count, seed, digits=(3,)):
        if len(races) % 3 == 0:
            size, pull, step = rng.randint(1, 9), rng.randint(1, 49), rng.randint(1, 3)
            tol = size**2 * (50 - pull) ** (2 * step) / 50 ** (2 * step)
            race |= {"M": [[1, 0], [0, 1]], "start": [size, 0], "lr": pull / 100, "tol": tol}
        elif len(races) % 3 == 1:
            ((p, q), (_, r)), (x, y) = race["M"], race["start"]
            lr = float(f"{rng.uniform(0.1, 0.5) / (p + r):.2e}")
            for _ in range(rng.randint(10, 300)):
                x, y = x - 2 * lr * (p * x + q * y), y - 2 * lr * (q * x + r * y)
            race |= {"lr": lr, "tol": p * x * x + 2 * q * x * y + r * y * y}
        else:
            size, lr = rng.randint(1, 99) / 10, rng.randint(20, 60) / 100
            race |= {"M": [[5, 2], [2, 2]], "start": [-size, 2 * size], "lr": lr}
        races.append(race)
    return races


def long_descent(length: int, seed: int = 0) -> dict:
    """Flat, steep and oscillating weights, which end between 1 and 1e-25."""
    rng = random.Random(seed)
    curvature = [10 ** rng.uniform(-3, 1) for _ in range(length)]
    w0 = [rng.gauss(0, 1) for _ in range(length)]
    return {"curvature": curvature, "w0": w0, "lr": 0.05, "beta": 0.9, "steps": 1000}
