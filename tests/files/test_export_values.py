"""Every export carries every kind of value, and is fair to each way of returning it."""

import contextlib
import io
import json
import math
import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import exactref
from exactref.exports import write_bundle
from exactref.exports.bundles import Bundle, FairTest, fair_test
from exactref.exports.printing import printed_expression
from exactref.generation.fairness import refuse_unfit
from exactref.records import Case, CaseResult, Tolerance

HEAD = "import numpy as np\nfrom math import inf, nan\n"
# The exact answer, another right way to return it, and a wrong answer.
ANSWERS = [
    ("'None'", "np.str_('None')", "'none'"),
    ("True", "np.True_", "1"),
    ("7**6000", "7**6000", "7**6000 + 1"),
    ("[3, None]", "(np.int64(3), None)", "[3.0, None]"),
    ("[1, 2, 3, 4, 5]", "np.arange(1, 6)", "[1, 2, 3, 4]"),
    ("[nan, -inf, 0.0, 0.1]", "np.array([nan, -inf, -0.0, 0.1 + 1e-13])", "[0, -inf, 0, 0.1]"),
    ("[[1.0], [2.0, 1 / 3]]", "[[1], np.array([2, 1 / 3])]", "[[1.0], [2.0, 0.33333]]"),
    ("[0.5, 2, 'é']", "(np.float32(0.5), np.int8(2), 'é')", "(0.5, 2, 'é', None)"),
    ("{2: 0.5, 1: 0.25}", "{np.int64(1): 0.25, 2: 0.5}", "{1: 0.5, 2: 0.25}"),
    ("{'ok': 'yes', 'x': {'p': 0.01}}", "{'x': {'p': 0.01}, 'ok': 'yes'}", "{'ok': 'yes'}"),
    ("{(0, 1): 2, (1, 0): 'a'}", "{(1, 0): 'a', (0, 1): 2}", "{(0, 1): 2}"),
    ("['a', 'b', 'c', 'd']", "set('abcd')", "set('abc')"),
    ("[]", "np.zeros(0)", "[0]"),
]
ARGS = {"x": [1.0, math.nan], "options": {"mode": "a", "top": math.inf}}
GUARD = "assert np.isnan(x.sum()) and options == {'mode': 'a', 'top': inf}"


def source(column):
    answers = ", ".join(row[column] for row in ANSWERS)
    return f"{HEAD}def f(n, x, options):\n    {GUARD}\n    return [{answers}][n]\n"


@pytest.fixture
def bundle(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("solution.py").write_text(source(1), "utf-8")
    Path("wrong.py").write_text(source(2), "utf-8")
    names = {}
    exec(source(1), names)
    exercise = exactref.Exercise(names["f"], arrays=["x"])
    tests = [
        FairTest(f"c{n}", {"n": n, **ARGS}, eval(row[0], names), (1e-10, 0.0), None, set(), n == 0)
        for n, row in enumerate(ANSWERS)
    ]
    return Bundle(exercise, "float64", tests)


def test_pytest(bundle):
    write_bundle(bundle, "pytest", "test_it.py")
    for file, outcome in (("solution.py", "passed"), ("wrong.py", "failed")):
        env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "EXACTREF_SOLUTION": file}
        command = [sys.executable, "-m", "pytest", "-q", "--tb=no"]
        printed = subprocess.run(command, env=env, capture_output=True, text=True).stdout
        assert f"\n{len(ANSWERS)} {outcome} in" in printed, printed


def test_deep_ml(bundle):
    write_bundle(bundle, "deep-ml", "tests.json")
    for entry in json.loads(Path("tests.json").read_text()):
        for column in (1, 2):
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                exec(f"{source(column)}\n{entry['test']}", {})
            assert (printed.getvalue() == entry["expected_output"] + "\n") == (column == 1), entry


def test_problem_package(bundle):
    write_bundle(bundle, "problem-package", "task", "solution.py")
    folder = Path("task/submissions/accepted/reference")
    inputs = sorted(Path("task/data").glob("*/*.in"))
    for column, status in ((1, 42), (2, 43)):
        (folder / "solution.py").write_text(source(column), "utf-8")
        given = b"".join(path.read_bytes() for path in inputs)
        lines = subprocess.check_output([sys.executable, "-B", folder / "main.py"], input=given)
        for path, line in zip(inputs, lines.splitlines(), strict=True):
            judge = ["task/output_validators/answer.py", path, path.with_suffix(".ans"), "."]
            assert subprocess.run([sys.executable, "-S", *judge], input=line).returncode == status


def test_all_that_a_tolerance_allows_prints_alike_and_a_large_error_does_not():
    rng = random.Random(0)
    for _ in range(300):
        scale = 10.0 ** rng.choice([-30, -3, 0, 0, 8])
        expected = [round(rng.uniform(-9, 9), rng.choice([0, 1, 17])) * scale for _ in range(3)]
        tolerance = Tolerance(10.0 ** -rng.randint(2, 13), rng.choice([0, 1e-12 * scale]))
        test = FairTest("", {}, expected, tolerance, None, frozenset(), False)
        printed = eval(f"lambda got: str({printed_expression(test, 'got')})", {"np": np})
        for shift, alike in ((-0.99, True), (0.99, True), (2000, not any(expected))):
            got = [x + shift * tolerance.allowed(x) for x in expected]
            assert (printed(got) == printed(expected)) == alike, (expected, tolerance)


@pytest.mark.parametrize(("expected", "bits"), [([1, 0], 0), ([True], 0), ([0.5], 16), (0.5, None)])
def test_only_an_array_of_floats_needs_a_float_type(expected, bits):
    def function() -> np.ndarray: ...

    result = CaseResult(Case("a", {}), expected, "safe")
    assert fair_test(exactref.Exercise(function), result, "bfloat16").array_bits == bits


def test_an_unchecked_case_is_refused_with_its_reason():
    result = CaseResult(Case("a", {}, 1), None, "unchecked", reason="f.py:3: fft is not exact.")
    with pytest.raises(exactref.InputError, match=r"'a' is unchecked.*f\.py:3: fft is not exact"):
        refuse_unfit([result], "")


@pytest.mark.parametrize("to", ["pytest", "deep-ml", "problem-package"])
def test_a_plain_numpy_function_is_exported_from_its_file(cli, to):
    Path("ref.py").write_text(
        "import numpy as np\n"
        "def tally(x, label: str):\n"
        "    return {'label': label, 'hits': (x == 1).astype(int), 'rest': (x.mean(), np.nan)}"
    )
    claim = {"label": "1", "hits": [1, 0], "rest": [2, "NaN"]}
    Path("c.json").write_text(json.dumps([{"x": [1.0, 3.0], "label": "1", "expected": claim}]))
    ran = cli(f"export c.json --exercise ref.py:tally --arrays x --to {to} -o out")
    assert (ran.exit_code, ran.stderr) == (0, "Exported 1 case to out.\n")
