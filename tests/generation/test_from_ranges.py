"""Generating from an author's ranges and mistakes."""

import numpy as np
import pytest

import exactref
from exactref.errors import InputError
from exactref.generation import fresh_cases, known_mistakes, simpler, solutions


def halvings(x, tol):
    count = 0
    while x > tol:
        x, count = x / 2, count + 1
    return count


RANGES = {"x": (1, 100), "tol": (1e-3, 2)}
HALVINGS = exactref.Exercise(halvings, RANGES)


def inputs_of(exercise, n=None, **options):
    return [case.args for case in exactref.generate(exercise, n, seed=0, **options).cases]


@pytest.fixture(scope="module")
def inputs():
    return inputs_of(HALVINGS, 16)


@pytest.mark.parametrize("factor", [0.999, 1.001])
def test_cases_beside_a_boundary_catch_a_fudge(inputs, factor):
    assert any(halvings(**args) != halvings(args["x"], args["tol"] * factor) for args in inputs)


def test_the_only_ties_are_of_copies(inputs):
    ties = [args for args in inputs if args["x"] / 2 ** halvings(**args) == args["tol"]]
    assert ties
    assert all(args["x"] == args["tol"] for args in ties)


def test_cases_reach_the_ends_of_their_ranges_and_no_further(inputs):
    for name, ends in RANGES.items():
        values = [args[name] for args in inputs]
        assert (min(values), max(values)) == ends


@pytest.mark.slow
def test_a_seed_fixes_the_suite(inputs):
    other = exactref.generate(HALVINGS, 16, seed=1)
    assert inputs_of(HALVINGS, 16) == inputs != [case.args for case in other.cases]


def test_every_kind_of_range():
    def function(A, n: int, mode, fixed, tail, flag: bool, unused=1.0):
        return n

    ranges = {
        "A": [[(1, 1.0001), {0}]] * 2,
        "n": (2, 4),
        "mode": {"sum", "mean"},
        "fixed": 0.5,
        "tail": lambda rng, args: [rng.randint(1, 9)] * args["n"],
    }
    drawn = [r.case.args for r in fresh_cases(exactref.Exercise(function, ranges), 40, seed=0)]
    assert {(args["n"], len(args["tail"])) for args in drawn} == {(2, 2), (3, 3), (4, 4)}
    assert len({(args["mode"], args["flag"], args["fixed"]) for args in drawn}) == 4
    assert len({args["A"][0][0] for args in drawn}) > 10
    assert list(drawn[0]) == ["A", "n", "mode", "fixed", "tail", "flag"]


def test_simpler_inputs_stay_in_range_and_come_to_an_end():
    exercise, args = HALVINGS, {"x": 37.2519, "tol": 0.0123}
    for _ in range(9):
        proposals = list(simpler(exercise, args))
        assert all(
            low <= p[name] <= high for p in proposals for name, (low, high) in RANGES.items()
        )
        args = proposals[-1] if proposals else args
    assert (args, proposals) == ({"x": 1.0, "tol": 1.0}, [])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ranges": {"y": (0, 1)}}, "ranges has 'y', but the parameters of halvings are x, tol"),
        ({"ranges": {"x": (2, 1)}}, r"range of x is \(2, 1\), but must be \(low, high\)"),
        ({"ranges": {"x": [0, 1]}}, r"range of x\[0\] is 0, but must be \(low, high\)"),
        ({"ranges": {"x": (0, 1)}}, "halvings has no range for tol"),
        ({"ranges": {"x": (0, 1), "tol": lambda: 1}}, "the range of tol: TypeError"),
        (
            {"ranges": RANGES, "mistakes": [lambda x: 0]},
            "must be a function with the parameters of halvings",
        ),
        ({"rtol": -1}, "rtol is -1"),
    ],
)
def test_a_faulty_exercise_is_named(options, message):
    with pytest.raises(InputError, match=message):
        exactref.generate(exactref.Exercise(halvings, **options))


def test_no_case_has_an_int_where_others_have_a_float():
    suite = exactref.generate(exactref.Exercise(lambda x: max(0, x), {"x": (-1, 1)}), 5, seed=0)
    assert {type(result.expected) for result in suite.results} == {float}
    assert 0 in [result.expected for result in suite.results]


def test_ranges_in_which_nothing_runs_give_the_cause():
    with pytest.raises(InputError, match=r"no input from the ranges is valid.*ZeroDivisionError"):
        exactref.generate(exactref.Exercise(lambda x: x / 0, {"x": (1, 2)}))


def test_mistakes_may_raise_print_or_hang(monkeypatch, capsys):
    def wild(x, tol):
        """Anything can
        happen."""
        print(x)
        while x > 5:
            pass
        return np.array([1 / x])

    monkeypatch.setattr(solutions, "_FIRST_SECONDS", 0.1)
    mistake = known_mistakes(exactref.Exercise(halvings, mistakes=[wild]))[0]
    fine, raises, hangs = mistake.answers([{"x": x, "tol": 1.0} for x in (2.0, 0.0, 9.0)])
    assert (mistake.name, mistake.sentence) == ("wild", "Anything can happen.")
    assert (fine, type(raises), type(hangs)) == ([0.5], ZeroDivisionError, TimeoutError)
    assert capsys.readouterr().out == ""


def test_inputs_of_varying_length_are_not_all_the_shortest():
    def shares(scores):
        return [score / sum(scores) for score in scores]

    def draw(rng, args):
        return [round(rng.uniform(1, 9), 1) for _ in range(rng.randint(1, 6))]

    cases = exactref.generate(exactref.Exercise(shares, {"scores": draw}), seed=0).cases
    lengths = sorted(len(case.args["scores"]) for case in cases)
    assert lengths[:2] == [1, 2] and lengths[-4] >= 3


def test_a_mistake_may_read_an_unset_variable_but_not_a_misspelt_one():
    def unset(x, tol):
        while x > tol:
            x = last = x / 2
        return last

    exercise = exactref.Exercise(halvings, mistakes=[unset, lambda x, tol: toll])  # noqa: F821
    first, second, *_ = known_mistakes(exercise)
    assert isinstance(*first.answers([{"x": 1.0, "tol": 2.0}]), UnboundLocalError)
    with pytest.raises(InputError, match="NameError: name 'toll'"):
        second.answers([{"x": 1.0, "tol": 2.0}])
