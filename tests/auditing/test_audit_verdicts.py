import json
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import exactref
from exactref import InputError, audit, verdicts
from exactref.auditing import solution_answers
from exactref.auditing.jobs import Runner
from exactref.auditing.judging import Judge
from exactref.auditing.processes import Limits
from exactref.auditing.protocol import Reply
from exactref.lookup import BUILT_IN
from exactref.records import Case, CaseResult, Settings

SOLUTIONS = Path(__file__).parents[1] / "solutions"
RACE = BUILT_IN["race_to_settle"]


@pytest.fixture(scope="module")
def known():
    solutions = audit(SOLUTIONS, fresh=4, shrink=99).solutions
    return {(Path(s.path).stem, s.exercise): s for s in solutions}


@pytest.mark.slow
def test_every_kept_solution_gets_the_verdict_in_its_name(known):
    files = {path.stem for path in SOLUTIONS.glob("*.py")} - {"loops"}
    assert {name for name, _ in known} == files
    assert len(known) == len(files) + 1  # One file has both functions.
    for (name, _), solution in known.items():
        assert (name, solution.verdict) == (name, name.partition("_")[0])


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("wrong_first_dip", "Known mistake"),
        ("wrong_keeps_state", "keeps state"),
        ("wrong_float32", "holds numbers in float32"),
        ("wrong_float32", "Known mistake, float32"),
        ("wrong_float32", "allowed"),
        ("wrong_rounded", "rounded to 4 decimals"),
        ("wrong_list", "must return a float array"),
        ("wrong_column", "wrong shape"),
        ("wrong_true_for_one", "wrong type"),
        ("wrong_object_dtype", "array of object"),
        ("error_needs_arrays", "only when given lists"),
        ("error_misspelt", "defines no function"),
    ],
)
def test_a_failure_says_why(known, name, words):
    [solution] = [solution for key, solution in known.items() if key[0] == name]
    example = solution.example
    assert words in "\n".join([example.message, *example.details, *solution.remarks])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["wrong_first_dip", "wrong_keeps_state", "wrong_float32"])
def test_the_replay_command_fails_again(known, cli, name):
    [solution] = [solution for key, solution in known.items() if key[0] == name]
    assert cli(*shlex.split(solution.replay)[1:], "--shrink", 0).exit_code == 1


def test_a_shrunk_input_is_shorter_and_safe_and_its_answer_exact(race_cases):
    case = race_cases["ordinary"]
    [solution] = audit(SOLUTIONS / "wrong_first_dip.py", [case]).solutions
    example = solution.example
    digits = [len(json.dumps(args).replace(".0", "")) for args in (example.args, case["args"])]
    assert digits[0] < digits[1]
    assert exactref.check(RACE, [example.args])[0].verdict == "safe"
    assert example.got != example.expected == verdicts.exact_answer(RACE, example.args)
    assert "tol" in example.details[-1]


def test_a_named_variant_makes_it_rounding(write_race, race_cases, cli, folder):
    (folder / "cases.json").write_text(json.dumps(list(race_cases.values())))
    words = ["audit", write_race("s.py"), "--cases", "cases.json", "--format", "json"]
    run = cli(*words)
    [solution] = json.loads(run.stdout)["solutions"]
    assert [case["verdict"] for case in solution["cases"]] == ["pass", "pass", "rounding"]
    assert (solution["verdict"], run.exit_code) == ("rounding", 0)
    assert cli(*words, "--strict").exit_code == 1


def test_rounding_is_not_believed_until_safe_cases_have_passed(write_race, race_cases):
    paths = [write_race("honest.py"), write_race("constant.py", "return [2, 40]")]
    result = audit(paths, [race_cases["decimal tie"]], shrink=0)
    assert [solution.verdict for solution in result.solutions] == ["rounding", "wrong"]


