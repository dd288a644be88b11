"""Each test is named for the verdict that it must get."""

import enum
import math
import os
import random
import unittest
from pathlib import Path

import numpy as np
import pytest
from mylib import stats
from mylib.stats import Point, Running, mean, sigmoid, steps_to_reach
from pytest import approx

LOG, TURNS = [], []
Rate = enum.Enum("Rate", {"LOW": 0.07}, type=float)


@pytest.fixture
def running():
    return Running().push(0.1).push(0.2)


@pytest.fixture(scope="module")
def shared():
    return Running()


@pytest.fixture(scope="module")
def computed():
    return sigmoid(0.7)


def test_fragile_in_a_shared_fixture(computed):
    assert computed == 0.6681877721681662


def test_sound_again_as_in_a_shared_fixture(computed):
    assert sigmoid(0.7) == computed == approx(0.66818777)


def test_sound_warns_once(recwarn):
    assert stats.old_third(1.0) == approx(1 / 3) and len(recwarn) == 1


def test_sound_monkeypatched_tie(monkeypatch):
    monkeypatch.setattr(stats, "SCALE", 3.0)
    assert stats.capped(0.1) == approx(0.3)


def test_failing_on_other_floats_digits():
    assert mean([0.1, 0.2]) == 0.14999999999999997


def test_failing_on_the_first_call():
    first, second = mean([0.25]), mean([0.75])
    assert first == 0.26 and second == 0.75


@pytest.mark.parametrize(("f", "want"), [(mean, 0.2), (stats.variance, 0.02 / 3)])
def test_sound_parameters(f, want):
    assert f([0.1, 0.2, 0.3]) == approx(want)


def test_sound_with_no_rounding():
    assert mean([1, 2, 3]) == 2.0


def test_sound_with_no_rounding_in_that_part():
    assert stats.mean_and_root([1, 2, 3])[0] == 2.0


def test_sound_against_another_function():
    assert mean([0.1, 0.2]) == approx(stats.add(0.05, 0.1))


def test_sound_with_state_behind_a_tie():
    stats.SHIFT.append(1.0)
    assert stats.shifted(0.1)[0] == approx(1.1)


def test_failing_by_overflow():
    assert stats.softmax(np.array([1000.0, 1000.0])) == approx([0.5, 0.5])


def test_sound_against_another_call():
    assert mean([0.1, 0.2]) == approx(mean([0.2, 0.1]))


def test_fragile_decorated():
    assert stats.tripled(0.1) == 0.30000000000000004


def test_unchecked_only_three_times():
    TURNS.append(mean([0.5]))
    assert len(TURNS) <= 3


def test_fragile_digits_before_a_tie():
    assert stats.levels(0.6, 0.1)[3] == 0.30000000000000004


def test_failing_by_an_error():
    assert mean([0.5]).rounded == 0.5


def test_sound_enum():
    assert stats.add(0.1, Rate.LOW) == approx(0.17)


def test_sound_array():
    np.testing.assert_allclose(sigmoid(np.array([0.0, 1.0])), [0.5, 0.7310585786], rtol=1e-9)


def test_sound_fixture_and_property(running):
    assert running.mean == approx(0.15)


def test_sound_chain():
    assert stats.logit(sigmoid(0.3)) == approx(0.3, rel=1e-12)


def test_sound_same_call_twice():
    assert (first := sigmoid(0.3)) == sigmoid(0.3) and first == approx(0.574442517)


def test_sound_in_place():
    stats.normalize(xs := np.array([1.0, 2.0]))
    assert xs == approx([1 / 3, 2 / 3])


def test_sound_raises():
    with pytest.raises(ValueError, match="no probability"):
        stats.probability(1.5)


def test_sound_seeded():
    np.random.seed(0)
    assert stats.noisy(1.0) == approx(2.764052346)


def test_sound_callback():
    assert stats.integrate(lambda x: x * x, 0, 1) == approx(0.328125)


def test_sound_monkeypatched(monkeypatch):
    monkeypatch.setattr(stats, "SCALE", 3.0)
    assert stats.scaled(0.1) == approx(0.3)


def test_sound_deep_recursion():
    assert stats.factorial(400) == math.factorial(400)


def test_sound_cached_and_closure():
    assert stats.halve(stats.cached_root(2.0)) == approx(0.70710678)


def test_sound_temporary_file(tmp_path):
    (tmp_path / "x").write_text(repr(mean([0.1, 0.2])))
    assert float((tmp_path / "x").read_text()) == approx(0.15)


