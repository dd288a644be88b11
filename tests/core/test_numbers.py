import math
import random
import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from flint import arb, ctx

import exactref
from exactref import InputError, as_stored, as_written, decimal_text, fraction_text
from exactref.numbers.reading import as_received
from exactref.numbers.rounding import ball_float, upper_float, working_precision
from exactref.numbers.text import significant

TENTHS = [0.1, "0.1", " .1 ", "1E-1", "1/10", "0.2/2", Decimal("0.10"), Fraction(1, 10)]
TENTHS += [sympy.Rational(1, 10), np.float64(0.1), np.array(0.1)]


@pytest.mark.parametrize("tenth", TENTHS, ids=repr)
def test_every_spelling_of_a_tenth_has_the_same_two_readings(tenth):
    assert as_written(tenth) == Fraction(1, 10)
    assert as_stored(tenth) == Fraction(3602879701896397, 2**55)


@pytest.mark.parametrize(
    ("kind", "stored"),
    [(np.float32, Fraction(13421773, 2**27)), (np.float16, Fraction(819, 2**13))],
)
def test_a_narrow_float_is_written_as_its_spelling_and_stored_as_itself(kind, stored):
    for tenth in (kind(0.1), np.array(0.1, kind)):
        assert (as_written(tenth), as_stored(tenth)) == (Fraction(1, 10), stored)
    assert as_received({"w": np.array([[0.1]], kind)}) == {"w": [[float(stored)]]}


def test_print_options_do_not_change_what_a_number_means():
    with np.printoptions(legacy="1.13", precision=2):
        assert as_written(np.float64(0.2500000000004)) == Fraction("0.2500000000004")
        assert as_written(np.float32(0.25000012)) == Fraction("0.25000012")
        assert as_written(np.longdouble("0.2500000000004")) == Fraction("0.2500000000004")


@pytest.mark.parametrize(
    "value",
    [True, None, math.nan, math.inf, "", ".", "1,5", "1/0", "1e999999999", "9" * 20000, [1]],
    ids=lambda value: repr(value)[:20],
)
def test_what_is_no_finite_number_is_refused_by_name(value):
    with pytest.raises(InputError, match=r"^lr "):
        as_written(value, "lr")


def test_long_fractions_print_and_the_host_keeps_its_digit_limit():
    limit, precision = sys.get_int_max_str_digits(), ctx.prec
    loss = exactref.race_trajectories([[3, 1.2], [1.2, 0.8]], [-4.2, 1.6], 0.037, 0.85)[1].loss(
        1000
    )
    top, bottom = fraction_text(loss).split("/")
    assert len(bottom) > 4300
    assert Fraction(Decimal(top)) / Fraction(Decimal(bottom)) == loss
    assert decimal_text(Fraction(2, 3) / 10**6000, 4) == "6.667e-6001"
    assert (sys.get_int_max_str_digits(), ctx.prec) == (limit, precision)


def test_significant_digits_are_the_nearest_with_ties_to_even():
    rng = random.Random(0)
    for _ in range(500):
        value = Fraction(rng.randint(1, 10**5), rng.choice((1, 8, 7))) * Fraction(
            10
        ) ** rng.randint(-400, 400)
        rounded = significant(value, 3)
        unit = Fraction(10) ** (rounded.adjusted() - 2)
        assert Fraction(rounded) % unit == 0
        assert abs(Fraction(rounded) - value) <= unit / 2
    assert [significant(Fraction(n), 3) for n in (1235, 1245)] == [1240, 1240]


def test_a_ball_rounds_only_if_all_of_it_rounds_alike():
    with working_precision(128):
        assert ball_float(arb(0.75, 1e-30)) == 0.75
    assert ball_float(arb(0.75, 1e-10)) is None
    assert ball_float(arb(-3) ** (10**9 + 1)) == -math.inf
    assert 0 < upper_float(arb(2) ** -(10**9)) < 1e-320


def test_points_round_as_python_rounds_them_at_both_ends_of_the_range():
    rng = random.Random(0)
    for _ in range(3000):
        mantissa = rng.getrandbits(rng.choice((1, 2, 3, 54, 55, 120)))
        exponent = rng.choice((-1074, -1022, 967)) - mantissa.bit_length() + rng.randint(-3, 56)
        with working_precision(128):
            assert ball_float(arb((mantissa, exponent))) == float(
                mantissa * Fraction(2) ** exponent
            )
