"""Ranges, the search for pointed inputs, mistakes, and loading an exercise from its file."""

from random import Random

import pytest

import exactref
from exactref import verdicts
from exactref.errors import BudgetError, InputError
from exactref.generation import given_mistakes as mistakes
from exactref.generation import inputs
from exactref.records import FAIR, Case, Settings
from exactref.reference import exact, load_exercise


def halvings(x, tol):
    count = 0
    while x > tol:
        x, count = x / 2, count + 1
    return count


RANGES = {"x": (1, 100), "tol": (1e-3, 2)}


@pytest.fixture(scope="module")
def fair_drafts():
    exercise = exactref.Exercise(halvings, RANGES)
    drafts = inputs.construct(exercise, Random(0))
    results = verdicts.assess(exercise, [Case("", draft.args) for draft in drafts], Settings())
    return [draft for draft, result in zip(drafts, results, strict=True) if result.verdict in FAIR]


@pytest.mark.parametrize(
    ("behaviour", "factor"),
    [
        ("less, a hair from a tie, deciding the answer", 1 - 1e-9),
        ("greater, a hair from a tie, deciding the answer", 1 + 1e-9),
    ],
)
def test_drafts_beside_a_boundary_catch_a_tiny_fudge(fair_drafts, behaviour, factor):
    inputs = [d.args for d in fair_drafts if any(b.endswith(behaviour) for b in d.behaviours)]
    assert inputs
    assert all(halvings(**args) != halvings(args["x"], args["tol"] * factor) for args in inputs)


def test_fair_ties_are_found(fair_drafts):
    ties = [d.args for d in fair_drafts if any("an exact tie" in b for b in d.behaviours)]
    assert ties
    assert all(args["x"] / 2 ** halvings(**args) == args["tol"] for args in ties)


def test_drafts_reach_the_ends_of_their_ranges_and_no_further(fair_drafts):
    for name, ends in RANGES.items():
        values = [draft.args[name] for draft in fair_drafts]
        assert (min(values), max(values)) == ends
        assert {type(value) for value in values} == {float}


def test_a_seed_fixes_the_pool():
    exercise = exactref.Exercise(halvings, RANGES)
    first, again, other = (inputs.construct(exercise, Random(seed)) for seed in (1, 1, 2))
    assert first == again != other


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
    exercise, rng = exactref.Exercise(function, ranges), Random(0)
    drawn = [inputs.draw(exercise, rng).args for _ in range(40)]
    assert {(args["n"], len(args["tail"])) for args in drawn} == {(2, 2), (3, 3), (4, 4)}
    assert len({(args["mode"], args["flag"], args["fixed"]) for args in drawn}) == 4
    assert len({args["A"][0][0] for args in drawn}) > 20
    assert list(drawn[0]) == ["A", "n", "mode", "fixed", "tail", "flag"]


def test_simpler_inputs_stay_in_range_and_come_to_an_end():
    exercise, args = exactref.Exercise(halvings, RANGES), {"x": 37.2519, "tol": 0.0123}
    for _ in range(9):
        proposals = list(inputs.simpler(exercise, args))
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
        ({"mistakes": [lambda x: 0]}, "must be a function with the parameters of halvings"),
        ({"rtol": -1}, "rtol is -1"),
    ],
)
def test_a_faulty_exercise_is_named(options, message):
    with pytest.raises(InputError, match=message):
        exactref.generate(exactref.Exercise(halvings, **options))


def test_a_float_in_one_branch_stops_the_search():
    exercise = exactref.Exercise(lambda x: x if x < 0.5 else x * (1 / 3), {"x": (0, 1)})
    with pytest.raises(InputError, match=r"over 12 digits.* The input was"):
        inputs.construct(exercise, Random(0))


def test_a_result_that_is_now_a_count_and_now_a_float_is_refused():
    with pytest.raises(InputError, match="Write constants as floats"):
        inputs.construct(exactref.Exercise(lambda x: max(0, x), {"x": (-1, 1)}), Random(0))


def test_ranges_full_of_runaways_stop_the_search(monkeypatch):
    monkeypatch.setattr(exact, "MAX_OWN_OPERATIONS", 1000)
    with pytest.raises(BudgetError, match="The input was"):
        inputs.construct(exactref.Exercise(halvings, {"x": (1, 2), "tol": (-1, 1)}), Random(0))


def test_mistakes_may_raise_print_or_hang(monkeypatch, capsys):
    def wild(x, tol):
        """Anything can
        happen."""
        print(x)
        while x > 5:
            pass
        return exactref.array([1 / x])

    monkeypatch.setattr(mistakes, "_FIRST_SECONDS", 0.1)
    (mistake,) = inputs.known_mistakes(exactref.Exercise(halvings, mistakes=[wild]))
    fine, raises, hangs = mistake.answers([{"x": x, "tol": 1.0} for x in (2.0, 0.0, 9.0)])
    assert (mistake.name, mistake.sentence) == ("wild", "Anything can happen.")
    assert (fine, type(raises), type(hangs)) == ([0.5], ZeroDivisionError, TimeoutError)
    assert capsys.readouterr().out == ""


def test_a_file_loads_quietly_with_its_siblings(tmp_path, capsys):
    (tmp_path / "own_sibling.py").write_text("def double(x):\n    return 2 * x\n")
    (tmp_path / "ref.py").write_text(
        "import exactref\nfrom own_sibling import double\nprint('loading')\n"
        "def f(x): return double(x)\nexercise = exactref.Exercise(f, {'x': 4.0})\n"
        "if __name__ == '__main__': raise SystemExit(1)\n"
    )
    for name in ("f", "exercise"):
        exercise = load_exercise(f"{tmp_path / 'ref.py'}:{name}")
        assert (
            exercise.name,
            verdicts.exact_answer(exercise, inputs.draw(exercise, Random(0)).args),
        ) == ("f", 8.0)
    assert verdicts.exact_answer(load_exercise("own_sibling:double"), {"x": 0.1}) == 0.2
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def g(x): pass", "has no function or Exercise 'f'. It has: g."),
        ("\ndef f(x:", "ref.py:2: SyntaxError"),
        ("\nimport absent_module", "ref.py:2: ModuleNotFoundError"),
        ("raise SystemExit(3)", "ref.py:1: SystemExit"),
        ("def f(*args): pass", r"takes \*args"),
        ("def f(x):\n    return y", "ref.py:2: NameError"),
        ("def f(x):\n    assert x < 0", "ref.py:2: AssertionError: assert x < 0."),
        ("def f(x):\n    return f(x)", "ref.py:2: RecursionError"),
        ("def f(x):\n    return {'x': x}", "an answer holds only numbers"),
    ],
)
def test_errors_in_a_file_give_its_line(tmp_path, source, message):
    (tmp_path / "ref.py").write_text(source)
    with pytest.raises(InputError, match=message):
        verdicts.exact_answer(load_exercise(f"{tmp_path / 'ref.py'}:f"), {"x": 1})


def test_inputs_of_varying_length_are_not_all_the_shortest():
    def shares(scores):
        return [score / sum(scores) for score in scores]

    def draw(rng, args):
        return [round(rng.uniform(1, 9), 1) for _ in range(rng.randint(1, 6))]

    cases = exactref.generate(exactref.Exercise(shares, {"scores": draw}), seed=0).cases
    lengths = sorted(len(case.args["scores"]) for case in cases)
    assert lengths[:2] == [1, 2] and lengths[-4] >= 3
