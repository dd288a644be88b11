"""The race and the descent beside their peers, on one core and in one run."""

import argparse
import os
import subprocess
import sys
import tracemalloc
from collections import Counter
from fractions import Fraction
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Before NumPy loads.

import gmpy2
import numpy as np
import sympy
from flint import arb, ctx

import exactref
from benchmarks.timing import best_seconds, cpu_seconds
from benchmarks.workloads import ORDINARY, fragile_races, long_descent, ordinary_races

FALLBACKS = {
    "a tie at step 2": {
        "M": [[1, 0], [0, 1]],
        "start": [3, -1],
        "lr": 0.45,
        "beta": 0.8,
        "tol": 0.001,
    },
    "a near tie at step 365": ORDINARY | {"tol": 9.632975474846378e-07},
    "a woken mode": {
        "M": [[2, 1], [1, 2]],
        "start": [1, -1],
        "lr": 0.41,
        "beta": 0.13,
        "tol": 1e-6,
    },
}


def loop(M, start, lr, beta, tol):
    """The best plain loop, on any kind of number: the gradient once, and the loss from it."""
    (p, q), (_, r) = M
    rate, counts = 2 * lr, []
    for b in (0 * beta, beta):
        (x, y), vx, vy, count = start, 0 * beta, 0 * beta, 0
        for step in range(1001):
            gx = p * x + q * y
            gy = q * x + r * y
            if not x * gx + y * gy < tol:
                count = step + 1
            vx = b * vx - rate * gx
            vy = b * vy - rate * gy
            x += vx
            y += vy
        counts.append(None if count > 1000 else count)
    return counts


def numpy_loop(curvature, w0, lr, beta, steps):
    w, v = w0.copy(), np.zeros_like(w0)
    for _ in range(steps):
        v = beta * v + curvature * w
        w = w - lr * v
    return w


def converted(value, kind):
    if isinstance(value, dict):
        return {name: converted(item, kind) for name, item in value.items()}
    return (
        [converted(item, kind) for item in value] if isinstance(value, list) else kind(repr(value))
    )


def each(function, cases, repeat=3):
    return cpu_seconds(lambda: [function(**case) for case in cases], repeat) / len(cases)


def row(work, ours, peer, theirs):
    ratio = f"{theirs / ours:,.{1 if theirs > ours else 2}f}x"
    print(f"| {work} | {ours * 1e3:.4g} ms | {peer}, {theirs * 1e3:.4g} ms | {ratio} |")


def calls(cases, floats):
    ours = each(exactref.race_to_settle, cases[:500])
    row("One `race_to_settle` call", ours, "float loop", floats)
    ctx.prec = 1024
    row("The same", ours, "Arb at 1024 bits", each(loop, [converted(c, arb) for c in cases[:50]]))
    ours = each(exactref.race_to_settle, [ORDINARY] * 100)
    for name, kind in {"gmpy2": gmpy2.mpq, "`Fraction`": Fraction, "sympy": sympy.Rational}.items():
        row("The same, short decimals", ours, name, each(loop, [converted(ORDINARY, kind)], 1))
    for name, case in FALLBACKS.items():
        exact = each(loop, [converted(case, Fraction)], 1)
        row(f"Exact fallback, {name}", each(exactref.race_to_settle, [case]), "`Fraction`", exact)
        ours = cpu_seconds(lambda case=case: exactref.check("race_to_settle", [case]))
        row("The same with verdict, witness and fix", ours, "`Fraction`", exact)


def checks(work, cases, **options):
    """Time `check` beside the float loop on the same cases, and count its verdicts."""
    verdicts = Counter(r.verdict for r in exactref.check("race_to_settle", cases, **options))
    shares = ", ".join(f"{n / len(cases):.1%} {name}" for name, n in verdicts.most_common())
    ours = cpu_seconds(lambda: exactref.check("race_to_settle", cases, **options)) / len(cases)
    row(f"`check`, {work} ({shares}), each", ours, "float loop", each(loop, cases[:500]))


def descent():
    rng = np.random.default_rng(0)
    args = rng.uniform(0.1, 10, 1000), rng.normal(size=1000), 1e-6, 0.9, 10**6
    ours, theirs = (
        cpu_seconds(lambda: exactref.momentum_descent(*args)),
        cpu_seconds(lambda: numpy_loop(*args), 1),
    )
    row("`momentum_descent`, 1,000 weights, 10^6 steps", ours, "NumPy loop", theirs)
    case = long_descent(100_000)
    arrays = case | {name: np.array(case[name]) for name in ("curvature", "w0")}
    theirs, [result] = each(numpy_loop, [arrays]), exactref.check("momentum_descent", [case])
    ours = cpu_seconds(lambda: exactref.check("momentum_descent", [case]), 1)
    row(f"`check`, 100,000 weights, 1,000 steps ({result.verdict})", ours, "NumPy loop", theirs)
    ours = cpu_seconds(lambda: exactref.explain("momentum_descent", case), 1)
    row("`explain`, the same", ours, "NumPy loop", theirs)


def process():
    def command(*words):
        return best_seconds(lambda: subprocess.run(words, check=True, stdout=subprocess.DEVNULL), 7)

    program = Path(sys.executable).with_name("exactref")
    ours = command(program, "run", "race_to_settle", *(f"{k}={v}" for k, v in ORDINARY.items()))
    row(
        "`exactref run`, whole process",
        ours,
        "`import sympy`",
        command(sys.executable, "-c", "import sympy"),
    )


def million(floats):
    cases = ordinary_races(10**6, seed=2)
    ours = cpu_seconds(lambda: exactref.check("race_to_settle", cases), 1) / len(cases)
    row("`check`, a million cases, each", ours, "float loop", floats)
    tracemalloc.start()
    results = exactref.check("race_to_settle", cases)
    held, peak = tracemalloc.get_traced_memory()
    print(f"\nPeak memory {peak / 1e6:.0f} MB; the {len(results):,} results hold {held / 1e6:.0f}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--million", action="store_true", help="Add a million cases (3 minutes).")
    options = parser.parse_args()
    cases = ordinary_races(20_000, seed=1)
    floats = each(loop, cases[:500])
    print("| Work | exactref | Peer | Faster by |\n| --- | --- | --- | --- |")
    calls(cases, floats)
    checks("20,000 races", cases)
    checks("2,000 races in float32", cases[:2000], precision="float32")
    drawn = fragile_races(300, seed=4)
    results = exactref.check("race_to_settle", drawn)
    fragile = [result.case.args for result in results if result.fragility]
    checks("ties and woken modes, with witness and fix", fragile)
    descent()
    process()
    if options.million:
        million(floats)
    short = ordinary_races(100_000, seed=3, digits=(3,))
    safe = sum(result.verdict == "safe" for result in exactref.check("race_to_settle", short))
    print(f"\n{safe:,} of {len(short):,} ordinary three-digit races are safe in float64.")


if __name__ == "__main__":
    main()
