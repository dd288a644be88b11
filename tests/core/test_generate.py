import json
import random
import runpy
import subprocess
import sys
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
from oracles import DECIMAL_TIE, ORDINARY, descent_weight, float_race

import exactref
from benchmarks.catching import books, failing, write_solutions
from benchmarks.plain_inputs import is_plain, largest_loss
from exactref import InputError
from exactref.answers import agrees
from exactref.generation import EXTREME_TAGS
from exactref.generation.float_calls import float_answer

NAMES = ["race_to_settle", "momentum_descent"]
ROOT = Path(__file__).parents[2]
generate = cache(partial(exactref.generate, seed=0))


def float_descent(curvature, w0, lr, beta, steps):
    w, v = np.array(w0, float), 0
    for _ in range(steps):
        v = beta * v + np.array(curvature) * w
        w = w - lr * v
    return w


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("tags", [(), pytest.param(("all",), marks=pytest.mark.slow)])
def test_the_golden_files_are_what_generate_writes(name, tags):
    packaged = exactref.find_exercise(name).hooks.golden_file
    path = packaged if tags else ROOT / "cases" / f"{name}.json"
    suite = generate(name, with_tags=tags) if tags else generate(name)
    assert suite.text().encode() == path.read_bytes()
    assert (suite.caught.any(0) == suite.catchable).all() and not suite.unshown
    assert not (tags and suite.survivors)
    checked = exactref.check_file(path)
    assert all(r.verdict == "safe" and r.claimed == r.expected for r in checked.results)
    assert all(case.notes["purpose"] and case.notes["catches"] for case in suite.cases)


def misses(path, name, cases):
    """Tell whether a solution returns a wrong value. The audit judges one that raises."""
    function, exercise = runpy.run_path(str(path))[name], exactref.find_exercise(name)
    answers = ((case, float_answer(exercise, function, case.args, 1)) for case in cases)
    return any(
        not isinstance(got, Exception) and not agrees(case.claimed, got, case.tolerance)
        for case, got in answers
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("tags", "least"), [((), 0.9), (("all",), 0.96)])
def test_eleven_cases_catch_wrong_solutions_and_pass_right_ones(name, tags, least, tmp_path):
    write_solutions("development", name, tmp_path)
    cases = list(generate(name, 11, seed=7, with_tags=tags).cases)
    # An audit takes a process for each, so it gets only those that seem to pass.
    plainly_wrong = [path for path in tmp_path.glob("wrong_*.py") if misses(path, name, cases)]
    for path in plainly_wrong:
        path.unlink()
    fails = {path.stem: True for path in plainly_wrong} | failing(tmp_path, name, cases)
    wrong = [failed for solution, failed in fails.items() if solution.startswith("wrong_")]
    assert sum(wrong) >= least * len(wrong) > 60
    assert not [solution for solution in fails if solution.startswith("right_") and fails[solution]]


def plain_drafts(name, seed):
    hooks, rng = exactref.find_exercise(name).hooks, random.Random(seed)
    drafts = hooks.construct(rng) + [hooks.draw(rng) for _ in range(20)]
    return [draft for draft in drafts if not draft.tags & EXTREME_TAGS]


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_every_candidate_without_an_extreme_tag_is_plain(name):
    drafts = [draft for draft in plain_drafts(name, 1) if "long" not in draft.tags]
    assert len(drafts) > 60
    for draft in drafts[::2]:
        assert is_plain(draft.args) and largest_loss(draft.args) < 1e31, draft


@pytest.mark.slow
def test_a_suite_opens_with_two_ordinary_cases():
    for case in generate("race_to_settle", 11, seed=7, with_tags=()).cases[:2]:
        assert case.args["M"][0][1] and 0.5 <= case.args["beta"] <= 0.95
        assert all(1 < count < 1000 for count in case.claimed)
    for case in generate("momentum_descent", 11, seed=7, with_tags=()).cases[:2]:
        assert len(case.args["w0"]) > 1 and 5 <= case.args["steps"] <= 40 and not case.tags


