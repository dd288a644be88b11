import json
from decimal import Decimal
from fractions import Fraction
from random import Random

import pytest
import sympy
from click.testing import CliRunner

from exactref import explain
from exactref.cli import main
from exactref.reports.explanation_tables import explanation_tables
from exactref.reports.explanations import render_explanation

TIE = {"M": [[1, 0], [0, 1]], "start": [3, -1], "lr": 0.45, "beta": 0.8, "tol": 0.001}
WOKEN = {"M": [[5, 2], [2, 2]], "start": [-1, 2], "lr": 0.5, "beta": 0.5, "tol": 0.001}


def invoke(*words):
    return CliRunner().invoke(main, ["explain", *map(str, words)], catch_exceptions=False)


def inline(args):
    return [f"{name}={value}" for name, value in args.items()]


def by_hand(args, beta, steps):
    numbers = [*args["M"][0], args["M"][1][1], *args["start"], args["lr"], beta]
    p, q, r, x, y, lr, beta = (Fraction(str(number)) for number in numbers)
    vx = vy = 0
    for _ in range(steps + 1):
        yield p * x * x + 2 * q * x * y + r * y * y
        vx, vy = beta * vx - 2 * lr * (p * x + q * y), beta * vy - 2 * lr * (q * x + r * y)
        x, y = x + vx, y + vy


@pytest.fixture
def case_file(tmp_path):
    path = tmp_path / "cases.json"
    cases = [
        {"id": "tie", "args": TIE, "expected": [9, 40], "purpose": "<b>\x1b[2J\n::error::"},
        {"id": "lr=0.5", "args": WOKEN},
        {"id": "broken", "args": {**TIE, "beta": 1}},
    ]
    path.write_text(json.dumps({"exercise": "race_to_settle", "cases": cases}))
    return path


@pytest.mark.parametrize("seed", range(4))
def test_the_losses_are_those_of_a_fraction_loop(seed):
    rng = Random(seed)
    p, r, q, x, y = (rng.randint(*ends) / 10 for ends in [(20, 40)] * 2 + [(1, 9)] * 3)
    args = {"M": [[p, q], [q, r]], "start": [x, y], "lr": 0.07, "beta": 0.6, "tol": 1e-9}
    for run, beta in zip(explain("race_to_settle", args).losses, [0, 0.6], strict=True):
        exact = list(by_hand(args, beta, run.losses[-1].step))
        sides = {loss.step: loss.side for loss in run.losses}
        assert (sides[run.settles_at - 1], sides[run.settles_at]) == ("above", "below")
        for loss in run.losses:
            assert abs(Fraction(loss.exact) / exact[loss.step] - 1) < 1e-19
            assert loss.low <= Decimal(loss.float_loss) <= loss.high < loss.low * Decimal("1.001")


@pytest.mark.parametrize(
    ("tol", "side"),
    [("0.001", "equal"), (f"0.001{'0' * 300}1", "below"), (f"0.000{'9' * 300}", "above")],
)
def test_the_side_of_tol_rests_on_every_digit(tol, side):
    plain, _ = explain("race_to_settle", {**TIE, "tol": tol}).losses
    (loss,) = (loss for loss in plain.losses if loss.step == 2)
    assert (loss.exact, loss.side, loss.float_below) == (Decimal("0.001"), side, True)


def test_the_step_at_which_floats_stray_is_shown():
    _, momentum = explain("race_to_settle", WOKEN).losses
    strays = [loss for loss in momentum.losses if loss.side == "below" and not loss.float_below]
    assert 100 < strays[0].step < 200 and strays[-1].step == 1000


def test_a_loss_far_beyond_the_float_range_keeps_its_digits():
    args = {"curvature": [2], "w0": [3], "lr": 5.5, "beta": 0, "steps": 10**9}  # w <- -10*w
    why = explain("momentum_descent", args)
    assert why.losses[0].losses[-1].exact == Decimal("9e2000000000")
    assert "1,000,000,000  9e+2000000000  too long to run" in render_explanation(why)


