"""Time `recheck` on many small tests, beside pytest on the same ones.

    python -m benchmarks.recheck [TESTS]

Seconds are of processor time, children included, so they hold on a busy machine too.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import chdir
from pathlib import Path
from random import Random

import exactref
from exactref.cores import cores

LIBRARY = """
import math

import numpy as np


def mean(xs):
    return sum(xs) / len(xs)


def deviation(xs):
    center = mean(xs)
    return math.sqrt(mean([(x - center) ** 2 for x in xs]))


def softmax(xs):
    powers = np.exp(np.array(xs) - max(xs))
    return (powers / powers.sum()).tolist()
"""
# As people write them: most with a tolerance, some rounded, some with every digit pasted.
CHECKS = ["approx({!r})"] * 4 + ["{!r}"]


def write_project(count):
    random, library = Random(0), {}
    exec(LIBRARY, library)
    lines = ["from pytest import approx", "from library import deviation, mean, softmax"]
    for number in range(count):
        name = random.choice(["mean", "deviation", "softmax"])
        xs = [round(random.uniform(0, 9), 2) for _ in range(5)]
        expected = random.choice(CHECKS).format(library[name](xs))
        lines += [f"def test_{number}():", f"    assert {name}({xs}) == {expected}"]
    Path("library.py").write_text(LIBRARY)
    Path("test_library.py").write_text("\n".join(lines))


def timed(work):
    start, clock = sum(os.times()[:4]), time.perf_counter()
    result = work()
    return result, sum(os.times()[:4]) - start, time.perf_counter() - clock


def main(count=1000):
    command = [sys.executable, "-B", "-m", "pytest", "-q", "test_library.py"]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_project(count)
        _, peer, _ = timed(lambda: subprocess.run(command, check=True, capture_output=True))
        found, seconds, wall = timed(lambda: exactref.recheck("test_library.py"))
    print(f"{count} tests: {dict(Counter(test.verdict for test in found.tests))}")
    print(f"pytest {peer:.1f} s, recheck {seconds:.1f} s, ratio {seconds / peer:.1f}")
    print(f"recheck took {wall:.1f} s by the clock, on {cores()} cores")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
