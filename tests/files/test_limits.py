import os
import subprocess
import sys
from pathlib import Path

import pytest

from exactref import limits

CASE = '[{"args": {"curvature": [1], "w0": [1], "beta": 0, "steps": 1, "lr": %s}}]'
TABLE = 'curvature,w0,beta,steps,lr\n[1],[1],0,1,"%s"\n'
EXCESSES = {
    "exponent": "1e999999999",
    "nest": "[" * 10**6 + "]" * 10**6,
    "characters": "9" * 10**6,
}


def test_the_manual_states_every_limit():
    lines = (Path(__file__).parents[2] / "docs/limits.md").read_text("utf-8").splitlines()
    for name, value in vars(limits).items():
        if name.isupper():
            assert any(f"| {value:,} " in line and f"`{name}`" in line for line in lines), name


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
@pytest.mark.parametrize("form", [CASE, TABLE], ids=["json", "csv"])
@pytest.mark.parametrize("cause", EXCESSES)
def test_excess_is_refused_in_one_line_under_a_memory_cap(form, cause):
    code = (
        "import resource; resource.setrlimit(resource.RLIMIT_DATA, (2**28, 2**28));"
        "from exactref.cli import main; main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, "check", "/dev/stdin", "--exercise", "momentum_descent"],
        input=form % EXCESSES[cause],
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert cause in done.stderr
