"""Audits of the reported inputs in tests/data/reported."""

import json
import shlex
from pathlib import Path

import pytest

from exactref import audit

REPORTED = Path(__file__).parents[1] / "data" / "reported"


def audited(folder, function, solution="sol.py", **options):
    folder = REPORTED / folder
    exercise = f"{folder / 'ref.py'}:{function}"
    result = audit(folder / solution, folder / "cases.json", exercise=exercise, **options)
    return result.solutions[0]


@pytest.mark.parametrize(
    ("folder", "function", "solution", "verdict", "diagnosis", "words"),
    [
        ("chart-lines", "segments", "sol.py", "pass", None, ""),
        ("till-change", "change", "ref.py", "rounding", None, ""),
        ("path-length", "route", "ref.py", "pass", None, ""),
        ("rolling-std", "rolling_std", "sol.py", "wrong", "unstable", "case spike is right"),
        ("onepass-variance", "variance", "sol.py", "wrong", "unstable", "cancel at line 3"),
        ("onepass-variance", "variance", "sol_ddof.py", "wrong", "formula", "Wrong formula"),
        ("impossible-atol", "best_average", "sol.py", "rounding", None, ""),
        ("judge-error", "area", "sol.py", "pass", None, ""),
        ("even-squares", "even_squares", "ref.py", "pass", None, ""),
        ("log-sum-exp", "logsumexp", "ref.py", "wrong", "unstable", "overflows at line 5"),
    ],
)
def test_a_reported_solution(folder, function, solution, verdict, diagnosis, words):
    outcome = audited(folder, function, solution, shrink=0)
    assert (outcome.verdict, outcome.diagnosis) == (verdict, diagnosis)
    assert words in " ".join(outcome.remarks) and "float32" not in " ".join(outcome.remarks)


def test_shrinking_and_replay_keep_the_files_tolerance(cli):
    outcome = audited("well-constants", "wavelength")
    assert outcome.example.id.endswith("shrunk")
    words = shlex.split(outcome.replay)
    case = json.loads(words[-1])
    assert (case["rtol"], case["atol"]) == (1e-5, 1e-8)
    assert cli(*words[1:], "--shrink", 0).exit_code == 1


@pytest.mark.slow
def test_a_divergence_guard_is_not_called_clipping():
    [outcome] = audit(REPORTED / "divergence-guard" / "sol.py", learner=True).solutions
    assert (outcome.verdict, outcome.diagnosis) == ("wrong", "formula")
    assert outcome.mistake is None or outcome.mistake.startswith("gives up at")


def test_text_that_spells_a_number_reaches_a_solution_as_text():
    small = REPORTED / "small.py"
    assert (
        audit(small, [{"xs": [3.0, 4.0], "kind": "1"}], exercise=f"{small}:norm").verdict == "pass"
    )


@pytest.mark.parametrize(
    ("got", "claim", "verdict"),
    [
        (63, 62, "pass"),
        (62, 62, "pass"),
        (62, 63, "rounding"),
        (64, 63, "undecided"),
        (70, 63, "wrong"),
        (70, 70, "wrong"),
    ],
)
def test_on_a_fragile_case_only_a_near_count_is_excused(got, claim, verdict):
    def train_size(n):
        return int(n * 0.7)

    cases = [{"args": {"n": 90}, "expected": claim}, {"args": {"n": 5}}]
    solution = lambda n: got if n == 90 else 3  # noqa: E731
    assert audit(solution, cases, exercise=train_size, shrink=0).verdict == verdict


@pytest.mark.parametrize(("got", "verdict"), [(1000.69, "wrong"), (float("nan"), "wrong")])
def test_where_nothing_is_proved_a_large_error_is_still_wrong(got, verdict):
    folder = REPORTED / "log-sum-exp"
    result = audit(lambda x: got, [{"x": [1000.0, 1000.0]}], exercise=f"{folder}/ref.py:logsumexp")
    assert result.verdict == verdict
