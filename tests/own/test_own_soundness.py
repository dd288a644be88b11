"""No false `safe` for users' own functions: inputs at the corners of the proof, and the stress."""

import math

import numpy as np
import pytest

import exactref
from benchmarks.own_stress.trials import Tally, try_program
from exactref.arithmetic import rules
from exactref.records import Case, Tolerance


def judge(function, precision="float64", tolerance=None, **args):
    case = Case("a", args, tolerance=tolerance)
    return exactref.check(function, [case], precision=precision, arrays=())[0]


@pytest.mark.parametrize(
    ("function", "precision", "x", "on_floats"),
    [
        (lambda x: math.floor(x), "float32", 16777217.0, 16777216),
        (lambda x: int(x), "bfloat16", 257.0, 256),
        (lambda x: int(max(x, 1.0)), "float16", 2049.0, 2048),
        (lambda x: int(x), "float64", 1e23, int(1e23)),
        (lambda x: x == 10**23, "float64", 1e23, False),
        (lambda x: (-1.0) ** x, "bfloat16", 257.0, 1.0),
    ],
)
def test_a_whole_number_that_the_format_cannot_hold_is_no_safe_tie(
    function, precision, x, on_floats
):
    result = judge(function, precision, x=x)
    assert (result.verdict, result.fragility.answer) == ("fragile", on_floats)


def test_text_is_safe_only_if_the_format_gives_its_digits_back():
    assert judge(lambda x: str(x), "float32", x=0.123456789).verdict == "fragile"
    assert judge(lambda x: str(x), "float32", x=0.125).verdict == "safe"
    assert judge(lambda x: str(x), x=0.123456789).verdict == "safe"


def test_one_more_digit_shows_just_under_a_power_of_ten():
    def shown(x, y):
        return f"{x - y:.3e}"

    assert shown(np.float32(1024.2), np.float32(1023.2)) == "9.999e-01"
    assert judge(shown, "float32", x=1024.2, y=1023.2).verdict == "fragile"
    assert judge(shown, x=1024.2, y=1023.2).verdict == "safe"


@pytest.mark.parametrize(
    "function", [lambda x: -float(np.float32(x)), lambda x: -np.float32(float(np.float16(x)))]
)
def test_a_widened_constant_keeps_the_error_of_its_narrow_format(function):
    result = judge(function, tolerance=Tolerance(0.01, 0), x=0.1)
    assert result.verdict == "safe"
    assert result.proved[0] >= abs(float(function(0.1)) + 0.1)


@pytest.mark.parametrize(
    "function",
    [
        lambda xs: max(xs[0], 0.1),
        lambda xs: sorted([xs[0], 0.1])[1],
        lambda xs: np.maximum(xs, 0.1),
        lambda xs: np.where(np.array(xs) > 0, xs, 0.1),
    ],
)
def test_a_limit_that_replaces_data_is_held_in_16_bits(function):
    assert judge(function, "bfloat16", xs=[-1.0]).proved[0] >= 0.10009765625 - 0.1


def test_whole_numbers_in_a_list_of_floats_are_held_in_16_bits():
    def mean(xs: list[float]):
        return sum(xs) / len(xs)

    assert judge(mean, "bfloat16", xs=[100, 157, 4]).proved[0] >= 87 - 86.5


def test_an_overflow_that_only_python_raises_at_is_fragile():
    result = judge(lambda x: min(x**1.5, 1.0), x=1e300)
    assert (result.verdict, result.fragility.cause) == ("fragile", "overflow")


def test_a_scalar_may_be_rounded_to_16_bits_for_one_operation_alone():
    # torch multiplies by the scalar as it is, and subtracts it rounded.
    result = judge(lambda xs, c: xs[0] * c - c, "bfloat16", Tolerance(0, 0), xs=[1.0546875], c=0.58)
    assert result.proved[0] >= 0.03515625 - result.expected


def test_no_witness_fuses_a_product_for_one_of_its_uses_alone():
    def shifted(x, y, n):
        product = x * y
        return product - max(product, -5.0) == 0, int(n * 0.2)

    assert judge(shifted, x=0.1, y=0.7, n=5).verdict == "unproven"


