"""A slice of the stress test, evidence that it can fail, and how tight the bound is."""

from fractions import Fraction
from random import Random

import numpy as np
import pytest
from click.testing import CliRunner
from flint import arb

import exactref
from benchmarks.stress import oracle, runs
from benchmarks.stress.__main__ import main
from benchmarks.stress.arithmetic import fma, group
from benchmarks.stress.descent import last_weights, stress_descents
from benchmarks.stress.families import Dice, Point
from benchmarks.stress.race import stress_races
from benchmarks.stress.tally import VERDICTS, Tally
from exactref.momentum import bound
from exactref.momentum.descent import verdicts as descent_verdicts
from exactref.momentum.race import filter, sharpening, shortcut
from exactref.numbers.rounding import FORMATS

PRECISIONS = ["float64", "float32"]
needs_wider_format = pytest.mark.skipif(
    np.finfo(np.longdouble).nmant < 63, reason="worst-direction rounding needs a long double"
)


def stressed(stress, count, precision, sample_more):
    tally = Tally()
    stress("quick", count, precision, tally, sample_more)
    assert tally.total(*VERDICTS) == count
    return tally


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize("stress", [stress_races, stress_descents])
def test_every_float_run_stays_in_its_proved_range(stress, precision):
    tally = stressed(stress, 1000, precision, sample_more=4)
    assert tally.violations == []
    for column in ("safe", "floats differ", "by oracle"):
        assert tally.total(column) >= 10, column


@pytest.mark.parametrize("precision", ["float16", "bfloat16"])
def test_every_16_bit_descent_stays_in_its_proved_range(precision):
    tally = stressed(stress_descents, 500, precision, sample_more=4)
    assert tally.violations == []
    assert tally.total("safe") >= 10


@pytest.mark.parametrize("form", FORMATS.values(), ids=FORMATS)
def test_gamma_leaves_the_room_that_lemma_2_needs(form):
    gamma, delta = Fraction(bound.gamma(form)), (1 + Fraction(form.unit)) ** bound.K - 1
    returned = 2 * (1 + gamma) * delta
    assert delta / (1 - returned) < gamma
    assert Fraction(71, 160) * (1 + delta) + returned < 1


@pytest.mark.slow
@needs_wider_format
@pytest.mark.parametrize(
    ("stress", "precision", "roundings"),
    [
        (stress_descents, "float64", 10),
        (stress_descents, "float32", 10),
        (stress_races, "float32", 8),
    ],
)
def test_a_bound_for_too_few_roundings_is_caught(monkeypatch, stress, precision, roundings):
    monkeypatch.setattr(bound, "K", roundings)
    assert any("proved" in fault for fault in stressed(stress, 1000, precision, 0).violations)


def test_a_bound_that_forgets_underflow_is_caught(monkeypatch):
    real = bound.step_rounding
    monkeypatch.setattr(bound, "step_rounding", lambda form, _, *rest: real(form, 0, *rest))
    assert any(
        "proved" in fault for fault in stressed(stress_descents, 500, "float32", 0).violations
    )


def test_a_proof_that_forgets_negative_infinity_is_caught(monkeypatch):
    monkeypatch.setattr(filter._Search, "_not_below", lambda self, low, *rest: low > 1)
    assert any("proved" in fault for fault in stressed(stress_races, 1000, "float32", 0).violations)


@needs_wider_format
def test_a_second_bound_for_too_few_roundings_is_caught(monkeypatch):
    monkeypatch.setattr(sharpening, "delta", lambda form: 9 * form.unit)
    assert any("proved" in fault for fault in stressed(stress_races, 400, "float32", 0).violations)


def test_a_shortcut_that_trusts_the_doubles_is_caught(monkeypatch):
    monkeypatch.setattr(shortcut, "arb", lambda value, radius=0: arb(value))
    tally = stressed(stress_races, 300, "float64", sample_more=8)
    assert any("one call" in fault for fault in tally.violations)


def test_an_answer_that_is_one_ulp_off_fails_the_command(monkeypatch):
    real = descent_verdicts.rounded_weights
    monkeypatch.setattr(
        descent_verdicts, "rounded_weights", lambda inputs: np.nextafter(real(inputs), 9).tolist()
    )
    done = CliRunner().invoke(main, ["--cases", "3"])
    assert done.exit_code == 1
    assert "expected is" in done.output and "3 cases" in done.output


@needs_wider_format
@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize(("beta", "factor"), [(0.0, 1.2), (0.5, 5), (0.9, 25)])
def test_worst_direction_rounding_comes_within_a_factor_of_the_bound(precision, beta, factor):
    kind, point = np.dtype(precision).type, Point(1.3, 0, 0, 0.7, 0, 0.011, beta)
    args = {"curvature": [point.p], "w0": [point.x], "lr": point.lr, "beta": beta, "steps": 200}
    [result] = exactref.check("momentum_descent", [args], precision=precision)
    seen = last_weights(Dice("tight", kind, coupled=False), kind, [point], np.array([200]))
    error = max(abs(weight - result.expected[0]) for [weight] in seen.values())
    assert error <= result.proved[0] < factor * error


@pytest.mark.parametrize("precision", PRECISIONS)
def test_rounding_to_nearest_comes_within_a_factor_of_15_of_the_bound(precision):
    # Each update is just under half an ulp, so a plain loop loses all of them.
    kind = np.dtype(precision).type
    lr, steps = 0.49 * float(np.finfo(kind).eps), 1000
    args = {"curvature": [-1.0], "w0": [1.0], "lr": lr, "beta": 0.0, "steps": steps}
    [result] = exactref.check("momentum_descent", [args], precision=precision)
    w = kind(1)
    for _ in range(steps):
        w = w - kind(lr) * (kind(-1) * w)
    error = abs(float(w) - result.expected[0])
    assert error <= result.proved[0] < 15 * error


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_the_stress_fma_keeps_what_a_product_loses(kind):
    a, b = np.random.default_rng(0).uniform(-9, 9, (2, 200)).astype(kind)
    for x, y, product, lost in zip(*np.array([a, b, a * b, fma(a, b, -a * b)], float), strict=True):
        assert Fraction(lost) == Fraction(x) * Fraction(y) - Fraction(product)


@pytest.mark.parametrize("form", runs.FORMS)
def test_the_stress_groupings_are_many_and_all_equal_the_sum(form):
    def expand(tree):
        if isinstance(tree, str):
            return [[] if tree == "one" else [tree]]
        left, right = map(expand, tree[1:])
        return left + right if tree[0] == "+" else [a + b for a in left for b in right]

    monomials, dice = runs.FORMS[form][0], Random(0)
    trees = {group(monomials, dice) for _ in range(300)}
    assert len(trees) > 100
    for tree in trees:
        assert sorted(map(sorted, expand(tree))) == sorted(map(sorted, monomials))


def test_the_stress_oracle_gives_the_known_values():
    plain, momentum = oracle.race_gaps(Point(1, 0, 1, 3, -1, 0.45, 0.8), 0.001, "written")
    assert [oracle.count(plain), oracle.count(momentum), plain[2]] == [3, 40, 0]
    assert oracle.descent_weight(1.0, 1.0, 0.1, 0.9, 2, "written") == 0.72
