"""Exact runs of users' own functions, against Fraction, Decimal and hand calculation."""

import math
import operator
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.typing import NDArray

import exactref
from exactref import verdicts
from exactref.errors import BudgetError, InputError
from exactref.reference import exact
from exactref.verdicts import tracing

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
        return [exactref.sqrt(x), exactref.exp(x), exactref.log(x), x**0.5, x**-1.3, 2**x]

    with localcontext(Context(prec=80)):
        d = Decimal(x.numerator) / x.denominator
        wanted = [d.sqrt(), d.exp(), d.ln(), d.sqrt(), d ** Decimal("-1.3"), 2**d]
    assert answer(functions, x=x) == [float(value) for value in wanted]


def test_cancellation_raises_the_precision():
    assert answer(lambda x: (exactref.exp(x) - 1) / x, x="1e-400") == 1.0
    assert answer(lambda x: exactref.sqrt(x) ** 2 - x, x=2) == 0.0


def test_rational_roots_stay_exact_so_their_ties_are_decided():
    def ties(x):
        roots = [exactref.sqrt(x * x), (x**3) ** Fraction(1, 3), x * exactref.exp(x - x)]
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


def test_a_tie_of_irrationals_is_reported_not_guessed():
    with pytest.raises(BudgetError, match=r"py:\d+: cannot decide this comparison within"):
        answer(lambda x: exactref.sqrt(x) * exactref.sqrt(x) < x, x=2)


def test_irrationals_reached_the_same_way_tie():
    def nearest(points):
        distances = [abs(exactref.sqrt(x * x + y * y) - 3) / 7 for x, y in points]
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


@pytest.mark.parametrize("lr", [0.1, 2.0])
def test_unannotated_lists_become_arrays_where_they_must(lr):
    assert answer(lambda w, lr: lr * w, w=[1.0, 3.0], lr=lr) == [lr, round(3 * lr, 1)]
    assert answer(lambda w, lr: w + [lr], w=[1.0], lr=lr) == [1.0, lr]  # noqa: RUF005


def test_types_of_results():
    def relu(x) -> list[float]:
        return [max(0, x), max(0.0, x), 0.5, -math.inf]

    def mixed(x, n: int):
        return x, n, None, x > 0, np.zeros_like([x]), len({x, x + 0, 2})

    assert repr(answer(relu, x=-1)) == "[0.0, 0.0, 0.5, -inf]"
    assert repr(answer(mixed, x=2, n="3.0")) == "[2.0, 3, None, True, [0.0], 1]"


def test_infinity_can_start_a_search():
    def least(xs):
        best = last = math.inf
        for x in xs:
            best, last = min(best, abs(x - last)), x
        return best

    assert answer(least, xs=[1.0, 0.3, 0.1]) == 0.2


def swallows(x):
    try:
        return math.sqrt(x)
    except:  # noqa: E722
        return x


def fills(x):
    out = np.zeros(2)
    out[0] = x
    return out


def adds_in_place(x):
    out = np.zeros(2)
    out += exactref.array([x, x])
    return out


@pytest.mark.parametrize(
    "function",
    [
        lambda x: math.sqrt(x),
        lambda x: float(x),
        lambda x: math.fsum([x]),
        lambda x: np.array([x], dtype=float),
        lambda x: np.float64(x),
        lambda x: np.sin(exactref.array([x])),
        lambda x: x * (1 / 3),
        lambda x: x < 1 - 0.9,
        lambda x: x * 2**0.5,
        lambda x: np.sqrt(2) * x,
        lambda x: np.float32(0.1) * x,
        lambda x: x ** (1 / 3),
        lambda x: x * np.linspace(0, 1, 4),
        lambda x: exactref.sqrt(0.1 + 0.2),
        lambda x, third=1 / 3: x * third,
        lambda x: len([x]) / 4,
        swallows,
        fills,
        adds_in_place,
    ],
)
def test_no_float_enters_unnoticed(function):
    with pytest.raises(InputError, match=r"exactref\.(sqrt|array)"):
        answer(function, x=2)


def test_text_is_no_way_back_to_a_float():
    with pytest.raises(InputError, match="could not convert"):
        answer(lambda x: x * float(f"{x / 3:.4f}"), x=2)


def test_numbers_kept_between_calls_are_refused():
    root = cache(exactref.sqrt)
    assert answer(lambda x: x * root(4), x=1) == 2.0
    with pytest.raises(InputError, match="Keep no state"):
        answer(lambda x: x * root(4), x=1)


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
    monkeypatch.setattr(exact, "MAX_OWN_OPERATIONS", 5000)
    monkeypatch.setattr(tracing, "MAX_OWN_SECONDS", 0.3)
    with pytest.raises(BudgetError, match=rf"test_own_exact.py:\d+: .* budget of {budget}"):
        answer(function, x=3)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"x": 0}, "ZeroDivisionError"),
        ({"x": -1}, "sqrt of ~-1.0 is undefined"),
        ({"x": math.nan}, "x is nan, but must be a finite number"),
        ({"x": "one"}, "x is 'one', but must be a finite number"),
        ({"x": 1, "n": 2.5}, "n is 2.5, but must be a whole number"),
        ({"x": 1, "flag": "no"}, "flag is 'no', but must be true or false"),
    ],
)
def test_bad_input_is_named(args, message):
    def function(x: float, n: int = 1, flag: bool = False):
        return exactref.sqrt(1 / x)

    with pytest.raises(InputError, match=message):
        answer(function, **args)


def test_outside_a_run_the_functions_give_floats():
    assert exactref.sqrt(2) == math.sqrt(2)
    assert exactref.log(exactref.exp(exactref.zeros(2))).tolist() == [0.0, 0.0]
    assert exactref.array([1, 2]).dtype == np.float64
