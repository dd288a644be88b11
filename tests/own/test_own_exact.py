"""Exact runs of users' own functions, against Fraction, Decimal and hand calculation."""

import json
import math
import operator
import random
import struct
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import cache
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.typing import NDArray

import exactref
from exactref import verdicts
from exactref.errors import BudgetError, InputError
from exactref.verdicts import exact_runs

decimals = st.decimals(-100, 100, places=3).map(Fraction)
quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)


def answer(function, reading="written", **args):
    return verdicts.exact_answer(exactref.Exercise(function), args, reading)


OPERATORS = [
    *(operator.add, operator.sub, operator.mul, operator.truediv, operator.floordiv, operator.mod),
    *(operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne, max, min),
]


@quick
@given(decimals.filter(bool), decimals.filter(bool))
def test_operators_act_as_on_fractions(a, b):
    def everything(a, b):
        pairs = [(a, b), (a, a + 0), (a, 3), (3, b), (Fraction(1, 3), b)]
        unary = [-a, +a, abs(a), a**3, a**-2, a**0, round(a, 1), round(a, -1)]
        whole = [round(a), round(a * 500), int(a), math.floor(a), math.ceil(a), bool(a - a)]
        return [op(x, y) for op in OPERATORS for x, y in pairs] + unary + whole

    assert answer(everything, a=a, b=b) == [float(value) for value in everything(a, b)]


@quick
@given(decimals.filter(bool).map(abs))
def test_irrational_results_are_correctly_rounded(x):
    def functions(x):
        return [math.sqrt(x), math.exp(x), math.log(x), x**0.5, x**-1.3, 2**x]

    with localcontext(Context(prec=80)):
        d = Decimal(x.numerator) / x.denominator
        wanted = [d.sqrt(), d.exp(), d.ln(), d.sqrt(), d ** Decimal("-1.3"), 2**d]
    assert answer(functions, x=x) == [float(value) for value in wanted]


def test_cancellation_raises_the_precision():
    assert answer(lambda x: (math.exp(x) - 1) / x, x="1e-400") == 1.0
    assert answer(lambda x: math.sqrt(x) ** 2 - x, x=2) == 0.0


def test_rational_roots_stay_exact_so_their_ties_are_decided():
    def ties(x):
        roots = [math.sqrt(x * x), (x**3) ** Fraction(1, 3), x * math.exp(x - x)]
        return [root == x for root in roots]

    assert answer(ties, x=0.1) == [True] * 3


def test_a_tie_of_long_fractions_is_decided():
    def there_and_back(x, factor):
        y = x
        for _ in range(2000):
            y *= factor
        for _ in range(2000):
            y /= factor
        return [y < x, y == x]

    assert answer(there_and_back, x=0.1, factor=0.937) == [False, True]


@pytest.mark.parametrize(
    "tie",
    [
        lambda x: math.sqrt(x) * math.sqrt(x) == x,
        lambda x: math.sqrt(x) + math.sqrt(4 * x) == math.sqrt(9 * x),
        lambda x: math.cos(math.pi / (x + 1)) == 0.5,
        lambda x: math.log(x**5) / math.log(x) == 5,
        lambda x: math.sin(x) ** 2 + math.cos(x) ** 2 == 1,
    ],
)
def test_a_tie_of_irrationals_is_proved(tie):
    assert answer(tie, x=2) is True


def test_an_unproved_tie_is_followed_every_way(monkeypatch):
    monkeypatch.setattr("exactref.arithmetic.ties.MOST_SYMBOLIC_STEPS", 0)

    def larger(x):
        square = math.sqrt(x) * math.sqrt(x)
        return square if square > x else x / 1

    assert answer(larger, x=2) == 2.0
    with pytest.raises(BudgetError, match=r"py:\d+: cannot decide this comparison within"):
        answer(lambda x: math.sqrt(x) * math.sqrt(x) < x, x=2)


def test_irrationals_reached_the_same_way_tie():
    def nearest(points):
        distances = [abs(math.sqrt(x * x + y * y) - 3) / 7 for x, y in points]
        return [d == min(distances) for d in distances], distances[0] - distances[1] < 0

    assert answer(nearest, points=[[1, 2], [-2, 1], [1, 1]]) == [[True, True, False], False]


def test_chaos_is_followed_past_the_reach_of_fractions():
    def logistic(x, steps: int):
        for _ in range(steps):
            x = 39 * x * (1 - x) / 10
        return x

    with localcontext(Context(prec=1000)):
        assert answer(logistic, x=0.2, steps=500) == float(logistic(Decimal("0.2"), 500))


def test_both_readings_cover_constants_and_defaults():
    def sums(a, b=0.2):
        return [a + b == 0.3, a == 0.1, a / 3 == a * Fraction(1, 3)]

    assert answer(sums, a=0.1) == [True, True, True]
    assert answer(sums, "stored", a=0.1) == [False, True, True]


def test_numpy_works_on_object_arrays():
    def stats(A: NDArray[np.float64], x: np.ndarray):
        clipped = np.where(x > 0, x, 0.0) * np.array([0.5, 0.1])
        return A @ x, np.linalg.norm(x), np.mean(x), np.var(x), np.argmax(x), clipped, np.abs(x)

    got = answer(stats, A=[[0.1, 0.2], [1, 0]], x=[-0.3, 0.4])
    assert got == [[0.05, -0.3], 0.5, 0.05, 0.1225, 1, [0.0, 0.04], [0.3, 0.4]]
    assert type(got[4]) is int


def test_unannotated_lists_become_arrays_where_they_must():
    assert answer(lambda w, lr: lr * w, w=[1.0, 3.0], lr=0.1) == [0.1, 0.3]
    assert answer(lambda w, more: [*w, *more.copy()].pop(), w=[1.0], more=[0.5]) == 0.5


