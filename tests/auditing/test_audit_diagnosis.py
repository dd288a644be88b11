"""Each solution here has one known fault, which an exact run of it must find."""

import json
import textwrap

import pytest

import exactref
from exactref import audit
from exactref.reports.audits import audit_report
from exactref.reports.formats import render

REFERENCE = """
import math
def f(x, y):
    return y / (math.sqrt(x * x + y) + x)
"""
CASES = [{"x": 1.5, "y": 2.0}, {"x": 30000.5, "y": 0.3}]
STABLE = "y / (math.sqrt(x * x + y) + x)"
# The body of f, its diagnosis, and words of the sentence. The body begins at line 4.
SOLUTIONS = {
    "sign": (f"return -{STABLE}", "formula", "exact arithmetic too"),
    "epsilon": ("return y / (math.sqrt(x * x + y) + x + 1e-8)", "formula", "case case-1"),
    "unstable_too": ("return math.sqrt(x * x + y) - x + 1e-6 * (x < 2)", "formula", "case-1"),
    "cancels": ("r = math.sqrt(x * x + y)\nreturn r - x", "unstable", "cancel at line 5"),
    "overflows": (
        f"big = np.float64(x) ** 80\nreturn {STABLE} * big / big",
        "unstable",
        "all 16 digits: a value overflows at line 4",
    ),
    "raises": (
        f"big = math.exp(x)\nreturn {STABLE} * big / big",
        "unstable",
        "overflows at line 4",
    ),
    "underflows": (
        f"tiny = math.exp(-x)\nreturn {STABLE} * tiny / tiny",
        "unstable",
        "underflows at line 4",
    ),
    "harmless_underflow": (
        "tiny = 0 * math.exp(-x)\nreturn math.sqrt(x * x + y) - x + tiny",
        "unstable",
        "cancel at line 5",
    ),
    "branch": (
        f"n = 1 if y / 3 * 3 - 0.1 - 0.2 == y - 0.3 else 2\nreturn {STABLE} * n",
        "unstable",
        "line 4",
    ),
    "float32": (f"y = float(np.float32(y))\nreturn {STABLE}", "narrow-float", "float32 at line 4"),
    "float16": (f"r = {STABLE}\nreturn float(np.float16(r))", "narrow-float", "float16 at line 5"),
    "astype": (
        f"v = np.array([{STABLE}])\nv = v.astype(np.float32)\nreturn float(v[0])",
        "narrow-float",
        "float32 at line 5",
    ),
    "summed": (f"return float(np.array([{STABLE}]).sum(dtype=np.float16))", "narrow-float", "16"),
    "harmless_cast": (
        "x = float(np.float32(x))\nreturn math.sqrt(x * x + y) - x",
        "unstable",
        "cancel at line 5",
    ),
    "cast_and_wrong": (f"return float(np.float32({STABLE})) * 1.001", "formula", ""),
    "bits": (
        f"return struct.unpack('f', struct.pack('f', {STABLE}))[0]",
        None,
        "formula errs there by at most",
    ),
    "state": (f"calls.append(1)\nreturn {STABLE} + (len(calls) == 2)", None, "keeps state"),
    "missing": ("return [][0]", None, ""),
}


def write(folder, name, body):
    head = "import math, struct, numpy as np\ncalls = []\ndef f(x, y):\n"
    (folder / f"{name}.py").write_text(head + textwrap.indent(body, "    "))
    return str(folder / f"{name}.py")


@pytest.fixture(scope="module")
def exercise(tmp_path_factory):
    (path := tmp_path_factory.mktemp("reference") / "ref.py").write_text(REFERENCE)
    return f"{path}:f"


@pytest.fixture(scope="module")
def audited(exercise, tmp_path_factory):
    folder = tmp_path_factory.mktemp("solutions")
    paths = [write(folder, name, body) for name, (body, *_) in SOLUTIONS.items()]
    return audit(
        [*paths, write(folder, "right", f"return {STABLE}")], CASES, exercise=exercise, shrink=0
    )


@pytest.mark.parametrize("name", SOLUTIONS)
def test_the_cause_is_found(audited, name):
    solution = audited.solutions[list(SOLUTIONS).index(name)]
    _, diagnosis, words = SOLUTIONS[name]
    assert solution.verdict in ("wrong", "error")
    assert solution.diagnosis == diagnosis, solution.remarks
    assert words in " ".join(solution.remarks)


def test_json_has_each_diagnosis_and_worst_error(audited):
    *failing, right = json.loads(render(audit_report(audited, "json"), "json"))["solutions"]
    assert [each["diagnosis"] for each in failing] == [each[1] for each in SOLUTIONS.values()]
    assert right["diagnosis"] is None
    assert right["worst_error"]["ulps"] <= 2 and right["worst_error"]["share"] < 1e-5


@pytest.mark.parametrize(
    "form", ["text", "markdown", "html", "junit", "github", "csv", "gradescope"]
)
def test_every_format_gives_a_passing_solutions_error(form):
    def half(x):
        return x / 2

    case = {"args": {"x": 3.0}, "rtol": 0, "atol": 100 * 2**-52}
    result = audit(lambda x: x / 2 + 37 * 2**-52, [case], exercise=half)
    assert result.ok and result.solutions[0].worst_error == (37, 0.37)
    assert ("37,0.37" if form == "csv" else "37%") in render(audit_report(result, form), form)


