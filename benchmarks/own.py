"""Users' own functions through the public API, beside the same functions on exact peers."""

import json
import os
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Before NumPy loads. Idle threads count as its time.

import mpmath
import numpy as np
from tabulate import tabulate

import exactref
from benchmarks.timing import cpu_seconds
from benchmarks.workloads import ORDINARY

TESTS = Path(__file__).parent.parent / "tests"


def adam(curvature, w, lr, beta1, beta2, eps, steps):
    m = v = 0 * w
    for t in range(1, steps + 1):
        g = curvature * w
        m = m * beta1 + g * (1 - beta1)
        v = v * beta2 + g * g * (1 - beta2)
        w = w - m / (1 - beta1**t) * lr / (np.sqrt(v / (1 - beta2**t)) + eps)
    return w


def descent(data, y, w, lr, steps):
    for _ in range(steps):
        w = w - data.T @ (data @ w - y) * lr
    return w


def product(a, b):
    return a @ b


def solve(a, b):
    return np.linalg.solve(a, b)


def eliminate(a, b):
    """The peer of `solve`, since NumPy has none for fractions."""
    rows = np.column_stack([a, b])
    for i in range(len(rows)):
        rows[i, i:] /= rows[i, i]
        rows[i + 1 :, i:] -= np.outer(rows[i + 1 :, i], rows[i, i:])
    for i in reversed(range(len(rows))):
        rows[:i, -1] -= rows[:i, i] * rows[i, -1]
    return rows[:, -1]


def softmax(x):
    powers = np.exp(x - x.max())
    return powers / powers.sum()


def mpmath_softmax(x):
    powers = np.array([mpmath.exp(each) for each in x - x.max()])
    return powers / powers.sum()


def row(name: str, exercise: Any, args: dict[str, Any], peer: Callable, number: type) -> list[str]:
    convert = np.frompyfunc(lambda x: number(str(x)), 1, 1)
    given = {key: x if key == "steps" else convert(np.array(x)) for key, x in args.items()}
    theirs = cpu_seconds(lambda: peer(**given), 2)
    alone = cpu_seconds(lambda: exactref.exact_answer(exercise, args))
    judged = cpu_seconds(lambda: exactref.check(exercise, [args], witnesses=False), 2)
    [result] = exactref.check(exercise, [args], witnesses=False)
    assert np.array_equal(result.expected, np.array(peer(**given), float))
    ratios = [f"{ours * 1e3:.3g} ms, {theirs / ours:.3g}x" for ours in (alone, judged)]
    return [name, number.__name__, f"{theirs * 1e3:.3g} ms", *ratios, result.verdict]


def main() -> None:
    mpmath.mp.prec, rng = 1024, np.random.default_rng(0)
    race = exactref.find_exercise(f"{TESTS / 'own/plain_race.py'}:race_to_settle")
    run = {"curvature": rng.uniform(0.1, 5, 100).round(2), "w": rng.uniform(-5, 5, 100).round(2)}
    run |= {"lr": 0.01, "beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "steps": 300}
    a, b = rng.normal(size=(2, 100, 100)).round(3)
    wide = {name: rng.uniform(0.1, 5, 1000).round(2) for name in ("curvature", "w")}
    fit = {"data": a[:, :10], "y": b[0], "w": b[1, :10], "lr": 0.001, "steps": 300}
    rows = [
        row("Adam, 100 weights, 300 steps", adam, run, adam, mpmath.mpf),
        row("The same, 1,000 weights", adam, run | wide, adam, mpmath.mpf),
        row("Least squares by descent, 100 x 10, 300 steps", descent, fit, descent, mpmath.mpf),
        row("100 x 100 product", product, {"a": a, "b": b}, product, Fraction),
        row("100 x 100 solve", solve, {"a": a, "b": b[0]}, eliminate, Fraction),
        row("The race, 1,000 steps", race, ORDINARY, race.reference, Fraction),
        row("Softmax of 10", softmax, {"x": a[0, :10]}, mpmath_softmax, mpmath.mpf),
    ]
    print(tabulate(rows, ["work", "peer", "its time", "answer alone", "with verdict", "verdict"]))

    cases = json.loads((TESTS / "data/race_to_settle.json").read_text())["cases"]
    pairs = list(zip(cases, exactref.check(race, [case["args"] for case in cases]), strict=True))
    right = sum(case["expected"] == result.expected for case, result in pairs)
    print(f"\nhard races, as an own function: {right} of {len(cases)} answers right")
    for (truth, verdict), n in sorted(Counter((c["truth"], r.verdict) for c, r in pairs).items()):
        print(f"  model-labelled {truth:8} judged {verdict:12} {n:3}")


if __name__ == "__main__":
    main()
