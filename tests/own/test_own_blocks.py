"""Large arrays are run as blocks. That may change the cost, and never an answer or a verdict."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest

import exactref
from exactref.arithmetic.blocks import BlockRun
from exactref.records import Case, Tolerance
from exactref.verdicts import general

RANDOM = np.random.default_rng(7)
X, Y = RANDOM.uniform(0.5, 3, (2, 20)).round(2)
DATA = RANDOM.normal(size=(20, 4)).round(2)
as_fractions = np.frompyfunc(lambda x: Fraction(str(x)), 1, 1)


@pytest.fixture
def proofs(monkeypatch):
    """The names of the kinds of bound that are tried, in turn."""
    tried, proof_of = [], general.Proof

    def watched(*args):
        proof = proof_of(*args)
        tried.append(type(proof.bounds).__name__)
        return proof

    monkeypatch.setattr(general, "Proof", watched)
    return tried


def judge(function, precision="float64", tolerance=None, **args):
    return exactref.check(function, [Case("a", args, tolerance=tolerance)], precision=precision)[0]


def adam(c, w, lr, steps):
    m, v, w = 0 * w, 0 * w, w.copy()
    for t in range(1, steps + 1):
        g = c * w
        m = m * 9 / 10 + g / 10
        v *= 99
        v += g**2
        v /= 100
        w -= m / (1 - lr**t) * lr / (np.sqrt(v) + lr**6)
    return w


def least_squares_descent(data, y, lr, steps):
    w = 0 * data[0]
    for _ in range(steps):
        w = w - data.T @ (data @ w - y) * lr
    return w


def test_a_loop_item_by_item_is_proved_on_blocks(proofs):
    start = np.append(Y[:-1] - 1.5, 0.0)  # Any error in the zero would be blown up.
    result = judge(adam, c=X, w=start, lr=0.1, steps=80)
    with mpmath.workprec(600):
        read = np.frompyfunc(lambda x: mpmath.mpf(str(x)), 1, 1)
        assert result.expected == adam(read(X), read(start), read(0.1), 80).astype(float).tolist()
    assert (result.verdict, proofs, result.proved[-1]) == ("safe", ["BlockBounds"], 0)


def test_a_loop_that_mixes_items_is_proved_on_blocks(proofs):
    result = judge(least_squares_descent, data=DATA, y=Y, lr=0.05, steps=150)
    exact = least_squares_descent(as_fractions(DATA), as_fractions(Y), Fraction(1, 20), 150)
    assert result.expected == exact.astype(float).tolist()
    assert (result.verdict, proofs) == ("safe", ["MixingBounds"])
    assert max(result.proved) < 1e-12


def written_through_views(x):
    y = x * 2
    view, copy = y[::2], y.copy()
    y += x
    z = y + 1
    alias = z
    z *= 3
    x -= z
    turned = x.reshape(4, 5).T * 2
    turned.ravel()[0] = 99  # A copy, since `turned` lies in memory by columns.
    return view, copy, alias, x, turned


def test_views_and_copies_behave_as_in_numpy(proofs):
    expected = [part.astype(float).tolist() for part in written_through_views(as_fractions(X))]
    assert judge(written_through_views, x=X).expected == expected
    assert proofs == ["BlockBounds"]


def through_a_broadcast(x):
    y = np.broadcast_to(x, (4, 20)) * 2
    y.ravel()[0] += 1e-13
    return y[0, 0]


def after_a_copy_by_columns(x):
    a = np.tile(x, 2).reshape(4, 10)[:, :5]
    first, y = a.copy("F") * 2, a * 2
    y.ravel()[0] += 1e-13
    return y[0, 0] + 0 * first[0, 0]


@pytest.mark.parametrize("function", [through_a_broadcast, after_a_copy_by_columns])
def test_a_result_lies_in_memory_as_numpy_lays_it(function):
    expected = float(2 * Fraction(str(X[0])) + Fraction("1e-13"))
    assert exactref.exact_answer(function, {"x": X}) == expected


def past_the_range(x):
    try:
        return (x * 10**400 / 10**400)[0]
    except OverflowError:
        return -1.0


@pytest.mark.parametrize(
    ("function", "answer"),
    [
        (past_the_range, -1.0),
        (lambda x: len({np.sqrt((x * 0 + 2**50 * 1025.0 + 1) ** 2)[0], 2**50 * 1025 + 1}), 1),
        (lambda x: bool(1 + np.sqrt((d := (-np.exp(x - 2000))[0]) * d) == 1 + d), False),
        (lambda x: Fraction(np.sqrt(x * x)[0]) > 0, True),
    ],
)
def test_items_that_are_balls_change_no_answer(function, answer):
    assert exactref.exact_answer(function, {"x": X}) == answer


def test_a_read_only_array_stays_so():
    def scaled(x):
        x.setflags(write=False)
        x *= 2

    with pytest.raises(exactref.InputError, match="read-only"):
        judge(scaled, x=X)


@pytest.mark.parametrize(
    ("function", "verdict"),
    [
        (lambda x, y: int(np.sum(x + y - y > x)), "fragile"),
        (lambda x, y: int(np.sum(np.sqrt(x * x) == x)), "fragile"),
        (lambda x, y: (x + 1e9) - 1e9, "fragile"),
        (lambda x, y: np.rint(x) * 2 + 1 == np.rint(x) * 2 + 1, "safe"),
        (lambda x, y: x / (y - y[3]), "safe"),
        (lambda x, y: np.log(x - 1), "safe"),
        (lambda x, y: np.exp(x * 300), "unproven"),
        (lambda x, y: (np.exp(x) * y)[0] == (np.exp(x) * y)[1], "safe"),
        (lambda x, y: x ** -np.arange(20.0), "safe"),
    ],
)
def test_the_result_is_that_of_a_run_without_blocks(function, verdict, monkeypatch):
    on_blocks = judge(function, x=X, y=Y)
    monkeypatch.setattr(BlockRun, "fewest_items", np.inf)
    without = judge(function, x=X, y=Y)
    assert repr(on_blocks[1:4]) == repr(without[1:4])
    assert on_blocks.verdict == verdict


@pytest.mark.parametrize(
    "function",
    [
        lambda big, x: (big - big[::-1]) + x,
        lambda big, x: [each + 1.5 for each in big - big[::-1]],
        lambda big, x: np.array([a - b for a, b in zip(big, big[::-1], strict=True)]) + x,
        lambda big, x: np.tile([1.0, -1.0], (20, 10)) @ big + x,
        lambda big, x: np.array([a - a for a in big]) + np.array([a - a for a in x]),
    ],
)
def test_a_sum_may_be_regrouped_across_blocks_and_items(function, proofs):
    # As written these are exact. With the small term added first, float32 loses all of it.
    big, x = np.full(20, 2.0**26), np.full(20, 1.5)
    result = judge(function, "float32", Tolerance(0, 1e9), big=big, x=x)
    assert proofs == ["BlockBounds"] and min(result.proved) >= 1.5


def test_a_mean_may_scale_its_terms_first(proofs):
    a, b = np.full(20, 2.0**22 + 1), np.full(20, -(2.0**22))
    result = judge(lambda a, b: (a + b) / 3, "float32", Tolerance(0, 1e9), a=a, b=b)
    scaled_first = np.float32(a[0]) / 3 + np.float32(b[0]) / 3
    assert proofs == ["BlockBounds"] and min(result.proved) >= abs(scaled_first - 1 / 3) > 0.01


def test_a_huge_step_is_refused_before_it_is_taken():
    assert "--budget" in judge(lambda x: x[:, None] - x, x=np.arange(30_000.0)).reason


def test_items_count_toward_the_budget(monkeypatch):
    monkeypatch.setattr("exactref.verdicts.exact_runs.MAX_OWN_OPERATIONS", 1000)
    assert judge(adam, c=X, w=Y, lr=0.1, steps=1).verdict == "safe"
    assert "1,000 operations" in judge(adam, c=X, w=Y, lr=0.1, steps=50).reason


def test_a_case_that_only_blocks_can_afford_is_explained_without_lines(monkeypatch):
    monkeypatch.setattr("exactref.verdicts.exact_runs.MAX_OWN_OPERATIONS", 1000)
    why = exactref.explain(adam, {"c": X, "w": Y, "lr": 0.1, "steps": 5})
    assert (why.result.verdict, why.lossy_lines) == ("safe", []) and "--budget" in why.evidence[-1]
