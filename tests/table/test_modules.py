"""Files with neighbours, state and constants that cannot be run."""

import runpy
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from running import judged

import exactref
from exactref import verdicts
from exactref.records import Case, Settings
from exactref.reference.loading import load_exercise

HELPERS = """
import struct
SHARE = 7 / 10
BITS = struct.pack("f", 0.5)
def size(n): return int(n * SHARE)
"""


@pytest.mark.parametrize(
    "source",
    [
        "from helpers import BITS, size\ndef f(n): return size(n)",
        "from helpers import *\ndef f(n): return int(n * SHARE)",
        "import helpers as h\ndef f(n): return h.size(n)",
        "def f(n):\n from helpers import size\n return size(n)",
        "import package.inner\ndef f(n): return package.inner.size(n)",
        "from package import inner\ndef f(n): return inner.size(n)",
        "import importlib\ndef f(n): return importlib.import_module('helpers').size(n)",
        "import enum\nclass Way(float, enum.Enum): UP = 0.5\ndef f(n): return int(n * 0.7)",
        "calls = 0\ndef f(n):\n global calls\n calls += 1\n return int(n * 0.7) * calls",
        "def f(n, seen=[]):\n seen.append(0.7)\n return int(n * sum(seen))",
        "import functools\ng = functools.cache(lambda n: n * 0.7)\ng(90)\nf = lambda n: int(g(n))",
    ],
)
def test_neighbours_and_state_are_exact(source, tmp_path):
    (tmp_path / "helpers.py").write_text(HELPERS)
    (tmp_path / "package").mkdir()
    (tmp_path / "package/__init__.py").touch()
    (tmp_path / "package/inner.py").write_text("from .deep import size")
    (tmp_path / "package/deep.py").write_text(HELPERS)
    result = judged(tmp_path, source, "f", n=90)
    assert (result.expected, result.verdict) == (63, "fragile"), result.reason


@pytest.mark.parametrize("line", ["from helpers import BITS", "import helpers"])
def test_a_constant_that_cannot_be_run_is_refused_once_it_is_used(line, tmp_path):
    (tmp_path / "helpers.py").write_text(HELPERS)
    name = "BITS" if "BITS" in line else "helpers.BITS"
    result = judged(tmp_path, f"{line}\ndef f(n): return {name}[0]", "f", n=1)
    assert result.verdict == "unchecked" and "struct.pack" in result.reason


@pytest.mark.skipif(sys.version_info < (3, 12), reason="It has the syntax of Python 3.12.")
def test_newer_syntax(tmp_path):
    source = """
        import itertools, math
        type Vector = list[float]
        class Box[T: float]:
            share = 0.7
        def first[T](items: list[T]) -> T:
            return items[0]
        def f(n):
            text = f"{n * 0.7:.{1}f} {f"{0.5}"}"
            return int(math.sumprod([n], [first([Box[float]().share])])), text, sum([0.1] * 10) == 1
    """
    result = judged(tmp_path, textwrap.dedent(source), "f", n=90)
    assert (result.expected, result.verdict) == ([63, "63.0 0.5", True], "fragile")


@pytest.mark.parametrize("body", ["return np.where(x > 0, x, 0.1)", "x[0] = 0.1; return x"])
def test_every_item_of_a_tensor_has_16_bits(body, tmp_path):
    (tmp_path / "f.py").write_text(f"import numpy as np\ndef f(x: np.ndarray): {body}")
    exercise, case = load_exercise(f"{tmp_path}/f.py:f"), Case("", {"x": [-1.0]})
    [result] = verdicts.assess(exercise, [case], Settings("bfloat16"))
    assert result.proved[0] >= abs(0.10009765625 - 0.1)


def test_numpy_is_a_library_wherever_it_is_installed(tmp_path):
    (tmp_path / "numpy").symlink_to(Path(np.__file__).parent)
    (tmp_path / "f.py").write_text("import numpy as np\ndef f(x): return np.mean([x, 0.2])")
    command = [sys.executable, "-m", "exactref", "run", "f.py:f", "x=0.1"]
    assert "exact answer: 0.15\n" in subprocess.check_output(command, cwd=tmp_path, text=True)


@pytest.mark.skipif(sys.version_info < (3, 12), reason="The syntax is new in 3.12.")
def test_a_generic_function_may_be_passed_live(tmp_path):
    (file := tmp_path / "f.py").write_text("def f[T](x: T) -> int:\n    return int(x * 0.7)")
    assert exactref.exact_answer(runpy.run_path(str(file))["f"], {"x": 90}) == 63
