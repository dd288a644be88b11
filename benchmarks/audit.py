"""`exactref audit` on a folder, against the exported pytest file run once for each solution.

Both are whole processes on the same cores, and must agree on which solutions pass. A third of
the solutions are wrong. The audit has its defaults, so it also names mistakes and shrinks inputs;
pytest loads no plugin, keeps no cache and prints no traceback.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import exactref

RACE = """
def count(M, start, lr, beta, tol):
    (p, q), (_, r) = M
    x, y, u, v, settled = float(start[0]), float(start[1]), 0.0, 0.0, 0
    for t in range(1001):
        if not p * x * x + 2 * q * x * y + r * y * y < tol:
            settled = t + 1
        u, v = beta * u - lr * 2 * (p * x + q * y), beta * v - lr * 2 * (q * x + r * y)
        x, y = x + u, y + v
    return None if settled > 1000 else settled

def race_to_settle(M, start, lr, beta, tol):
    return [count(M, start, lr, 0.0, tol), count(M, start, lr, beta, tol)]
"""
DESCENT = """
import numpy as np

def momentum_descent(curvature, w0, lr, beta, steps):
    c, w, v = np.array(curvature, float), np.array(w0, float), 0.0
    for _ in range(steps):
        v = beta * v + c * w
        w = w - lr * v
    return w
"""
# A right solution, and edits that make it wrong.
SOLUTIONS = {
    "race_to_settle": (RACE, [("t + 1", "t"), ("lr * 2", "lr"), ("< tol", "<= tol")]),
    "momentum_descent": (DESCENT, [("+ c", "+ (1 - beta) * c"), ("(steps)", "(steps + 1)")]),
}


def compare(exercise: str, n: int, cores: int, folder: Path) -> None:
    cases, tests, solutions = folder / "cases.json", folder / "test_cases.py", folder / "solutions"
    exactref.generate(exercise, 11, seed=0).save(cases)
    exactref.export(cases, "pytest", tests)
    solutions.mkdir()
    right, edits = SOLUTIONS[exercise]
    paths = [solutions / f"s{index:05}.py" for index in range(n)]
    for index, path in enumerate(paths):
        path.write_text(right if index % 3 else right.replace(*edits[index // 3 % len(edits)]))

    def run(*words: object, **variables: str) -> subprocess.CompletedProcess[bytes]:
        command = [sys.executable, "-m", *map(str, words)]
        return subprocess.run(command, capture_output=True, cwd=folder, env=os.environ | variables)

    def passes(path: Path) -> bool:
        variables = {"EXACTREF_SOLUTION": str(path), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        return not run("pytest", "--tb=no", "-p", "no:cacheprovider", tests, **variables).returncode

    start = time.perf_counter()
    report = run("exactref", "audit", solutions, "--cases", cases, "-j", cores, "--format=json")
    ours = time.perf_counter() - start
    with ThreadPoolExecutor(cores) as pool:
        passed = list(pool.map(passes, paths))
    theirs = time.perf_counter() - start - ours
    assert passed == [s["verdict"] == "pass" for s in json.loads(report.stdout)["solutions"]]
    print(
        f"{exercise}: {n} solutions ({sum(passed)} pass), 11 cases, {cores} cores: "
        f"audit {ours:.1f} s, pytest {theirs:.1f} s, {theirs / ours:.1f}x (target 4x)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-n", type=int, default=200, help="solutions")
    parser.add_argument("--cores", type=int, default=os.cpu_count())
    options = parser.parse_args()
    for exercise in SOLUTIONS:
        with tempfile.TemporaryDirectory() as folder:
            compare(exercise, options.n, options.cores, Path(folder))


if __name__ == "__main__":
    main()