@pytest.mark.parametrize("seed", range(3))
def test_ties_and_near_ties_pass_solutions_that_factor_or_turn_the_bowl(seed):
    drafts = [d for d in plain_drafts("race_to_settle", seed) if d.tags & {"tie", "near-tie"}]
    assert len(drafts) > 30
    for entry in books("development", "race_to_settle")[3]["right"].values():
        exec(entry["source"], module := {})
        for draft in drafts:
            assert module["race_to_settle"](**draft.args) == float_race(**draft.args), draft


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_seeds_differ_and_ints_come_only_with_their_tag(name):
    first, second = generate(name).cases, generate(name, 11, seed=7).cases
    assert len({case.id for case in first} & {case.id for case in second}) <= 1
    for case in [*first, *second]:
        numbers = [np.array(v, object).flat for key, v in case.args.items() if key != "steps"]
        has_ints = any(type(number) is int for each in numbers for number in each)
        assert has_ints == ("integer-input" in case.notes["tags"])


def test_weights_carry_a_tight_tolerance_that_zeros_fail():
    for case in generate("momentum_descent").cases:
        rtol, atol, _ = case.tolerance
        assert rtol <= 1e-8
        assert np.allclose(float_descent(**case.args), case.claimed, rtol, atol)
        assert not case.claimed or not np.allclose(0, case.claimed, rtol, atol)


@pytest.mark.slow
def test_rounded_cases_keep_clear_of_rounding_boundaries():
    for case in generate("momentum_descent", 11, decimals=4).cases:
        assert float_descent(**case.args).round(4).tolist() == case.claimed
        curvature, w0, *numbers = case.args.values()
        if numbers[-1] < 1000:
            for c, w, claimed in zip(curvature, w0, case.claimed, strict=True):
                assert abs(descent_weight(c, w, *numbers) - claimed) < 4.01e-5


@pytest.mark.slow
def test_a_tag_leaves_its_kind_out():
    def squares(M, start, lr, beta, tol):
        (p, q), (_, r), (x, y) = *M, start
        for _ in range(1000):
            x, y = x - 2 * lr * (p * x + q * y), y - 2 * lr * (q * x + r * y)
            assert p * x**2 + r * y**2 < float("inf")

    with_all = generate("race_to_settle", with_tags=("all",))
    assert any("overflow" in case.tags for case in with_all.cases)
    for case in generate("race_to_settle", 30, with_tags="all", without=("overflow",)).cases:
        squares(**case.args)
    with pytest.raises(InputError, match=r"no tag 'overflw'.*overflow"):
        generate("race_to_settle", without=("overflw",))


@pytest.mark.slow
def test_a_large_suite_is_varied_and_a_float_loop_passes_it():
    cases = generate("race_to_settle", 150).cases
    assert len({case.id for case in cases}) == 150
    assert len({str(case.claimed) for case in cases}) > 90
    assert all(float_race(**case.args) == case.claimed for case in cases)


@pytest.mark.slow
def test_float32_cases_pass_a_float32_solution():
    for case in generate("momentum_descent", 11, precision="float32").cases:
        curvature, w0, lr, beta, steps = (np.array(v, np.float32) for v in case.args.values())
        v = np.float32(0)
        for _ in range(int(steps)):
            v = beta * v + curvature * w0
            w0 = w0 - lr * v
        assert np.allclose(w0, case.claimed, *case.tolerance[:2])


def test_16_bit_cases_have_momentum_and_a_long_vector():
    cases = generate("momentum_descent", precision="float16", with_tags=("all",)).cases
    assert any(len(c.args["w0"]) == 100 and c.args["beta"] and c.args["steps"] for c in cases)
    for case in cases:
        curvature, w, lr, beta, steps = (np.array(v, np.float16) for v in case.args.values())
        v = np.float16(0)
        for _ in range(int(steps)):
            v = beta * v + curvature * w
            w = w - lr * v
        assert np.allclose(w.astype(float), case.claimed, *case.tolerance[:2])


