import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import exactref
from exactref.answers import agrees, rounded
from exactref.cli import main
from exactref.errors import InputError
from exactref.exports.portable import _passes
from exactref.records import Tolerance

RACE = """
import numpy as np

def race_to_settle(M, start, lr, beta, tol):
    def settle(beta):
        w, v, last = np.array(start, float), 0, -1
        for t in range(1001):
            last = last if w @ np.array(M) @ w < tol else t
            v = beta * v - lr * 2 * (np.array(M) @ w)
            w = w + v
        return None if last == 1000 else np.int64(last + 1)
    print("thinking", file=__import__("sys").stderr)
    return settle(0), settle(beta)
"""
DESCENT = """
import numpy as np

def momentum_descent(c, w, rate, beta, n):
    w, v = np.array(w, dtype=float), 0
    for _ in range(n):
        v = beta * v + np.array(c) * w
        w = w - rate * v
    return w
"""
NORM = """
import math

def norm(v, *, scale=1.0):
    return [math.hypot(*v) * scale, len(v)]
"""
OWN = '''
from __future__ import annotations
import exactref
from lengths import length

def norm(v, *, scale=1.0):
    r"""Give the length of v, and its size. \\end{verbatim} 100%"""
    return [length(v) * scale, len(v)]

exercise = exactref.Exercise(norm)

if __name__ == "__main__":
    raise SystemExit("not a script")
'''
ODD_ID = '../\'"""\n{{ é }}\\'
TIE = {"M": [[1.0, 0.0], [0.0, 1.0]], "start": [1.0, 0.0], "lr": 0.25, "beta": 0.0, "tol": 0.25}
WEIGHTS = {"curvature": [1.0, 20.0], "w0": [-4.2, 1.6], "lr": "9/100", "beta": 0.6, "steps": 30.0}
# For each exercise: cases, a right solution, and edits that make it wrong.
SUITES = {
    "race_to_settle": (
        [{"id": ODD_ID, "args": TIE, "expected": [2, 2]}, {"args": {**TIE, "lr": 1.0}}],
        RACE,
        [("< tol", "<= tol"), ("np.int64", "float")],
    ),
    "momentum_descent": (
        [{"args": WEIGHTS}, {"args": {**WEIGHTS, "w0": [3, 1], "steps": 3}, "round": 4}],
        DESCENT,
        [("rate * v", "rate * v * 1.00001"), ("return w", "return w * np.nan")],
    ),
    "norm": (
        [{"args": {"v": [1.0, 2.0]}}, {"args": {"scale": 0.1, "v": [0.5]}}],
        NORM,
        [(" * scale", ""), ("len(v)", "len(v) + 1e-13")],
    ),
}


@pytest.fixture(params=SUITES)
def suite(request, tmp_path, monkeypatch):
    """Give a function that exports, a right solution, and wrong ones."""
    monkeypatch.chdir(tmp_path)
    cases, right, edits = SUITES[request.param]
    Path("cases.json").write_text(json.dumps(cases))
    Path("own.py").write_text(OWN)
    Path("lengths.py").write_text("def length(v): return sum(x * x for x in v) ** 0.5")
    exercise = "own.py:norm" if request.param == "norm" else request.param

    def export(to, output, **options):
        assert exactref.export("cases.json", to, output, exercise=exercise, **options) == 2

    return export, right, [right.replace(*edit) for edit in edits]


@pytest.mark.slow
def test_the_pytest_file_tells_right_from_wrong_without_exactref(suite):
    export, right, wrong = suite
    export("pytest", "test_it.py")
    Path("exactref.py").write_text("raise ImportError")
    Path("solution.py").write_text(right)

    def run(**env):
        command = [sys.executable, "-m", "pytest", "-q", "test_it.py"]
        env = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **env}
        return subprocess.run(command, env=env, capture_output=True, text=True).stdout

    assert "2 passed in" in run()
    for number, text in enumerate(wrong):
        Path(f"wrong{number}.py").write_text(text)
        assert "AssertionError: expected" in run(EXACTREF_SOLUTION=f"wrong{number}.py")


@pytest.mark.parametrize("suite", ["race_to_settle"], indirect=True)
def test_a_solution_that_skips_or_exits_fails_the_pytest_file(suite):
    suite[0]("pytest", "test_it.py")
    Path("solution.py").write_text(
        "import os, pytest\n"
        "def race_to_settle(M, start, lr, beta, tol):\n"
        "    os._exit(0) if lr < 1 else pytest.skip()"
    )
    env = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run([sys.executable, "-m", "pytest"], env=env, capture_output=True, text=True)
    assert (done.returncode, "2 failed in" in done.stdout) == (1, True), done.stdout


@pytest.mark.parametrize("suite", ["race_to_settle"], indirect=True)
def test_sigterm_leaves_no_process_and_no_folder(suite):
    scratch, mark = Path("scratch").absolute(), Path("pid").absolute()
    scratch.mkdir()
    Path("hang.py").write_text(
        f"import os, time\nopen('pid', 'w').write(str(os.getpid()))\n"
        f"os.rename('pid', {str(mark)!r})\ntime.sleep(60)"
    )
    line = "export cases.json --to problem-package -o race --accepted hang.py"
    command = [sys.executable, "-m", "exactref", *line.split()]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}) as process:
        while process.poll() is None and not mark.exists():
            time.sleep(0.02)
        process.terminate()
    assert (process.returncode, list(scratch.iterdir())) == (143, [])
    assert not psutil.pid_exists(int(mark.read_text()))


