"""The race as an own exercise, on the hard cases. `benchmarks.own` gives all their verdicts."""

import json
from pathlib import Path

import pytest

from exactref import verdicts
from exactref.records import FAIR, Case, Settings
from exactref.reference.loading import load_exercise

HERE = Path(__file__).parent
CASES = json.loads((HERE.parent / "data/race_to_settle.json").read_text())["cases"]
FRAGILE = [case for case in CASES if case["truth"] == "fragile"]
RACE = load_exercise(f"{HERE / 'plain_race.py'}:race_to_settle")
# Only a two-step recurrence or a step matrix fails these, and the plain race is neither.
FRAGILE_BY_OTHER_FORMULAS = ("false_binary_tie-23", "origin-98")


@pytest.mark.slow
@pytest.mark.parametrize("case", FRAGILE, ids=lambda case: case["id"])
def test_no_fragile_race_is_called_fair(case):
    [result] = verdicts.assess(RACE, [Case("", case["args"])], Settings(witnesses=False))
    assert result.expected == case["expected"]
    if result.verdict in FAIR:
        assert RACE.reference(**case["args"]) == case["expected"]
        assert case["id"] in FRAGILE_BY_OTHER_FORMULAS


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("decimal_tie-8", "fragile"),
        ("binary_tie-14", "safe"),
        ("eigenvector_unstable-50", "fragile"),
    ],
)
def test_verdicts(name, verdict):
    args = next(case["args"] for case in CASES if case["id"] == name)
    assert verdicts.assess(RACE, [Case(name, args)], Settings())[0].verdict == verdict


def test_an_ordinary_race_is_proved_over_all_its_steps():
    args = {"M": [[3, 1.2], [1.2, 0.8]], "start": [-4.2, 1.6], "lr": 0.037, "beta": 0.85}
    [result] = verdicts.assess(RACE, [Case("", args | {"tol": 1e-6})], Settings())
    assert (result.expected, result.verdict, result.model) == ([365, 107], "safe", "formula")