def test_the_terminal_shows_the_tie_and_the_analysis():
    result = invoke("race_to_settle", *inline(TIE))
    text = " ".join(result.stdout.split())
    assert result.exit_code == 0
    assert "2 0.001 = tol 0.000999999999999998 < tol (!)" in text
    assert "momentum 1 underdamped 0.894427191 2*sqrt(5)/5" in text
    assert "momentum unstable above lr 1.8 9/5" in text


def test_json_has_the_result_the_losses_and_the_modes():
    data = json.loads(invoke("race_to_settle", *inline(WOKEN), "--format", "json").stdout)
    assert (data["expected"], data["verdict"], data["args"]) == ([1, 11], "fragile", WOKEN)
    assert [run["settles_at"] for run in data["runs"]] == [1, 11]
    assert data["analysis"]["modes"][1]["eigenvalue"] == {"value": 6, "exact": "6"}


def test_a_case_is_found_by_its_id_whatever_else_the_file_holds(case_file):
    text = invoke(case_file, "--id", "tie").stdout
    assert text == invoke(case_file, "tie").stdout
    assert "claimed: [9, 40], which is wrong" in text
    assert "\n8 " in text  # The step on which the claim rests.
    assert "\x1b" not in text and "\n::" not in text
    assert "exact answer: [1, 11]" in invoke(case_file, "lr=0.5").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["FILE"], "holds 3 cases. Give an id"),
        (["FILE", "tei"], "no case has the id 'tei'. Did you mean 'tie'?"),
        (["FILE", "broken"], "needs 0 <= beta < 1"),
        (["FILE", "tie", "--id", "tie"], "one id"),
        (["FILE", "tie", "-o", "FILE"], "is the input itself"),
        (["missing.json", "tie"], "missing.json: cannot read"),
        (["race_to_setle", "lr=1"], "there is no exercise 'race_to_setle'"),
        (["race_to_settle", "lr=1"], "M is missing"),
    ],
)
def test_bad_input_gets_one_line(case_file, words, message):
    before = case_file.read_text()
    result = invoke(*(case_file if word == "FILE" else word for word in words))
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
    assert case_file.read_text() == before


def test_an_output_named_html_gets_the_page(case_file, tmp_path):
    invoke(case_file, "tie", "-o", tmp_path / "why.html")
    page = (tmp_path / "why.html").read_text()
    assert page.startswith("<!doctype html>") and "&lt;b&gt;\\x1b[2J" in page


def test_an_own_exercise_shows_its_closest_comparison(tmp_path):
    path = tmp_path / "own.py"
    path.write_text("def over(a, b, limit):\n    return [a + b > limit, a / 3]\n")
    text = invoke(f"{path}:over", "a=0.1", "b=0.2", "limit=0.3").stdout
    assert "exact answer: [false, 0.03333333333333333]" in text.lower()
    assert "verdict: fragile" in text
    assert "0.3 with 0.3" in text and "a + b > limit" in text
    assert "Float results" in text


def test_the_float_column_is_the_witness():
    why = explain("race_to_settle", {**TIE, "M": [[2, 1], [1, 2]], "start": [1, -1], "lr": 0.4})
    for run, count in zip(why.losses, why.result.fragility.answer, strict=True):
        assert run.losses[-1].float_below == (count is not None)
    assert "the float64 witness" in render_explanation(why)


@pytest.mark.parametrize("reading", ["written", "stored"])
@pytest.mark.parametrize("length", [3, 2100])
def test_a_descent_ends_as_a_fraction_loop_does(length, reading):
    rng = Random(length)
    curvature, w0 = ([rng.randint(-9, 200) / 10 for _ in range(length)] for _ in range(2))
    args = {"curvature": curvature, "w0": w0, "lr": 0.05, "beta": 0.7, "steps": 4}
    why = explain("momentum_descent", args, reading=reading, precision="float32")
    read = Fraction if reading == "stored" else lambda number: Fraction(str(number))
    for ending, beta in zip(why.insight.data["endings"], [0, read(0.7)], strict=True):
        loss = 0
        for index, (c, w) in enumerate(zip(map(read, curvature), map(read, w0), strict=True)):
            v = 0
            for _ in range(4):
                v = beta * v + c * w
                w -= read(0.05) * v
            loss += c * w * w / 2
            assert ending.weights.get(f"w[{index}]", float(w)) == float(w)
        assert len(ending.weights) == 2 and abs(Fraction(ending.loss) / loss - 1) < 1e-19
    last = why.losses[0].losses[-1]
    assert last.low < last.float_loss < last.high < last.low * Decimal("1.01")


