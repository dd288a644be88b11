import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import exactref
from exactref.cli import main

LIBRARY = "def add(a, b):\n    return a + b\n\ndef half(x):\n    return x / 2\n"
TESTS = """
import helpers
from lib import add, half

def test_add():
    assert add(0.1, 0.2) == 0.30000000000000004

def test_half():
    assert half(3) == helpers.oracle(0.1, 0.2) * 0 + 1.5
    assert half(5) == 2.5

def test_helper():
    assert helpers.oracle(0.1, 0.2) == 0.30000000000000004
"""


@pytest.fixture
def project(write):
    write("src/lib.py", LIBRARY)
    write("tests/helpers.py", "def oracle(a, b):\n    return a + b\n")
    write("tests/test_lib.py", TESTS)
    write("pytest.ini", "[pytest]\npythonpath = src\naddopts = -x -n 2 --junitxml=out.xml\n")


def invoke(*words):
    return CliRunner().invoke(main, ["recheck", *words])


@pytest.mark.slow
def test_the_default_target_is_the_project_and_its_options_change_nothing(project, write):
    write("tests/test_broken.py", "import absent_library")
    write("tests/test_exits.py", "raise SystemExit")
    found = exactref.recheck("tests", record="seen.json")
    assert [(test.id, test.verdict) for test in found.tests] == [
        ("tests/test_broken.py", "unchecked"),
        ("tests/test_exits.py", "unchecked"),
        ("tests/test_lib.py::test_add", "fragile"),
        ("tests/test_lib.py::test_half", "sound"),
        ("tests/test_lib.py::test_helper", "unchecked"),
    ]
    assert "No module named 'absent_library'" in found.tests[0].reason
    assert (found.recorded, found.unrecorded) == ({"seen.json": 2}, ["src/lib.py:add"])
    assert not Path("out.xml").exists()


@pytest.mark.parametrize("target", ["lib:half", "src/lib.py:half"])
def test_a_target_with_a_name_is_that_function_alone(project, target):
    ran = invoke("tests", "--target", target, "--format", "json")
    verdicts = [test["verdict"] for test in json.loads(ran.stdout)["tests"]]
    assert (ran.exit_code, verdicts) == (0, ["unchecked", "sound", "unchecked"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("absent", "absent: no such file"),
        ("tests --timeout 0", "timeout is 0"),
        ("tests --record tests/test_lib.py", "cases are written as JSON"),
        ("tests --record x.json -o x.json", "both name x.json"),
        ("src", "found no pytest tests"),
        pytest.param("tests --target lob", "lob cannot be imported", marks=pytest.mark.slow),
        pytest.param("tests --target lib:halve", "no function 'halve'", marks=pytest.mark.slow),
        pytest.param("tests/test_lib.py::absent", "not found", marks=pytest.mark.slow),
    ],
)
def test_bad_input_gets_one_line(project, words, message):
    ran = invoke(*words.split())
    assert ran.exit_code == 2 and message in ran.stderr and ran.stderr.count("\n") == 1


@pytest.mark.slow
def test_a_test_that_cannot_be_interrupted_does_not_stop_the_rest(project, write):
    write("tests/test_a.py", "def test_stuck():\n    sum(range(10**15))\n")
    found = exactref.recheck("tests", timeout=0.5)
    assert [test.verdict for test in found.tests[:3]] == ["unchecked", "fragile", "sound"]
    assert "--timeout" in found.tests[0].reason


def test_pytest_loads_none_of_it_unasked():
    code = "import sys, exactref.pytest_plugin; print(*sys.modules)"
    assert "recheck" not in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_a_test_of_very_many_calls_is_judged_on_a_sample(project, write):
    calls = "all(half(n) == n / 2 for n in range(5000))"
    write("tests/test_lib.py", f"from lib import half\ndef test_many(): assert {calls}")
    [test] = exactref.recheck("tests").tests
    assert (test.verdict, test.calls) == ("sound", 100)
    assert test.unchecked_calls == ["Only its first 100 calls are watched. Raise --budget."]


def test_an_interrupt_shows_the_results_so_far_and_writes_no_report(project, monkeypatch):
    def interrupt(done, total):
        if done == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr("exactref.cli.options.quiet", interrupt)
    ran = invoke("tests", "-j", "1", "-o", "report.json")
    assert ran.exit_code == 130 and "1 test: 1 fragile" in ran.stderr
    assert not Path("report.json").exists()
