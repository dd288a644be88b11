"""The descent's default tolerance, its long vectors and its narrow formats."""

import random
from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq
from oracles import descent_weight

from exactref import check, generate
from exactref.answers import agrees
from exactref.momentum.intervals import Intervals


def check_one(curvature, w0, lr, beta, steps, **options):
    args = {"curvature": curvature, "w0": w0, "lr": lr, "beta": beta, "steps": steps}
    return check("momentum_descent", [args], **options)[0]


def passes(result, got):
    return agrees(result.expected, got, result.tolerance)


@pytest.mark.parametrize("precision", ["float64", "float32"])
@pytest.mark.parametrize("others", [[], [0.001], [0.001, -3.0] * 40])
def test_a_tiny_weight_is_checked_beside_large_ones(others, precision):
    result = check_one([9, *others], [1] * (1 + len(others)), 0.1, 0, 30, precision=precision)
    assert (result.verdict, result.expected[0]) == ("safe", 1e-30)
    for wrong in (0.0, -9e-13, 1.1e-30):
        assert not passes(result, [wrong, *result.expected[1:]])


def test_rtol_rises_where_an_atol_would_hide_a_small_weight():
    result = check_one([9.99999, 1], [1, 1e-30], 0.1, 0, 1)
    assert (result.verdict, result.tolerance.atol) == ("safe", 0)
    assert 1e-9 < result.tolerance.rtol < 1e-7


def test_a_weight_that_cancels_gets_an_atol_of_its_own_scale():
    for size in (1e-30, 1.0, 1e30):
        result = check_one([10], [0.7 * size], 0.1, 0.9, 1)
        assert result.verdict == "safe"
        assert 1e-16 * size < result.tolerance.atol < 1e-12 * size


@pytest.mark.parametrize("case", [([10, 9], [0.7, 1e-30], 0.1, 0.5, 1), ([3], [1], 1 / 3, 0, 1)])
def test_a_case_is_not_safe_if_only_a_blind_tolerance_is_fair_to_it(case):
    result = check_one(*case)
    assert (result.verdict, result.fragility.cause) == ("fragile", "cancellation")
    assert not passes(result, [0.0] * len(result.expected))


def test_an_unproven_case_says_why():
    assert "overflow" in check_one([3], [1], 1, 0, 10**9).reason
    reason = check_one([1.3], [0.7], 0.1, 0.9, 5, precision="bfloat16").reason
    assert "error bound of weight 0" in reason


def test_a_float32_array_is_judged_on_its_own_values_too():
    curvature, w0 = np.float32([0.1]), np.float32([0.3])
    result = check_one(curvature, w0, 0.1, 0.9, 5)
    assert (result.verdict, result.fragility.cause) == ("fragile", "reading")
    own = descent_weight(Fraction(float(curvature[0])), Fraction(float(w0[0])), 0.1, 0.9, 5)
    assert 1e-9 < abs(own - Fraction(result.expected[0])) <= result.proved[0]
    assert check_one(curvature, w0, 0.1, 0.9, 5, precision="float32").verdict == "safe"
    assert check_one(np.float16([0.5]), np.float32([3]), 0.1, 0.9, 5).verdict == "safe"


@pytest.mark.parametrize("precision", ["float64", "float32"])
def test_a_long_vector_gets_the_weights_and_bounds_of_its_parts(precision):
    rng = random.Random(0)
    curvature = [0.0, 10.0, 0.01, *(rng.uniform(-0.1, 30) for _ in range(80))]
    w0 = [1.0, 1.0, 0.0, *(rng.gauss(0, 1) for _ in range(80))]
    whole = check_one(curvature, w0, 0.1, 0.81, 20, precision=precision)
    for c, w, weight, bound in zip(curvature, w0, whole.expected, whole.proved, strict=True):
        part = check_one([c], [w], 0.1, 0.81, 20, precision=precision)
        assert part.expected == [weight] == [float(descent_weight(c, w, 0.1, 0.81, 20))]
        assert bound == pytest.approx(part.proved[0], rel=1e-3, abs=0)


def test_intervals_contain_the_exact_result():
    rng = random.Random(1)
    for _ in range(300):
        a, b = (Fraction(rng.randint(-99, 99), 7) / 10 ** rng.choice((0, 160)) for _ in "ab")
        x, y = (Intervals.of(fmpq(each.numerator, each.denominator)) for each in (a, b))
        for formula in (
            lambda a, b: a * b - a,
            lambda a, b: 1 - abs(a - b) / (1 + b * b),
            lambda a, b: (a + b) ** 5,
        ):
            found = formula(x, y)
            assert float(found.low) <= formula(a, b) <= float(found.high)
            assert found.high - found.low < 1e-11 * (1 + abs(found.high))


@pytest.mark.parametrize("precision", ["float16", "bfloat16"])
def test_a_run_with_no_rounding_is_safe_in_16_bits(precision):
    result = check_one([1, 0.5] * 50, [4, -2] * 50, 0.5, 0.5, 2, precision=precision)
    assert (result.verdict, result.expected[:2]) == ("safe", [0, -0.875])


def test_a_16_bit_suite_catches_a_kernel_that_skips_whole_blocks():
    suite = generate("momentum_descent", 8, seed=0, precision="bfloat16")
    assert {result.verdict for result in suite.results} == {"safe"}
    long = [result for result in suite.results if len(result.expected) > 64]
    assert any(not passes(r, r.case.args["w0"][:64] + r.expected[64:]) for r in long)


@pytest.mark.slow
@pytest.mark.parametrize("precision", ["float16", "bfloat16"])
def test_torch_sgd_in_16_bits_passes_the_default_and_standing_still_does_not(precision):
    torch, rng = pytest.importorskip("torch"), random.Random(2)
    for beta, steps in [(0, 10), (0.5, 3), (0.9, 5), (0.9, 20)]:
        curvature, w0 = ([round(rng.uniform(0.5, 5), 2) for _ in range(20)] for _ in "cw")
        c, w = (torch.tensor(each, dtype=getattr(torch, precision)) for each in (curvature, w0))
        optimizer = torch.optim.SGD([w], lr=0.1, momentum=beta)
        for _ in range(steps):
            w.grad = c * w
            optimizer.step()
        result = check_one(curvature, w0, 0.1, beta, steps, precision=precision)
        assert passes(result, w.tolist())
        assert not passes(result, w0)
