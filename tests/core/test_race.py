import random
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from gmpy2 import mpq
from oracles import DECIMAL_TIE, ORDINARY, float_race, hard_cases, race_losses, written

import exactref
from benchmarks.workloads import fragile_races, ordinary_races
from exactref import check, race_to_settle, race_trajectories, verdicts

HARD = hard_cases("race_to_settle")
RACE = exactref.find_exercise("race_to_settle")
ROUND = [[1, 0], [0, 1]]
KNOWN = [
    (ORDINARY.values(), [365, 107], "safe"),
    (DECIMAL_TIE.values(), [3, 40], "fragile"),
    (([[5, 2], [2, 2]], [-1, 2], 0.5, 0.5, 0.001), [1, 11], "fragile"),
    ((ROUND, [1, 0], 0.25, 0, 0.25), [2, 2], "safe"),
    ((ROUND, [1.0, 0.0], 2.0, 0.0, 0.25), [None, None], "safe"),
]


def check_one(args, **options):
    return check("race_to_settle", [args], **options)[0]


@pytest.fixture(scope="module")
def hard_results():
    return dict(zip((case["id"] for case in HARD), check("race_to_settle", HARD), strict=True))


@pytest.mark.parametrize(("values", "expected", "verdict"), KNOWN)
def test_known_values(values, expected, verdict):
    args = dict(zip(RACE.parameters, values, strict=True))
    assert race_to_settle(*values) == verdicts.exact_answer(RACE, args) == expected
    assert (check_one(args).expected, check_one(args).verdict) == (expected, verdict)


@pytest.mark.parametrize("kind", [Fraction, sympy.Rational])
def test_the_plain_reference_is_exact(kind):
    lr, beta, tol = kind("0.45"), kind("0.8"), kind("0.001")
    assert RACE.reference(ROUND, [3, -1], lr, beta, tol) == [3, 40]


@pytest.mark.parametrize("case", HARD, ids=lambda case: case["id"])
def test_hard_case(case, hard_results):
    result = hard_results[case["id"]]
    assert race_to_settle(**case["args"]) == result.expected == case["expected"]
    if not case["id"].startswith(("scale", "axis", "origin")):  # These run to a million bits.
        assert verdicts.exact_answer(RACE, case["args"]) == case["expected"]
    assert case["truth"] in (result.verdict, "either")
    if result.verdict == "fragile":
        assert result.fragility.answer != result.expected
        assert check_one(case["args"] | result.fragility.fix).verdict == "safe"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("decimal_tie-2", "tie"),
        ("false_binary_tie-20", "tie"),
        ("eigenvector_unstable-47", "unstable mode"),
        ("ill_conditioned-122", "cancellation"),
        ("overflow-107", "overflow"),
        ("origin-98", "overflow"),
        ("scale-170", "underflow"),
    ],
)
def test_a_fragile_case_names_its_cause(name, cause, hard_results):
    assert hard_results[name].fragility.cause == cause


def test_the_two_readings_differ_where_the_stored_tol_is_lower():
    args = {"M": ROUND, "start": [1, 0], "lr": 0.25, "beta": 0, "tol": 5.960464477539063e-08}
    assert race_to_settle(**args) == [12, 12]
    assert race_to_settle(**args, reading="stored") == [13, 13]
    assert check_one(args, reading="stored").fragility.witness == "the written reading"


