"""Each job on a user's own function, through the API, the command line and pytest, at two sizes."""

import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from random import Random

from tabulate import tabulate

import exactref

REFERENCE = """import numpy as np

def standardise(xs):
    xs = np.asarray(xs, dtype=float)
    return (xs - xs.mean()) / xs.std()
"""
MARKED = """import pytest

@pytest.mark.exactref("cases.json", exercise="ref.py:standardise")
def test_it(golden_case):
    golden_case.check("solution.py")
"""
SPEC = "ref.py:standardise"


def seconds(work: Callable[[], object]) -> float:
    """Give the processor time of some work, with that of the processes it waits for."""

    def used() -> float:
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(usage.ru_utime + usage.ru_stime for usage in usages)

    start = used()
    work()
    return used() - start


def module(line: str) -> None:
    ran = subprocess.run([sys.executable, "-m", *line.split()], capture_output=True, text=True)
    assert ran.returncode in (0, 1), ran.stdout + ran.stderr


def timings(n: int) -> dict[str, list[float | None]]:
    rng = Random(0)
    cases = [{"xs": [rng.randint(-999, 999) / 100 for _ in range(8)]} for _ in range(n)]
    test = "def test_{}():\n    assert standardise({xs}).sum() < 1e-9\n".format
    files = {
        "ref.py": REFERENCE,
        "solution.py": REFERENCE,
        "cases.json": json.dumps(cases),
        "like.json": json.dumps(cases[:3]),
        "test_marked.py": MARKED,
        "test_old.py": "from ref import *\n" + "".join(test(i, **c) for i, c in enumerate(cases)),
    }
    for name, text in files.items():
        Path(name).write_text(text)
    jobs = {
        "check": (
            partial(exactref.check_file, "cases.json", SPEC),
            f"check cases.json --exercise {SPEC}",
        ),
        "generate --like": (
            partial(exactref.generate, SPEC, n, like="like.json", seed=0),
            f"generate {SPEC} --like like.json -n {n} --seed 0",
        ),
        "audit": (
            partial(exactref.audit, "solution.py", "cases.json", exercise=SPEC),
            f"audit solution.py --cases cases.json --exercise {SPEC}",
        ),
        "recheck": (partial(exactref.recheck, "test_old.py"), "recheck test_old.py"),
    }
    found = {
        name: [seconds(call), seconds(partial(module, f"exactref {line}")), None]
        for name, (call, line) in jobs.items()
    }
    found["audit"][2] = seconds(partial(module, "pytest test_marked.py"))
    found["peer: the same tests, plain"] = [
        None,
        None,
        seconds(partial(module, "pytest test_old.py")),
    ]
    return found


def main() -> None:
    rows = []
    for n in (11, 110):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            rows += [[name, n, *times] for name, times in timings(n).items()]
    print(tabulate(rows, ["processor seconds", "cases", "API", "CLI", "pytest"], floatfmt=".2f"))


if __name__ == "__main__":
    main()