def test_sound_float32():
    assert stats.in_single([0.1, 0.2, 0.4]) == approx(0.7 / 3, rel=1e-5)


def test_sound_imported_late():
    from mylib.late import double

    assert double(0.25) == 0.5


class TestUnit(unittest.TestCase):
    def setUp(self):
        self.running = Running().push(1.1)

    def test_sound_method(self):
        self.assertAlmostEqual(self.running.push(2.2).mean, 1.65)

    def test_fragile_in_a_subtest(self):
        for x, want in ((5, 0.5), (3, 0.3)):
            with self.subTest(x):
                self.assertEqual(Running.tenth(x), want)


def test_wrong_count():
    assert steps_to_reach(1.0, 0.1) == 11


def test_wrong_cancellation():
    assert stats.one_minus_cos(1e-8) == 0.0


def test_wrong_variance():
    assert stats.variance([1e8 + 0.5, 1e8 + 1.5, 1e8 + 2.5]) != approx(2 / 3, rel=0.1)


def test_fragile_digits():
    assert stats.add(0.1, 0.2) == 0.30000000000000004


def test_fragile_nearest_digits():
    assert sigmoid(1.0) == 0.7310585786300049


def test_fragile_tolerance():
    assert stats.variance([100.1, 100.2, 100.3]) == approx(0.02 / 3, abs=2e-12, rel=0)


def test_fragile_rounding_tie():
    assert stats.price(2.5, 0.07) == round(2.5 * 1.07, 2)


def test_fragile_tie_in_the_test():
    assert round(mean([0.1234, 0.1235]), 4) == round((0.1234 + 0.1235) / 2, 4)


def test_fragile_threshold():
    assert steps_to_reach(0.6, 0.1) == 6


def test_fragile_rounded_argument():
    assert stats.whole_part(stats.third(1), 3) == 1


def test_fragile_object():
    assert Point(0.1, 1.0) + Point(0.2, 1.0) == Point(0.30000000000000004, 2.0)


def test_fragile_in_place():
    stats.normalize(xs := np.array([1.0, 2.0]))
    assert xs[0] == 1 / 3


def test_fragile_printed(capsys):
    stats.show_root(2)
    assert capsys.readouterr().out == "root: 1.4142135623730951\n"


def test_fragile_text():
    assert stats.describe(0.2) == "a tenth more is 0.30000000000000004"


def test_loose_tolerance():
    assert mean([0.1, 0.2]) == approx(0.15, rel=0.05)


def test_loose_shape():
    assert sigmoid(np.ones(3)).shape == (3,)


def test_failing_stale():
    assert mean([0.00001]) == approx(0.0001)


def test_failing_by_rounding():
    assert steps_to_reach(1.0, 0.1) == 10


def test_failing_both():
    assert steps_to_reach(1.0, 0.1) == 12


def test_failing_with_no_call():
    raise RuntimeError("broken")


def test_unchecked_no_call():
    assert 0.1 + 0.2 == 0.30000000000000004


def test_unchecked_not_exact():
    assert stats.bits(1.0) == 1 / 3


def test_unchecked_random_input():
    x = np.random.default_rng().random()
    assert mean([x]) == x


def test_unchecked_random_target():
    assert stats.jitter(1.0) == approx(1.0)


def test_unchecked_random_but_steady():
    assert stats.add(0.1, 0.2 * (random.random() < 2)) == 0.30000000000000004


def test_unchecked_only_once():
    LOG.append(mean([0.1, 0.2]))
    assert len(LOG) == 1


def test_sound_after_that():
    assert len(LOG) == 1 and mean([0.5]) == 0.5


def test_unchecked_shared_fixture(shared):
    assert shared.push(0.1).count == 1


def test_sound_shared_fixture_is_unspoilt(shared):
    assert shared.mean == approx(0.1)


def test_unchecked_writes():
    with Path("runs.txt").open("a") as file:
        file.write("once\n")
    assert stats.add(0.1, 0.2) == 0.30000000000000004


def test_unchecked_endless():
    steps_to_reach(1.0, 0.0)


def test_unchecked_exit():
    os._exit(0)


@pytest.mark.skip
def test_unchecked_skipped():
    assert mean([1.0]) == 2


@pytest.mark.xfail
def test_unchecked_expected_failure():
    assert mean([1.0]) == 2


def test_unchecked_no_fixture(absent):
    assert mean([1.0]) == absent
