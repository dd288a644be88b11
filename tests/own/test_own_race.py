"""The race as an own exercise, on the hard cases. `benchmarks.own` gives all their verdicts."""

import json
from pathlib import Path

import pytest

from exactref import verdicts
from exactref.records import Case, Settings
from exactref.reference.loading import load_exercise

HERE = Path(__file__).parent
CASES = json.loads((HERE.parent / "data/race_to_settle.json").read_text())["cases"]
RACE = load_exercise(f"{HERE / 'plain_race.py'}:race_to_settle")


def test_every_answer_is_the_built_ins():
    answers = {case["id"]: verdicts.exact_answer(RACE, case["args"]) for case in CASES}
    assert answers == {case["id"]: case["expected"] for case in CASES}


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("decimal_tie-8", "fragile"),
        ("binary_tie-14", "likely-safe"),
        ("eigenvector_unstable-50", "fragile"),
        ("overflow-101", "likely-safe"),
        ("overflow-107", "unproven"),
        ("ill_conditioned-128", "fragile"),
        ("high_beta-146", "unproven"),
    ],
)
def test_verdicts(name, verdict):
    args = next(case["args"] for case in CASES if case["id"] == name)
    assert verdicts.assess(RACE, [Case(name, args)], Settings())[0].verdict == verdict