@pytest.mark.parametrize("reading", ["written", "stored"])
@pytest.mark.parametrize("seed", range(12))
def test_counts_and_margins_match_a_rational_loop(seed, reading):
    rng = random.Random(seed)
    q, lr, beta = rng.randint(-1, 1), rng.choice((0.125, 0.25, 0.375)), rng.choice((0, 0.25, 0.5))
    numbers = [[2, q], [q, 1]], [rng.randint(1, 9) / 10, rng.randint(-9, 9)], lr
    read = written if reading == "written" else mpq
    runs = [race_losses(*numbers, b, 1000, read) for b in (0, beta)]
    tol = float(runs[seed % 2][rng.randint(0, 60)]) * rng.choice((1, 1, 1 + 1e-9, 1.1)) or 1.0
    gaps = [[loss / read(tol) - 1 for loss in run] for run in runs]
    last = [max((t for t, gap in enumerate(run) if gap >= 0), default=-1) for run in gaps]

    result = check_one(
        dict(zip(RACE.parameters, (*numbers, beta, tol), strict=True)), reading=reading
    )
    assert result.expected == [None if t == 1000 else t + 1 for t in last]
    least = min(abs(gap) for run in gaps for gap in run)
    at = gaps[result.margin_at["run"] == "momentum"][result.margin_at["step"]]
    assert result.margin == float(f"{float(least):.2e}") == float(f"{float(abs(at)):.2e}")
    assert result.near == (result.margin < 1e-6)


def test_exact_losses_and_weights_at_any_step():
    args = [ORDINARY[name] for name in ("M", "start", "lr", "beta")]
    plain, momentum = race_trajectories(*args)
    expected = race_losses(*args, 40)
    assert [momentum.loss(t) for t in (0, 1, 40)] == [expected[t] for t in (0, 1, 40)]
    assert plain.weights(1) == [Fraction("-3.40968"), Fraction("1.87824")]
    assert plain.loss(0, as_sympy=True) == sympy.Rational(3884, 100)


def test_a_tol_that_is_a_late_exact_loss_is_a_tie():
    tol = race_trajectories(*list(ORDINARY.values())[:4]).plain.loss(900)
    result = check_one(ORDINARY | {"tol": tol})
    assert (result.expected[0], result.margin) == (901, 0)


def test_every_kind_of_container_is_read():
    for M, start in [
        (np.array(ORDINARY["M"]), np.array(ORDINARY["start"])),
        (sympy.Matrix([[15, 6], [6, 4]]) / 5, sympy.Matrix([-21, 8]) / 5),
        ((("3", "6/5"), (Decimal("1.2"), 0.8)), (Fraction(-21, 5), "1.6")),
    ]:
        assert race_to_settle(M, start, 0.037, 0.85, "1e-6") == [365, 107]


@pytest.mark.parametrize(
    ("change", "expected", "margin"),
    [
        ({"start": [0.1, 0], "lr": 1e-100, "beta": 0.9, "tol": 0.16}, [0, 0], 0.938),
        ({"start": [1, 0], "lr": 5e-324, "tol": 1}, [1, 1], 0),
        ({"start": ["1e400", 0], "lr": 1, "beta": 0, "tol": 8}, [None, None], Decimal("1.25e799")),
        ({"M": [[1, -1], [-1, 3]], "start": ["-7e-9999", 3], "lr": 2}, [None, None], 27000),
        ({"M": [[1, 0], [0, 100]], "start": [1, "1e-400"], "lr": 0.1}, [None, None], None),
    ],
)
def test_numbers_past_the_float_range_get_exact_answers(change, expected, margin):
    result = check_one(DECIMAL_TIE | change)
    assert result.expected == expected
    assert margin in (None, result.margin)
    if result.fragility and result.fragility.fix:
        assert check_one(DECIMAL_TIE | change | result.fragility.fix).verdict == "safe"


def test_float32_is_judged_by_its_own_rounding():
    args = {"M": ROUND, "start": [1, 0], "lr": 0.1, "beta": 0, "tol": 0.640000000576}
    assert check_one(args).verdict == "safe"
    assert check_one(args, precision="float32").verdict == "fragile"
    assert check_one(args | {"tol": 0.65}, precision="float32").verdict == "safe"


def test_nine_in_ten_ordinary_cases_are_safe_in_float32_and_the_rest_say_why():
    results = check("race_to_settle", ordinary_races(400, seed=6), precision="float32")
    assert sum(result.verdict == "safe" for result in results) >= 360
    assert all("at step" in result.reason for result in results if result.verdict == "unproven")