@pytest.mark.parametrize("learner", [False, True])
def test_functions_and_notebooks_are_run_exactly(exercise, tmp_path, learner):
    def cancels(a, b):
        return (a * a + b) ** 0.5 - a

    cell = {"cell_type": "code", "source": ["def f(x, y):\n", "    return (x * x + y) ** 0.5 - x"]}
    (tmp_path / "s.ipynb").write_text(json.dumps({"cells": [cell], "nbformat": 4}))
    cases = [{"args": args, "visibility": "visible"} for args in CASES]
    result = audit(
        [cancels, tmp_path / "s.ipynb"], cases, exercise=exercise, learner=learner, shrink=0
    )
    assert [solution.diagnosis for solution in result.solutions] == ["unstable"] * 2
    assert "cell 1, line 2" in result.solutions[1].remarks[0]


def test_a_learners_exact_run_is_confined_and_tells_nothing_of_a_hidden_case(exercise, tmp_path):
    (cases := tmp_path / "cases.json").write_text(json.dumps(CASES))
    closed = [str(cases), exercise[:-2], exactref.__file__]
    (spy := tmp_path / "spy.py").write_text(
        "import sys\n"
        "seen = [name for name in sys.modules if 'momentum' in name]\n"
        f"for path in {closed}:\n"
        "    try: seen.append(open(path).name)\n"
        "    except OSError: pass\n"
        "def f(x, y):\n"
        "    return (x * x + y) ** 0.5 - x + len(seen)\n"
    )
    teller = write(
        tmp_path, "teller", "if type(x).__name__ == 'float': return 0.0\nraise KeyError(x)"
    )
    result = audit([spy, teller], cases, exercise=exercise, learner=True)
    # Had it reached anything, in either process, its formula would be wrong.
    assert result.solutions[0].diagnosis == "unstable"
    assert result.solutions[0].worst_error is result.solutions[0].line is None
    for form in ("json", "text", "gradescope"):
        assert "30000" not in render(audit_report(result, form), form)


def test_a_later_process_cannot_quote_a_hidden_input_on_a_visible_case(exercise, tmp_path):
    body = f"""
import sys
if 'flint' in sys.modules:
    raise KeyError(open({str(tmp_path / "note")!r}).read())
open({str(tmp_path / "note")!r}, 'a').write(str(x))
return 0.0"""
    cases = [{"args": CASES[0], "visibility": "visible"}, CASES[1]]
    path = write(tmp_path, "s", body)
    result = audit(path, cases, exercise=exercise, learner=True, unconfined=True)
    assert "30000" in (tmp_path / "note").read_text()
    assert "30000" not in render(audit_report(result, "json"), "json")


@pytest.mark.slow
def test_an_exact_run_that_hangs_changes_no_verdict(exercise, tmp_path):
    body = "import sys, time\nwhile 'flint' in sys.modules: pass\nreturn 0.0"
    (path := tmp_path / "s.py").write_text(f"def f(x, y):\n{textwrap.indent(body, '    ')}")
    [solution] = audit(path, CASES[:1], exercise=exercise, timeout=0.4, shrink=0).solutions
    assert (solution.verdict, solution.diagnosis) == ("wrong", None)
    assert "--timeout" in solution.remarks[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("dtype", "name"), [("ml_dtypes.bfloat16", "bfloat16"), ("'e'", "float16")]
)
def test_results_in_16_bits_are_named_so(exercise, tmp_path, dtype, name):
    body = f"import ml_dtypes\nreturn np.frombuffer(np.array([{STABLE}], {dtype}), {dtype}).item()"
    cases = [{"x": x, "y": 2.0} for x in (1.1, 1.3, 1.7, 2.9, 3.1, 4.3)]
    [solution] = audit(write(tmp_path, "s", body), cases, exercise=exercise, shrink=0).solutions
    assert any(f" {name} " in remark for remark in solution.remarks), solution.remarks


def test_a_round_number_left_by_cancellation_is_not_blamed_on_float32():
    def gap(a, b):
        return (a - b) * (a + b)

    cases = [{"a": 2.0**30 + n, "b": 2.0**30} for n in (1, 2, 3, 5, 7)]
    result = audit(lambda a, b: a * a - b * b, cases, exercise=gap, shrink=0)
    assert result.solutions[0].diagnosis == "unstable"
    assert "float32" not in render(audit_report(result), "text")


def test_the_stored_reading_does_not_charge_for_rounded_input():
    def gap(a, b):
        return a - b

    cases = [{"a": 1000000.1, "b": 1000000.0}, {"a": 2.0, "b": 1.0}]
    written, stored = (
        audit(gap, [{"args": args, "rtol": 1e-12} for args in cases], exercise=gap, reading=reading)
        for reading in ("written", "stored")
    )
    assert (written.verdict, stored.verdict) == ("rounding", "pass")
    assert stored.solutions[0].worst_error.ulps == 0