@pytest.mark.parametrize(
    ("got", "verdict"),
    [
        ([5, 20], "pass"),
        ([4, 20], "rounding"),
        ([4, None], "rounding"),  # Each count matches another variant.
        ([6, 20], "undecided"),
        ([4, 21], "undecided"),
        ([7, 20], "wrong"),
        ([4, 19], "wrong"),
        ([None, 20], "wrong"),
        ([4.0, 20], "wrong"),
    ],
)
def test_each_count_is_judged_on_its_own(got, verdict):
    variants = {"one": [4, 20], "other": [5, None]}
    race = replace(RACE, hooks=RACE.hooks._replace(float_answers=lambda *_: variants))
    result = CaseResult(Case("c", {}), [5, 20], "fragile", proved=[(4, 6), (20, None)])
    assert Judge(race, Settings()).judge(result, None, Reply(got)).verdict == verdict


@pytest.mark.parametrize("got", [2**1024 - 1, -(2**1024), 10**400], ids=["under", "at", "over"])
def test_an_int_too_large_for_a_float_is_a_wrong_weight(got):
    args = {"curvature": [1.0], "w0": [1.0], "lr": 0.1, "beta": 0.9, "steps": 2}
    [solution] = audit(lambda **_: [got], [args], exercise="momentum_descent", shrink=0).solutions
    assert solution.verdict == "wrong"
    assert "error inf" in solution.cases[0].details[-1]


def test_a_wrong_claim_fails_no_right_solution(write_race, race_cases):
    result = audit(write_race("s.py"), [{**race_cases["ordinary"], "expected": [1, 1]}])
    assert result.ok
    assert "[365, 107]" in result.warnings[0]


@pytest.mark.parametrize(
    ("weights", "fields", "verdict"),
    [
        (np.array([0.7200001]), {}, "wrong"),
        (np.array([0.7200001]), {"rtol": 1e-6}, "pass"),
        (np.array([0.72004]), {"round": 4}, "pass"),
        (np.array([0.72006]), {"round": 4}, "wrong"),
        (np.array([np.nan]), {}, "wrong"),
        (np.array([0.72], "float32"), {"rtol": 1e-3}, "wrong"),
        (np.float64(0.72), {}, "wrong"),
    ],
)
def test_weights_are_held_to_the_tolerance_of_their_case(weights, fields, verdict):
    args = {"curvature": [1.0], "w0": [1.0], "lr": 0.1, "beta": 0.9, "steps": 2}
    result = audit(
        lambda **_: weights, [{"args": args, **fields}], exercise="momentum_descent", shrink=0
    )
    assert result.verdict == verdict


def test_arguments_arrive_as_the_file_spells_them(write_race, race_cases):
    body = "assert list(map(type, (M[0][0], M[0][1], lr))) == [int, float, float]"
    assert audit(write_race("s.py", body), [race_cases["ordinary"]]).ok


def test_an_exercise_of_ones_own():
    def halvings(x, tol):
        return next(t for t in range(99) if x / 2**t < tol)

    cases = [{"x": 8.0, "tol": 1.0}, {"x": 5.0, "tol": 0.1}]
    late = lambda x, tol: halvings(x, tol) + 1  # noqa: E731
    result = audit([halvings, late], cases, exercise=halvings)
    assert [solution.verdict for solution in result.solutions] == ["pass", "wrong"]


def test_solution_answers(write_race, safe_cases):
    inputs = [case["args"] for case in safe_cases]
    with Runner(Limits()) as runner:
        first, second = solution_answers(runner, write_race("s.py", "1 / beta"), RACE, inputs)
        with pytest.raises(InputError, match="does not load"):
            solution_answers(runner, write_race("t.py", "("), RACE, inputs)
    assert first == [365, 107]
    assert "ZeroDivisionError" in str(second)


def test_the_replay_of_a_failure_that_was_not_shrunk_keeps_its_case(write_race, safe_cases):
    [solution] = audit(write_race("s.py", "return [0, 0]"), safe_cases, shrink=0).solutions
    assert json.loads(shlex.split(solution.replay)[-1])["args"] == solution.example.args