def test_types_of_results():
    def relu(x) -> list[float]:
        return [max(0, x), max(0.0, x), 0.5, -math.inf]

    def mixed(x, n: int):
        return x, n, None, x > 0, np.zeros_like([x]), len({x, x + 0, 2})

    assert repr(answer(relu, x=-1)) == "[0.0, 0.0, 0.5, -inf]"
    assert repr(answer(mixed, x=2, n=3)) == "[2, 3, None, True, [0], 1]"


def test_infinity_can_start_a_search():
    def least(xs):
        best = last = math.inf
        for x in xs:
            best, last = min(best, abs(x - last)), x
        return best

    assert answer(least, xs=[1.0, 0.3, 0.1]) == 0.2


def fills(x):
    out = np.zeros(2)
    out[0] = x / 3
    out += np.array([x, x]) / 10
    return out[0]


def truncates(x):
    out = np.zeros(2, dtype=int)
    out[0], out[1:] = x * 0.35 * 10, np.array([-x / 3])
    return out.sum() / 10


@pytest.mark.parametrize(
    ("function", "exact"),
    [
        (lambda x: float(x) * 0.1 * 3, "0.6"),
        (lambda x: math.fsum([x, 0.1, 0.2]) - x, "0.3"),
        (lambda x: np.array([x], dtype=float)[0] * 1.1 * 1.1, "2.42"),
        (lambda x: x * (1 / 3), "2/3"),
        (lambda x: (1 - 0.9) * x, "0.2"),
        (lambda x: x**-1 / 5 * 3, "0.3"),
        (lambda x: np.float32(0.1) * x, "0.2"),
        (lambda x: (x * np.linspace(0, 1, 4))[1], "2/3"),
        (lambda x, third=1 / 3: x * third, "2/3"),
        (lambda x: float(f"{x * 1.3375:.2f}"), "2.68"),
        (lambda x: float("%.2f" % (x * 1.3375)), "2.68"),
        (lambda x: sum(map(float, ["0.1", x / 10])), "0.3"),
        (lambda x: (np.arange(4) / 10).sum(), "0.6"),
        (lambda x: 0.1000000000000000000001 * 1e22 % 10, "1"),
        (fills, "13/15"),
        (truncates, "0.7"),
    ],
)
def test_every_float_that_the_source_makes_is_exact(function, exact):
    def is_exact(x):
        return function(x) == Fraction(exact)

    assert answer(is_exact, x=2) is True


def swallows(x):
    try:
        return struct.unpack("d", struct.pack("d", x))
    except:  # noqa: E722
        return x


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (lambda x: math.nextafter(x, 1), "math.nextafter"),
        (lambda x: np.nextafter(x, 1), "nextafter"),
        (lambda x: x * len(json.dumps(x)), "json.dumps"),
        (lambda x: x * random.random(), "Random.random .* no seed"),
        (lambda x: x * np.random.default_rng().normal(), "no seed"),
        (lambda x: x / np.prod(np.arange(1, 30)), "overflows int64"),
        (lambda x: x / (np.array([200], np.uint8) * 2), "overflows uint8"),
        (swallows, "struct.pack"),
    ],
)
def test_what_cannot_be_run_exactly_is_refused_by_line_and_name(function, name):
    with pytest.raises(InputError, match=rf"test_own_exact.py:\d+: .*{name}"):
        answer(function, x=2.5)


def test_seeded_draws_are_data():
    def drawn(seed):
        np.random.seed(seed)
        rng = np.random.default_rng(seed)
        return np.random.randn(2), rng.uniform(0, 1.5), rng.choice([0.1, 0.2]), Random(1).random()

    first, *others = drawn(3)
    assert answer(drawn, seed=3) == [first.tolist(), *others]


def test_a_cache_keeps_nothing_between_runs():
    @cache
    def third(x):
        return x / 3

    def whole(x):
        return third(x) * 3 == x

    assert [answer(whole, x=0.1), whole(0.1), answer(whole, x=0.1)] == [True] * 3


def halves(x):
    while x > 0:
        x /= 2


def squares(x):
    while True:
        x *= x


def spins(x):
    while True:
        try:
            sum(range(1000))
        except Exception:
            continue


@pytest.mark.parametrize(
    ("function", "budget"), [(halves, "5,000 operations"), (squares, "5,000 op"), (spins, "0.3 s")]
)
def test_runaways_end_within_the_budget(function, budget, monkeypatch):
    monkeypatch.setattr(exact_runs, "MAX_OWN_OPERATIONS", 5000)
    monkeypatch.setattr(exact_runs, "MAX_OWN_SECONDS", 0.3)
    with pytest.raises(BudgetError, match=rf"test_own_exact.py:\d+: .* budget of {budget}"):
        answer(function, x=3.0)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"x": 0}, "ZeroDivisionError"),
        ({"x": -1}, "math domain error"),
        ({"x": "one"}, "x is 'one', but must be a number"),
        ({"x": 1, "flag": "no"}, "flag is 'no', but must be true or false"),
    ],
)
def test_bad_input_is_named(args, message):
    def function(x: float, n: int = 1, flag: bool = False):
        return math.sqrt(1 / x)

    with pytest.raises(InputError, match=message):
        answer(function, **args)


def test_a_returned_generator_is_named_and_not_taken_for_a_choice_of_arrays():
    [result] = exactref.check(lambda xs: (x / 2 for x in xs), [{"xs": [1.0, 3.0]}])
    assert result.verdict == "unchecked" and "returns <generator" in result.reason