def test_a_float32_run_that_diverges_from_near_an_eigenvector_is_safe():
    args = {"M": [[1.8, 0.7], [0.7, 1.8]], "start": [-1.004, 1], "lr": 0.896, "beta": 0.372}
    assert check_one(args | {"tol": 2e-7}, precision="float32").verdict == "safe"


def test_a_float32_array_is_judged_on_its_own_values_too():
    # As a float32, 0.1 is 0.10000000149, whose square is over this tol.
    args = {"M": ROUND, "start": np.float32([0.1, 0]), "lr": 0.1, "beta": 0, "tol": 0.0100000001}
    result = check_one(args)
    assert (result.expected, result.proved) == ([0, 0], ((0, 1), (0, 1)))
    assert (result.fragility.answer, result.fragility.cause) == ([1, 1], "reading")
    assert race_to_settle(**args, reading="stored") == [1, 1]
    assert check_one(args | result.fragility.fix).verdict == "safe"


@pytest.mark.parametrize(
    ("precision", "tol", "answer"), [("float16", 0.63999, [1, 1]), ("bfloat16", 0.6401, [2, 2])]
)
def test_16_bit_formats_have_real_witnesses(precision, tol, answer):
    args = {"M": ROUND, "start": [1, 0], "lr": 0.1, "beta": 0, "tol": tol}
    assert check_one(args, precision="float32").verdict == "safe"
    assert check_one(args, precision=precision).fragility.answer == answer


def test_one_call_agrees_with_the_batch_and_each_fix_is_safe():
    cases = ordinary_races(300, seed=7) + fragile_races(12, seed=7)
    results = check("race_to_settle", cases)
    assert [race_to_settle(**args) for args in cases] == [result.expected for result in results]
    mended = [result.case.args | result.fragility.fix for result in results if result.fragility]
    assert len(mended) > 6
    assert {result.verdict for result in check("race_to_settle", mended)} == {"safe"}


def test_a_fragile_case_gets_the_same_result_alone_and_among_many():
    cases = [{"id": str(i), "args": args} for i, args in enumerate(fragile_races(45, seed=8))]
    assert check("race_to_settle", cases) == [check_one(case) for case in cases]


@pytest.mark.parametrize("tol", [1e-70, 1e-125, 1e-149, 1e-200])
def test_a_tiny_tol_is_proved_and_a_float_loop_agrees(tol):
    args = {"M": [[3, 1], [1, 2]], "start": [-4.2, 1.6], "lr": 0.19, "beta": 0.3, "tol": tol}
    result = check_one(args)
    assert (result.verdict, result.expected) == ("safe", float_race(**args))
    assert None not in result.expected


def test_a_run_that_lands_on_the_minimum_without_rounding_is_proved_to_stay():
    args = {"M": [[5, 2], [2, 2]], "start": [-1, 2], "lr": 0.5, "beta": 0, "tol": 0.001}
    assert check_one(args).proved == ((1, 1), (1, 1))
    assert check_one(args | {"start": [-0.1, 0.2]}).verdict == "fragile"


def test_nearly_all_ordinary_cases_are_safe_and_a_float_loop_agrees():
    cases = ordinary_races(4000, seed=5, digits=(3,))
    results = check("race_to_settle", cases)
    assert sum(result.verdict == "safe" for result in results) >= 0.999 * len(cases)
    assert sum(None in result.expected for result in results) > 400
    for args, result in zip(cases[:300], results, strict=False):
        assert result.verdict != "safe" or float_race(**args) == result.expected


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: check(RACE, None), "must be a list"),
        (lambda: check(RACE, [ORDINARY], near="1e-3"), "near is '1e-3', but must be a number"),
        (lambda: exactref.exact_answer(RACE, list(ORDINARY.values())), "must map names to values"),
    ],
)
def test_a_call_with_the_wrong_types_is_refused(call, message):
    with pytest.raises(exactref.InputError, match=message):
        call()