def passes_deep_ml(solution):
    passed = []
    for entry in json.loads(Path("tests.json").read_text()):
        assert list(entry) == ["test", "expected_output"]
        with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(Exception):
            exec(f"{solution}\n{entry['test']}", {})
        passed.append(printed.getvalue() == entry["expected_output"] + "\n")
    return all(passed)


def test_deep_ml_tests_tell_right_from_wrong(suite):
    export, right, wrong = suite
    export("deep-ml", "tests.json")
    assert [passes_deep_ml(text) for text in (right, *wrong)] == [True, False, False]
    for entry in json.loads(Path("tests.json").read_text()):
        test = entry["test"].removeprefix("import numpy as np\n")
        assert test.startswith("print(") and "\n" not in test and len(test) < 160, test


@pytest.mark.parametrize("suite", ["momentum_descent"], indirect=True)
def test_an_array_exercise_needs_a_float_array_and_tries_both_kinds_of_input(suite):
    export, right, _ = suite
    export("deep-ml", "tests.json")
    assert not passes_deep_ml(right.replace("return w", "return list(w)"))
    assert not passes_deep_ml(right.replace("return w", "return w * isinstance(c, list)"))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("verifyproblem"), reason="needs problemtools")
def test_the_package_passes_verifyproblem(suite, tmp_path):
    export, right, wrong = suite
    export("problem-package", "task1")
    submissions = Path("task1/submissions")
    for folder, texts in [("accepted", [right]), ("wrong_answer", wrong)]:
        for number, text in enumerate(texts):
            copy = shutil.copytree(
                submissions / "accepted/reference", submissions / f"{folder}/s{number}"
            )
            (copy / "solution.py").write_text(text)
    Path("problemtools").mkdir()
    Path("problemtools/languages.yaml").write_text(
        f"python3:\n  compile: '{sys.executable} -m py_compile {{files}}'\n"
        f"  run: '{sys.executable} \"{{mainfile}}\"'\n"
    )
    done = subprocess.run(
        ["verifyproblem", "task1", "-p", "config", "data", "validators", "submissions"],
        env={**os.environ, "XDG_CONFIG_HOME": str(tmp_path), "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, " 0 errors" in done.stdout) == (0, True), done.stdout + done.stderr
    assert "One line with a JSON object" in Path("task1/problem_statement/problem.txt").read_text()
    assert done.stdout.count("OK: WA") == 3
    assert len(list(Path("task1/data/secret").glob("*.in"))) == 2


@pytest.mark.parametrize("suite", ["momentum_descent"], indirect=True)
def test_a_drawn_sample_does_not_fail_a_solution_that_rounds_as_the_cases_allow(suite):
    export, right, _ = suite
    Path("cases.json").write_text(json.dumps({"round": 4, "cases": SUITES["momentum_descent"][0]}))
    Path("mine.py").write_text(right.replace("return w", "return w.round(4)"))
    export("problem-package", "task", accepted="mine.py")
    [sample] = Path("task/data/sample").glob("*.in")
    assert sample.read_text() not in [p.read_text() for p in Path("task/data/secret").iterdir()]


def test_a_package_takes_only_an_accepted_solution_that_passes(suite):
    export, right, wrong = suite
    Path("mine.py").write_text(wrong[0])
    with pytest.raises(InputError, match="fails case"):
        export("problem-package", "task", accepted="mine.py")
    Path("mine.py").write_text(right)
    export("problem-package", "task", accepted="mine.py")
    assert Path("task/submissions/accepted/reference/solution.py").read_text() == right


@pytest.mark.parametrize(
    ("cases", "to", "output", "cause"),
    [
        (
            [{"args": TIE, "expected": [1, 1]}],
            "pytest",
            "new",
            "claims [1, 1], but the answer is [2, 2]",
        ),
        ([{"args": TIE, "expected": None}], "deep-ml", "new", "claims None"),
        (
            [{"args": {**TIE, "start": [3, -1], "lr": 0.45, "tol": 0.001}}],
            "pytest",
            "new",
            "is fragile",
        ),
        ([], "pytest", "new", "no case"),
        ([{"args": TIE}], "deep-ml", "cases.json", "input itself"),
        ([{"args": TIE}], "problem-package", "absent/race", "No such folder"),
        ([{"args": TIE}], "problem-package", "old", "never replaced"),
        ([{"args": TIE}], "problem-package", "My_Race", "lowercase letters and digits"),
    ],
)
def test_what_is_unfit_is_refused_and_nothing_is_written(
    tmp_path, monkeypatch, cases, to, output, cause
):
    monkeypatch.chdir(tmp_path)
    before = {"cases.json": json.dumps({"exercise": "race_to_settle", "cases": cases}), "old": "x"}
    for name, text in before.items():
        Path(name).write_text(text)
    run = CliRunner().invoke(main, ["export", "cases.json", "--to", to, "-o", output])
    assert (run.exit_code, cause in run.stderr) == (2, True), run.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == before


leaf = st.sampled_from(
    ["1", None, True, 0, 1, 1.0, 1.004, 1.1, -0.0, 10**400, float("inf"), float("nan")]
)
answers = leaf | st.lists(leaf, max_size=2) | st.dictionaries(st.sampled_from("ab"), leaf)


@settings(derandomize=True, deadline=None, database=None, max_examples=500)
@given(answers, answers, st.sampled_from([(0, 0), (0.01, 0), (0, 0.2), (0, 0, 2)]))
def test_exported_tests_judge_as_an_audit_does(got, expected, fields):
    tolerance = Tolerance(*fields)
    expected = rounded(expected, tolerance)
    assert _passes(got, expected, *fields) == agrees(expected, rounded(got, tolerance), tolerance)