def test_a_library_may_miss_a_result_that_floats_hold():
    assert judge(lambda x: np.cbrt(x) == 15, x=3375.0).verdict in ("fragile", "unproven")
    assert judge(lambda x: int(np.log10(x)), "float32", x=1000.0).verdict == "unproven"
    assert judge(lambda x: int(np.log10(x)), x=1000.0).verdict == "safe"
    assert judge(lambda x: math.sqrt(x) == 15 * math.exp(0 * x), x=225.0).verdict == "safe"


def test_a_mean_and_its_sum_may_err_in_opposite_ways():
    def difference(xs):
        total = sum(xs)
        return total / 64 - total * 0.015625

    # Rounding up, each addition to the 1 gains almost an ulp. Rounding down, each loses one.
    xs = [1.0] + [2.0**-40, 2.0**-23 - 2.0**-40] * 32
    up, down = 1 + 64 * 2.0**-23, 1.0
    assert judge(difference, "float32", Tolerance(0, 0), xs=xs).proved[0] >= (up - down) / 64


def test_each_fused_addition_of_subnormal_terms_may_round():
    def cancelled(x):
        product = x * x
        return sum([product, -product] * 20)

    # The product is far under the least float, so rounding up gains that float 20 times.
    assert judge(cancelled, "float32", Tolerance(0, 0), x=1e-30).proved[0] >= 20 * 2.0**-149


def test_the_least_and_the_largest_of_close_irrationals_are_not_one_number():
    def is_flat(x):
        values = [1 + math.exp(-x), 1 + math.exp(-2 * x)]
        return max(values) == min(values)

    assert judge(is_flat, x=400.0)[1:3] == (False, "fragile")


@pytest.mark.parametrize(
    ("spectrum", "sign"), [(np.linalg.eigvalsh, 1), (np.linalg.svdvals, -1)], ids=["eig", "svd"]
)
@pytest.mark.parametrize("place", [0, 1])
def test_close_eigenvalues_come_in_order(spectrum, sign, place):
    def gap(e):
        first, second = spectrum(np.diag([1 + e * place, 1 + e * (1 - place)]))
        return second - first

    assert judge(gap, e=1e-20).expected == sign * 1e-20


def test_a_solve_with_subnormal_pivots_is_not_proved():
    # The reciprocal of such a pivot overflows, and LAPACK's float32 solve is far off.
    args = {"a": [[2e-39, 1e-39], [1e-39, 2e-39]], "b": [1e-39, 2e-39]}
    result = judge(lambda a, b: np.linalg.solve(a, b), "float32", Tolerance(0.1, 0.1), **args)
    assert (result.expected, result.proved) == ([0.0, 1.0], None)


def test_a_constant_far_below_the_float_range_is_no_crash():
    assert judge(lambda x: x < -(10**400), x=1.0).expected is False


@pytest.mark.parametrize("x", [1e-200, 1e200])
def test_a_quotient_is_proved_at_any_scale(x):
    assert judge(lambda x: 1 / x, x=x).verdict == "safe"


def test_the_root_of_a_sum_of_squares_is_proved_at_zero():
    assert judge(lambda xs: np.std(xs), xs=[0.1, 0.1, 0.1])[1:3] == (0.0, "safe")
    assert judge(lambda x: math.sqrt(x * 3 - 0.3), x=0.1).verdict == "fragile"


def test_a_mean_of_one_term_and_the_length_of_zero_are_proved():
    assert judge(lambda xs: sum(xs) / 3, xs=[0.1, 0.0]).verdict == "safe"
    assert judge(lambda x: math.hypot(x, x) == 0, x=0.0).verdict == "safe"


def stressed(folder, programs):
    tally = Tally()
    for seed in range(programs):
        try_program(f"test/{seed}", folder, tally)
    return tally


@pytest.mark.parametrize("programs", [8, pytest.param(80, marks=pytest.mark.slow)])
def test_no_float_run_leaves_its_bound(tmp_path, programs):
    tally = stressed(tmp_path, programs)
    assert tally.violations == []
    assert len(tally.closest) == 4 and max(tally.closest.values()) > 0.5


@pytest.mark.slow
def test_the_stress_sees_a_bound_of_half_the_size(tmp_path, monkeypatch):
    sound = rules.grid_of
    monkeypatch.setattr(rules, "grid_of", lambda f: sound(f)._replace(ulp=sound(f).ulp / 2))
    assert any("a run errs by" in each for each in stressed(tmp_path, 6).violations)
