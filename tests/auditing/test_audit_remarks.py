"""What an audit says about a failure must be true of it."""

import json

import numpy as np
import pytest

import exactref
from exactref.reports.audits import audit_report
from exactref.reports.formats import render

TIE = {"M": [[1, 0], [0, 1]], "start": [3, -1], "lr": 0.45, "beta": 0.8, "tol": 0.001}


def solution(is_above):
    def race_to_settle(M, start, lr, beta, tol):
        counts = []
        for b in (0, beta):
            w, v, last = np.array(start, float), 0, -1
            for step in range(1001):
                last = step if is_above(w @ M @ w, tol) else last
                v = b * v - lr * 2 * (M @ w)
                w = w + v
            counts.append(None if last == 1000 else last + 1)
        return counts

    return race_to_settle


@pytest.mark.slow
def test_nan_taken_for_below_is_named_however_the_loss_is_summed():
    [outcome] = exactref.audit(solution(lambda loss, tol: loss >= tol), shrink=0).solutions
    assert outcome.mistake == "NaN taken for below"


def test_a_file_that_does_not_load_is_not_said_to_keep_state(tmp_path):
    (tmp_path / "s.py").write_text("def race_to_settle(:\n")
    [outcome] = exactref.audit(tmp_path / "s.py", exercise="race_to_settle").solutions
    assert (outcome.verdict, outcome.remarks) == ("error", [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("is_above", "score"),
    [(lambda loss, tol: not loss < tol, 1), (lambda loss, tol: not loss <= tol, 0)],
)
def test_cases_added_to_confirm_rounding_earn_no_points(is_above, score):
    audited = exactref.audit(solution(is_above), [TIE], exercise="race_to_settle", shrink=0)
    tests = json.loads(render(audit_report(audited, "gradescope"), "gradescope"))["tests"]
    assert [(test["score"], test["max_score"]) for test in tests] == [(score, 1)]


def test_a_wrong_count_is_not_blamed_on_precision():
    def halves(x):
        return 3, x / 2

    def wrong(x):
        return 2, x / 2 + 1e-7

    wrong.__name__ = "halves"
    [outcome] = exactref.audit(wrong, [{"x": 0.7}], exercise=halves, shrink=0).solutions
    assert (outcome.verdict, outcome.diagnosis, len(outcome.remarks)) == ("wrong", "formula", 1)


def test_verdicts_only_gives_the_same_verdicts_and_explains_nothing():
    def off_by_one(curvature, w0, lr, beta, steps):
        return [w + 1 for w in w0]

    cases = [{"curvature": [2.0], "w0": [1.5], "lr": 0.1, "beta": 0.5, "steps": 3}]
    full, short = (
        exactref.audit(off_by_one, cases, exercise="momentum_descent", verdicts_only=only)
        for only in (False, True)
    )
    assert [(s.verdict, s.diagnosis) for s in full.solutions] == [("wrong", "formula")]
    assert [(s.verdict, s.diagnosis, s.example) for s in short.solutions] == [("wrong", None, None)]


def peak(xs):
    return max(xs), xs.index(max(xs))


PEAKS = [{"xs": [1.5, 4.0, 2.0]}, {"xs": [7.5, 0.5]}, {"xs": [2.5]}]


def test_a_solution_that_prints_is_told_to_return():
    [outcome] = exactref.audit(lambda xs: print(max(xs)), PEAKS, exercise=peak).solutions
    assert outcome.diagnosis is None and "shape" not in outcome.example.message
    assert len(outcome.remarks) == 1 and "must return its answer" in outcome.remarks[0]


def test_a_float_for_a_count_is_not_also_a_wrong_shape():
    def in_one_array(xs):
        return np.array([max(xs), np.argmax(xs)])

    [outcome] = exactref.audit(in_one_array, PEAKS, exercise=peak).solutions
    assert "wrong type" in outcome.example.message and not outcome.remarks
    assert "entry 1 is 0.0 for 0" in outcome.example.details


@pytest.mark.parametrize("learner", [False, True])
@pytest.mark.parametrize(
    ("solution", "arrays", "words", "option"),
    [
        (lambda xs: xs.sum(), [], "is given lists", "--arrays xs"),
        (lambda xs: sum(xs) + xs.count(0), ["xs"], "is given NumPy arrays", "--arrays ''"),
    ],
)
def test_the_other_form_of_a_list_is_suggested(solution, arrays, words, option, learner):
    def total(xs):
        return sum(xs)

    options = {"arrays": arrays, "learner": learner, "unconfined": True, "shrink": 0}
    [outcome] = exactref.audit(solution, PEAKS, exercise=total, **options).solutions
    [remark] = outcome.remarks
    assert words in remark and (option in remark) != learner


@pytest.mark.parametrize("words", [["cases.json"], ["--case", "cases.json"]])
def test_a_case_file_in_the_wrong_place_is_named(folder, cli, words):
    (folder / "ref.py").write_text("def f(xs): return sum(xs)")
    (folder / "cases.json").write_text(json.dumps(PEAKS))
    run = cli("audit", "ref.py", *words, "--exercise", "ref.py:f")
    assert run.exit_code == 2 and "--cases cases.json" in run.stderr
