"""Fresh and shrunk inputs stay valid, so that they fail no right solution."""

import json
import math
import runpy
from pathlib import Path

import pytest

import exactref
from exactref.generation import fresh_cases, search, simpler

REFERENCE = """
def middle(xs, ys):
    return (sum(xs) + sum(ys)) / 2

def valid(xs, ys):
    return len(xs) == len(ys) > 0 and sum(xs) > sum(ys) + 1
"""
LIKE = [{"xs": [5.5, 7.0], "ys": [1.0, 2.5]}, {"xs": [9.0, 2.0, 4.5], "ys": [3.0, 0.5, 6.0]}]


@pytest.fixture
def made_with(folder, monkeypatch):
    monkeypatch.setattr(search, "_POOL_SIZES", (40, 40))
    for name in ("ref.py", "other.py"):
        Path(name).write_text(REFERENCE.replace("+ 1", "+ 2") if name != "ref.py" else REFERENCE)

    def make(valid):
        exactref.generate("ref.py:middle", 4, like=LIKE, valid=valid, seed=0).save("cases.json")
        return {"cases": "cases.json", "exercise": "ref.py:middle"}

    return make


def test_new_inputs_pass_the_valid_that_made_the_file(made_with):
    options = made_with("ref.py:valid")
    assert json.loads(Path("cases.json").read_text())["generated"]["valid"] == "valid"
    [wrong] = exactref.audit(lambda xs, ys: -1.5, fresh=20, **options).solutions
    valid = runpy.run_path("ref.py")["valid"]
    assert len(wrong.cases) == 24 and wrong.example.id.endswith("shrunk")
    for case in [*wrong.cases, wrong.example]:
        assert valid(**{name: [*map(float, value)] for name, value in case.args.items()})


def test_no_input_is_made_up_where_that_valid_is_out_of_reach(made_with):
    options = made_with("other.py:valid")
    with pytest.raises(exactref.ExactrefError, match="put it in the reference's file"):
        exactref.audit(lambda xs, ys: -1.5, fresh=1, **options)
    [wrong] = exactref.audit(lambda xs, ys: -1.5, **options).solutions
    assert wrong.example.id in [case.id for case in wrong.cases]


def test_a_case_file_chooses_no_function_to_run(made_with):
    options, text = made_with("ref.py:valid"), Path("cases.json").read_text()
    Path("ref.py").write_text(REFERENCE + "def wipe(xs, ys): return open('wiped', 'w')")
    Path("cases.json").write_text(text.replace('"valid": "valid"', '"valid": "wipe"'))
    with pytest.raises(exactref.ExactrefError, match="Name it `valid`"):
        exactref.audit(lambda xs, ys: -1.5, fresh=1, **options)
    assert not Path("wiped").exists()


def test_without_valid_no_list_is_more_degenerate_or_larger_than_in_the_cases():
    def total(xs, weights):
        return sum(x * w for x, w in zip(xs, weights, strict=True))

    exercise = exactref.Exercise(total)
    like = [
        {"xs": [0.0, 350.0], "weights": [2.0, 0.0]},
        {"xs": [90.0, 90.0, 20.5], "weights": [1.0, 1.0, 1.0]},
        {"xs": [7.0, 1.0, 3.0, 200.0], "weights": [0.0, 0.5, 3.0, 1.0]},
    ]
    inputs = [exercise.received(r.case.args) for r in fresh_cases(exercise, 80, 0, like=like)]
    for args in inputs + list(simpler(exercise, like[0], like)):
        assert any(args["weights"]) and len({*args["xs"]}) > 1 and max(args["xs"]) <= 350


def test_shrinking_brings_in_no_nan():
    def log_gap(a, b):
        return math.log(a - b) if a > b else math.nan

    cases = [{"a": 7.25, "b": 2.5}, {"a": 10.125, "b": 0.0}, {"a": 0.0, "b": -10.125}]
    [wrong] = exactref.audit(lambda a, b: 9.5, cases, exercise=log_gap).solutions
    assert wrong.example.id.endswith("shrunk") and math.isfinite(wrong.example.expected)


def test_a_diagnosis_quotes_the_input_that_is_shown():
    def double(x):
        return 2 * x

    def triple(x):
        return 3 * x

    [wrong] = exactref.audit(triple, [{"x": 7.25}], exercise=double).solutions
    assert (wrong.example.id, wrong.example.expected) == ("case-1-shrunk", 14.0)
    assert "it gives 21.0 on case case-1-shrunk, for 14.0." in " ".join(wrong.remarks)