def test_arrays_says_which_arguments_are_arrays(tmp_path):
    path = tmp_path / "own.py"
    path.write_text("def twice(x):\n    return x * 2\n")
    assert "exact answer: [2, 4]" in invoke(f"{path}:twice", "x=[1,2]", "--arrays", "x").stdout
    assert "exact answer: [1, 2, 1, 2]" in invoke(f"{path}:twice", "x=[1,2]", "--arrays=").stdout


def test_the_whole_file_decides_which_arguments_are_arrays(tmp_path):
    path, cases = tmp_path / "own.py", tmp_path / "cases.json"
    path.write_text("def scaled(x, k):\n    return x * k\n")
    cases.write_text(json.dumps([{"id": str(k), "args": {"x": [1, 2], "k": k}} for k in (2, 0.5)]))
    assert "exact answer: [2, 4]" in invoke(cases, "2", "--exercise", f"{path}:scaled").stdout


def test_a_case_that_cannot_be_run_exactly_is_an_error(tmp_path):
    path = tmp_path / "own.py"
    path.write_text("import time\n\ndef late(x):\n    return x + time.time()\n")
    result = invoke(f"{path}:late", "x=0.5")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "own.py:4" in result.stderr


def test_of_a_long_answer_the_entries_furthest_outside_their_tolerance_are_shown():
    args = {"curvature": [1] * 40, "w0": list(range(1, 41)), "lr": 0.5, "beta": 0, "steps": 1}
    why = explain("momentum_descent", args)
    got = [w * (1 + 1e-12 * n) for n, w in enumerate(why.result.expected)]
    got[:2] = float("nan"), None
    floats = {"drifting": got, "right": why.result.expected, "too short": [0.5]}
    table, *_ = explanation_tables(why._replace(result=why.result._replace(floats=floats)))
    assert table.title == "Float results: the worst 12 of 40"
    assert [int(row[0]) for row in table.rows] == [0, 1, *range(30, 40)]
    assert {row[-1] for row in table.rows} == {"drifting"}


def test_a_critically_damped_weight_has_its_loss_and_a_narrow_band():
    args = {"curvature": [2.5, 1], "w0": [1, 0], "lr": 0.1, "beta": 0.25, "steps": 9}
    last = explain("momentum_descent", args).losses[0].losses[-1]
    weight = Fraction(11, 2) / 2**9  # A double root at 1/2 gives (1 + t/2) / 2**t.
    assert Fraction(last.exact) == Fraction(5, 4) * weight**2
    assert last.low < last.float_loss < last.high < last.low * Decimal("1.000001")


def test_a_float_result_is_named_by_its_keys_and_indices():
    def parts(x):
        return {"thirds": [x / 3, 2 * x / 3], "n": 2, "half": x / 2}

    *_, table = explanation_tables(explain(parts, {"x": 1.5}))
    named = [("half", "0.75"), ("thirds, 0", "0.5"), ("thirds, 1", "1.0")]
    assert [tuple(row[:2]) for row in table.rows] == named


@pytest.mark.parametrize("kind", [range, lambda *ends: sympy.Matrix(range(*ends))])
def test_every_kind_of_list_is_spelled_for_the_page(kind):
    args = {"curvature": kind(1, 3), "w0": [1, 1], "lr": 0.1, "beta": 0.5, "steps": 3}
    assert '["curvature", "[1,2]"]' in render_explanation(explain("momentum_descent", args), "html")