@pytest.mark.slow
def test_growing_a_file_keeps_its_cases_and_the_authors_fields(cli):
    mine = {"id": "mine", "args": ORDINARY, "points": 3}
    Path("c.json").write_text(json.dumps({"course": "opt", "cases": [mine]}))
    grow = ["generate", "race_to_settle", "--keep", "c.json", "-o", "c.json", "-n"]
    cli(*grow, 5)
    before = json.loads(Path("c.json").read_text())
    cli(*grow, 8)
    after = json.loads(Path("c.json").read_text())
    assert after["cases"][:5] == before["cases"] and len(after["cases"]) == 8
    assert (after["course"], after["cases"][0]) == ("opt", mine | {"expected": [365, 107]})
    assert cli("generate", "race_to_settle", "--check", "-o", "c.json").exit_code == 0


def test_a_fragile_case_is_not_kept(cli):
    Path("c.json").write_text(text := json.dumps([{"id": "tie", "args": DECIMAL_TIE}]))
    ran = cli("generate", "race_to_settle", "--keep", "c.json", "-o", "c.json")
    assert (ran.exit_code, Path("c.json").read_text()) == (2, text)
    assert "'tie' is fragile" in ran.stderr


@pytest.mark.slow
def test_check_finds_a_stale_file_and_writes_nothing(cli):
    data = json.loads((ROOT / "cases" / "momentum_descent.json").read_text())
    data["cases"][0]["expected"][0] += 1
    Path("c.json").write_text(text := json.dumps(data))
    ran = cli("generate", "momentum_descent", "--check", "-o", "c.json")
    assert (ran.exit_code, Path("c.json").read_text()) == (1, text)
    assert data["cases"][0]["id"] in ran.stdout


def test_an_authors_solutions_steer_the_choice(cli):
    head = "import exactref\ndef momentum_descent(curvature, w0, lr, beta, steps):\n"
    right = "exactref.momentum_descent(curvature, w0, lr, beta, steps)"
    Path("odd.py").write_text(f"{head}    return {right} + (steps == 2)")
    Path("fussy.py").write_text(f"{head}    assert steps < 1000\n    return {right}")
    ran = cli(
        "generate",
        "momentum_descent",
        "--wrong",
        "odd.py",
        "--right",
        "fussy.py",
        "--seed",
        0,
        "--verbose",
    )
    steps = [case["args"]["steps"] for case in json.loads(ran.stdout)["cases"]]
    assert 2 in steps and max(steps) < 1000
    assert "at most 1000 updates" in ran.stderr and "fussy.py: is given as right" in ran.stderr


@pytest.mark.slow
def test_solutions_to_an_array_reference_are_not_called_with_lists(cli):
    step = "def step(w: np.ndarray, lr: float):\n    return w - lr * w\n"
    Path("solution.py").write_text(f"import numpy as np\n{step}")
    Path("ref.py").write_text(
        f"import numpy as np, exactref\n{step}"
        "exercise = exactref.Exercise(step, {'w': [(1, 5), (1, 5)], 'lr': (0.1, 0.5)})"
    )
    own = "--exercise", "ref.py:exercise"
    assert cli("generate", "ref.py:exercise", "-n", 3, "-o", "c.json").exit_code == 0
    assert cli("audit", "solution.py", "--cases", "c.json", *own).exit_code == 0
    assert cli("export", "c.json", "--to", "pytest", "-o", "test_step.py", *own).exit_code == 0
    assert subprocess.run([sys.executable, "-m", "pytest", "-q", "test_step.py"]).returncode == 0


def test_a_grown_file_keeps_its_precision_rounding_and_left_out_tags(cli):
    command = ["generate", "momentum_descent", "-o", "c.json", "-n"]
    cli(*command, 2, "--precision", "float32", "--round", 2, "--without", "zeros")
    cli(*command, 8, "--keep", "c.json")
    grown = json.loads(Path("c.json").read_text())
    assert grown["precision"] == "float32"
    assert [(case["round"], "zeros" in case["tags"]) for case in grown["cases"]] == [(2, False)] * 8
    assert cli(*command, 8, "--check").exit_code == 0
