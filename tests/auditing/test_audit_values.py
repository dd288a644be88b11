"""Arguments and answers of every kind reach a solution, come back, and are reported."""

import json
import math
import shlex
from pathlib import Path

import numpy as np
import pytest

from exactref import ExactrefError, Exercise, audit, verdicts
from exactref.auditing.judging import Judge
from exactref.auditing.protocol import Call, Reply, read_reply
from exactref.records import Case, CaseResult
from exactref.reports.audits import audit_report
from exactref.reports.formats import FORMATS, render


@pytest.fixture
def expect(monkeypatch):
    """Set the exact answers, None for a case that has none, so that only the audit is tested."""

    def assess(exercise, cases, settings):
        return [
            CaseResult(case, answer, "unchecked" if answer is None else "safe", reason="x is 977")
            for case, answer in zip(cases, answers, strict=False)
        ]

    answers = []
    monkeypatch.setattr(verdicts, "assess", assess)
    monkeypatch.setattr(verdicts, "evidence", lambda *_: [])
    return lambda *given: answers.__setitem__(slice(None), given)


def f(x):
    return x


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [
        ({"a": [1.5], "b": {"c": 2}}, {"b": {"c": 2}, "a": np.array([1.5])}, {"a": [1.5]}),
        ({1: 0.5, (2, 3): None}, {np.int64(1): 0.5, (2, 3): None}, {1: 0.5, (3, 2): None}),
        ([" a" * 400, "NaN"], (" a" * 400, "NaN"), (" a" * 399 + " b", "NaN")),
        ([math.inf, math.nan], [math.inf, math.nan], ["Infinity", "NaN"]),
        ([1, 10, 2], {2, 1, 10}, {1, 2}),
        (10**30, 10**30, 10**30 + 1),
    ],
)
def test_an_answer_of_any_kind(expect, expected, right, wrong):
    expect(expected)
    result = audit([lambda x: right, lambda x: wrong], [{"x": 1}], exercise=f, shrink=0)
    assert [solution.verdict for solution in result.solutions] == ["pass", "wrong"]
    reports = {form: render(audit_report(result, form), form) for form in FORMATS}
    assert all("wrong" in text for form, text in reports.items() if form != "gradescope")
    json.loads(reports["json"], parse_constant=pytest.fail)


@pytest.mark.parametrize("x", [{1: [math.inf], "1": {2}}, {(1, 2): "a, b"}, [math.nan], abs])
def test_an_argument_of_any_kind(expect, x):
    expect(repr(x))
    exercise = Exercise(f, arrays=[])
    result = audit([lambda x: repr(x), lambda x: ""], [{"x": x}], exercise=exercise, shrink=0)
    assert [solution.verdict for solution in result.solutions] == ["pass", "wrong"]
    json.loads(render(audit_report(result, "json"), "json"), parse_constant=pytest.fail)
    json.loads(Call("f", {"x": x}).request(), parse_constant=pytest.fail)


def test_a_difference_deep_in_an_answer_is_pointed_at(expect):
    expect({"b": list(range(20)), "a": "x"})
    result = audit(lambda x: {"a": "x", "b": [*range(19), 0]}, [{"x": 1}], exercise=f, shrink=0)
    assert "entry ['b'][19] is 0 for 19" in result.solutions[0].cases[0].details


def test_another_language_spells_infinity_as_text():
    result = CaseResult(Case("c", {}), {"x": [math.inf], "word": "NaN"}, "safe")
    reply = read_reply(b'{"result": {"x": ["Infinity"], "word": "NaN"}}')
    assert Judge(Exercise(f), "float64").judge(result, None, reply).verdict == "pass"


def test_text_that_spells_a_number_stays_text():
    def norm(v: list, kind: str):
        return abs(v[0]) + abs(v[1]) if kind == "1" else -1.0

    assert audit(norm, [{"v": [3.0, 4.0], "kind": "1"}], exercise=norm).ok


@pytest.mark.parametrize(
    ("expected", "reply", "verdict"),
    [
        ([1, 0], Reply([1, 0], "int64"), "pass"),
        ([True], Reply([True], "bool"), "pass"),
        ([1, 0], Reply([1, 0], type="list"), "wrong"),
        ([1.0], Reply([1], "int64"), "wrong"),
    ],
)
def test_the_dtype_follows_the_expected_answer(expected, reply, verdict):
    def g(x) -> np.ndarray: ...

    result = CaseResult(Case("c", {}), expected, "safe")
    assert Judge(Exercise(g), "float64").judge(result, None, reply).verdict == verdict


def test_an_unchecked_case_is_named_and_the_others_are_judged(expect):
    cases = [{"id": "odd", "args": {"x": 977}}, {"x": 2}]
    expect(None, 2)
    result = audit(f, cases, exercise=f)
    assert (result.solutions[0].verdict, result.exit_status()) == ("pass", 2)
    assert "odd: unchecked: x is 977" in render(audit_report(result), "text")
    assert audit(lambda x: 3, cases, exercise=f, shrink=0).exit_status() == 1
    hidden = audit(f, cases, exercise=f, learner=True)
    assert (len(hidden.unchecked), "977" in repr(hidden), "odd" in repr(hidden)) == (1, 0, 0)
    expect(None, None)
    with pytest.raises(ExactrefError, match="no case has an exact answer"):
        audit(f, cases, exercise=f)


def test_fresh_and_shrunk_inputs_keep_to_what_the_cases_share():
    def norm(point):
        return math.sqrt(sum(x * x for x in point))

    def unpacks(point):
        x, y = point
        return math.sqrt(x * x + y * y)

    cases = [{"point": point} for point in ([3.5, 4.5], [1.5, -2.5], [0.5, 7.5], [2.5, 1.5])]
    right, wrong = audit([unpacks, lambda point: -1.0], cases, exercise=norm, fresh=3).solutions
    assert (right.verdict, len(right.cases), len(wrong.example.args["point"])) == ("pass", 7, 2)


def test_arrays_are_passed_as_told_and_replayed_so(folder, cli):
    Path("ref.py").write_text("def total(v): return v[0] + v[1]")
    Path("s.py").write_text("def total(v): return v[0] + v[1] + hasattr(v, 'shape')")
    Path("cases.json").write_text('[{"args": {"v": [1.5, 2.0]}}]')
    words = ["audit", "s.py", "--exercise", "ref.py:total", "--cases", "cases.json"]
    assert cli(*words, "--arrays", "").exit_code == 0
    [solution] = json.loads(cli(*words, "--arrays", "v", "--format", "json").stdout)["solutions"]
    assert "--arrays v" in solution["replay"]
    assert cli(*shlex.split(solution["replay"])[1:]).exit_code == 1
