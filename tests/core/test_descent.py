import math
import random
from fractions import Fraction

import numpy as np
import pytest
from oracles import descent_weight, hard_cases

import exactref
from exactref import BudgetError, check, descent_trajectory, momentum_descent, verdicts

DESCENT = exactref.find_exercise("momentum_descent")
CANCELS = {"curvature": [10.0], "w0": [0.7], "lr": 0.1, "beta": 0.9, "steps": 1}


def check_one(args, **fields):
    return check("momentum_descent", [{"args": args, **fields}])[0]


def test_known_values():
    assert momentum_descent([1.0], [1.0], 0.1, 0.9, 2).tolist() == [0.72]
    assert momentum_descent([2.0], [3.0], 0.1, 0.0, 2).tolist() == [1.92]
    for beta, weights, loss in [(0, [-0.248, 0.002], 0.0308), (0.6, [-0.003, 0.0], 3.4e-6)]:
        assert momentum_descent([1, 20], [-4.2, 1.6], 0.09, beta, 30).round(3).tolist() == weights
        run = descent_trajectory([1, 20], [-4.2, 1.6], 0.09, beta)
        assert float(run.loss(30)) == pytest.approx(loss, rel=0.01)


@pytest.mark.parametrize("case", hard_cases("momentum_descent"), ids=lambda case: case["id"])
def test_hard_case(case):
    assert momentum_descent(**case["args"]).tolist() == case["expected"]
    assert (
        verdicts.exact_answer(DESCENT, case["args"])
        == check_one(case["args"]).expected
        == case["expected"]
    )


def test_each_weight_is_the_double_nearest_to_the_exact_one():
    rng = random.Random(1)
    for _ in range(200):
        c, w = round(rng.uniform(-1, 30), rng.choice((1, 15))), rng.uniform(-5, 5)
        numbers = (
            round(rng.uniform(0.01, 0.2), 3),
            round(rng.uniform(0, 0.98), 2),
            rng.randint(0, 150),
        )
        exact, (got,) = descent_weight(c, w, *numbers), momentum_descent([c], [w], *numbers)
        for neighbour in (math.nextafter(got, side) for side in (-math.inf, math.inf)):
            assert abs(Fraction(got) - exact) <= abs(Fraction(neighbour) - exact)


def test_the_plain_reference_and_the_trajectory_are_exact():
    c, w, lr, beta = map(Fraction, ("2.5", "-1/3", "0.07", "0.9"))
    expected = [descent_weight(c, w, lr, beta, 25)]
    assert DESCENT.reference([c], [w], lr, beta, 25) == expected
    assert descent_trajectory([c], [w], lr, beta).weights(25) == expected


def test_the_stored_reading_uses_the_doubles():
    stored = Fraction(0.7) * (1 - Fraction(0.1) * 10)
    assert momentum_descent(**CANCELS, reading="stored").tolist() == [float(stored)] != [0]


def test_the_result_is_a_float_array_even_for_ints_and_empty_vectors():
    for c, w0 in [([], []), (np.array([1, 2]), (3, 4))]:
        result = momentum_descent(c, w0, 1, 0, 0)
        assert (result.dtype, result.tolist()) == (np.float64, list(w0))


def test_a_weight_beyond_the_float_range_is_infinite_and_never_safe():
    args = {"curvature": [3, 0, 3], "w0": [1, 1e23, 0], "lr": 1, "beta": 0, "steps": 10**9 - 1}
    assert momentum_descent(**args).tolist() == [-math.inf, 1e23, 0]
    assert check_one(args).verdict == "unproven"


def test_an_exact_value_past_the_budget_is_refused():
    with pytest.raises(BudgetError, match="fewer steps"):
        descent_trajectory([1.23], [1], 0.001, 0.9).weights(10**9)


def test_the_tolerance_is_fixed_first_and_then_proved():
    assert check_one(CANCELS).verdict == "safe"
    strict = check_one(CANCELS, rtol=1e-9, atol=0)
    assert (strict.verdict, strict.fragility.cause) == ("fragile", "cancellation")
    assert check_one(CANCELS | strict.fragility.fix, rtol=1e-9, atol=0).verdict == "safe"


def test_a_run_with_no_rounding_is_safe_at_zero_tolerance():
    args = {"curvature": [1.0], "w0": [3.0], "lr": 0.25, "beta": 0.5, "steps": 6}
    assert check_one(args, rtol=0, atol=0).proved == [0]
    assert check_one(args | {"beta": 0.6}, rtol=0, atol=0).verdict == "fragile"


def test_a_rounding_boundary_is_not_safe():
    args = {"curvature": [1.0], "w0": [9.95], "lr": 0.1, "beta": 0.8, "steps": 3}
    assert check_one(args, round=4).verdict != "safe"
    assert (check_one(args, round=3).verdict, check_one(args, round=3).expected) == (
        "safe",
        [5.184],
    )


def test_long_vectors_take_the_array_path_to_the_same_floats():
    args = {"curvature": [1.5] * 40, "w0": [0.3] * 40, "lr": 0.1, "beta": 0.9, "steps": 20}
    one = verdicts.float_answers(DESCENT, args | {"curvature": [1.5], "w0": [0.3]}, "float32")
    assert verdicts.float_answers(DESCENT, args, "float32") == {
        name: w * 40 for name, w in one.items()
    }
