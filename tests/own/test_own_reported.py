"""Ordinary functions that once got a wrong answer, a refusal or silence, with the right values."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import exactref
from exactref.cli import main

DATA = Path(__file__).parents[1] / "data" / "reported"


def small(name, *cases, **options):
    return exactref.check(f"{DATA / 'small.py'}:{name}", cases, **options)


def folder(name, function):
    checked = exactref.check_file(
        DATA / name / "cases.json", f"{DATA / name / 'ref.py'}:{function}"
    )
    return {result.id: result for result in checked.results}


@pytest.mark.parametrize(
    ("name", "args", "expected", "verdict"),
    [
        ("train_size", {"xs": list(range(90))}, 63, "fragile"),
        ("ticks", {"end": 1}, 10, "fragile"),
        (
            "accuracy",
            {"truth": np.array([1, 0, 1, 1]), "guess": np.array([1, 0, 0, 1])},
            0.75,
            "safe",
        ),
        ("scaled", {"w": [1.0], "lr": 0.1}, [0.9], "safe"),
        ("taylor", {"x": 10.0, "n": 30}, None, "unchecked"),
        ("norm", {"xs": [3.0, 4.0], "kind": "1"}, 7.0, "safe"),
        ("warmup", {"lr": 0.1, "t": 1, "steps": 3}, 0.075, "safe"),
        ("total", {"xs": [1e6, -1e6, 0.1]}, 0.1, "fragile"),
        ("above_mean", {"xs": [0.0, -6.0, 9.0, -5.0, 2.0]}, 2, "fragile"),
    ],
)
def test_small_functions(name, args, expected, verdict):
    [result] = small(name, args)
    assert (repr(result.expected), result.verdict) == (repr(expected), verdict)


def test_arrays_are_decided_once_for_all_cases():
    cases = [{"w": [1.0], "dw": [0.5], "decay": decay} for decay in (0.0, 0.1)]
    assert [result.expected for result in small("step", *cases)] == [[1.5], [1.4]]
    with pytest.raises(exactref.InputError, match="--arrays w,dw"):
        small("step", cases[0])
    assert small("step", cases[0], arrays=[])[0].expected == [1.0, 0.5]


def test_causes_are_named():
    [total] = small("total", {"xs": [1e6, -1e6, 0.1]})
    assert (total.fragility.witness, total.fragility.cause) == ("sums reversed", "cancellation")
    [mean] = small("above_mean", {"xs": [0.0, -6.0, 9.0, -5.0, 2.0]})
    assert (mean.margin, mean.fragility.cause) == (0, "tie")
    assert "overflows int64" in small("taylor", {"x": 10.0, "n": 30})[0].reason
    assert folder("log-sum-exp", "logsumexp")["big"].fragility.cause == "overflow"


def test_answers():
    assert folder("chart-lines", "segments")["almost-straight"].expected == 2
    penny = folder("till-change", "change")["penny"]
    assert (penny.expected, penny.verdict) == (
        {"status": "ok", "change": {"penny": 0.01}},
        "fragile",
    )
    assert folder("path-length", "route")["diagonal"][1:3] == (math.sqrt(32), "safe")
    assert folder("onepass-variance", "variance")["offset"][1:3] == (2 / 3, "safe")
    assert (
        repr(folder("rolling-std", "rolling_std")["calm"].expected) == "[nan, nan, 0.1, 0.1, 0.1]"
    )


def test_remarks_on_tolerances_and_claims():
    for result in folder("impossible-atol", "best_average").values():
        assert (result.verdict, result.fragility.cause) == ("fragile", "tolerance")
        assert "impossible" in result.remarks[0]
        assert 1.2e-7 < result.needed.allowed(result.expected) < result.fragility.fix["atol"] < 1e-6
    assert "95% of its tolerance" in folder("judge-error", "area")["few-digits"].remarks[0]
    squares = folder("even-squares", "even_squares")
    assert not squares["small"].remarks
    assert "1333335333334000000, which no double" in squares["big"].remarks[0]
    [loose] = small("total", {"args": {"xs": [0.1, 0.2]}, "atol": 0.01})
    assert "far too loose" in loose.remarks[0]


def test_a_case_that_cannot_be_run_spoils_no_other(tmp_path):
    file = tmp_path / "cases.json"
    file.write_text(json.dumps([{"x": 10.0, "n": 30}, {"x": 1.0, "n": 3}]))
    words = ["check", str(file), "--exercise", f"{DATA / 'small.py'}:taylor", "--format", "json"]
    ran = CliRunner().invoke(main, words)
    cases = json.loads(ran.stdout)["cases"]
    assert ran.exit_code == 2
    assert [(c["verdict"], c["expected"]) for c in cases] == [("unchecked", None), ("safe", 2.5)]
