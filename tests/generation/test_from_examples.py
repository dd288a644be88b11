"""`generate --like`, judged by wrong and right solutions that it has not seen."""

import gc
import json
import math

import numpy as np
import pytest
from click.testing import CliRunner

import exactref
from exactref.answers import agrees, leaves, plain
from exactref.cli import main
from exactref.errors import InputError
from exactref.generation import fresh_cases
from exactref.generation.domain.inference import infer_domain
from exactref.generation.search import screening
from exactref.generation.search.line_count import counting_lines


def suite_of(function, like, n=11, **options):
    return exactref.generate(function, n, like=like, seed=0, **options)


def passes(solution, suite):
    def answer(args):
        try:
            return plain(solution(**args))
        except (ArithmeticError, LookupError, ValueError) as error:
            return error

    return all(agrees(case.claimed, answer(case.args), case.tolerance) for case in suite.cases)


def softmax(scores, temperature=1.0):
    top = max(scores)
    weights = [math.exp((score - top) / temperature) for score in scores]
    return [weight / sum(weights) for weight in weights]


SCORES = [
    {"scores": [1.0, 2.0, 3.0]},
    {"scores": [0.5, -1.0], "temperature": 2.0},
    {"scores": [2.0, 0.0, 1.0, 4.0], "temperature": 0.5},
]


def test_a_suite_catches_subtle_mistakes_and_passes_another_form():
    def through_logs(scores, temperature=1.0):
        z = np.array(scores) / temperature
        return np.exp(z - np.logaddexp.reduce(z))

    def unshifted(scores, temperature=1.0):
        weights = [math.exp(score / temperature) for score in scores]
        return [weight / sum(weights) for weight in weights]

    def keeps_the_dtype(scores, temperature=1.0):
        return np.array(softmax(scores, temperature)).astype(np.array(scores).dtype)

    def in_float32(scores, temperature=1.0):
        return np.float32(softmax(scores, temperature))

    def other_default(scores, temperature=0.5):
        return softmax(scores, temperature)

    suite = suite_of(softmax, SCORES, valid=lambda scores, temperature=1: temperature > 0)
    assert len(suite.cases) == 11 and {r.verdict for r in suite.results} == {"safe"}
    assert passes(through_logs, suite)
    for wrong in (unshifted, keeps_the_dtype, in_float32, other_default):
        assert not passes(wrong, suite), wrong.__name__
    numbers = [x for case in suite.cases for x in leaves(dict(case.args)) if x]
    assert all(1e-12 <= abs(x) <= 1e6 and float(f"{x:.6g}") == x for x in numbers)


@pytest.mark.slow
def test_ties_are_tested_only_where_every_formula_has_them():
    def steps(x, rate, tol):
        count = 0
        while x > tol:
            x, count = x * rate, count + 1
        return count

    def by_logs(x, rate, tol):
        return max(0, math.ceil((math.log(tol) - math.log(x)) / math.log(rate)))

    like = [
        {"x": 8.0, "rate": 0.5, "tol": 0.3},
        {"x": 0.7, "rate": 0.25, "tol": 1.5},
        {"x": 20.0, "rate": 0.9, "tol": 0.01},
    ]
    suite = suite_of(steps, like, 24)
    assert passes(by_logs, suite)
    assert any(case.args["x"] == case.args["tol"] and "tie" in case.tags for case in suite.cases)


def test_a_rate_of_zero_does_not_fail_a_solution_that_interpolates():
    def normalised(g, v, beta):
        return 1 / math.sqrt(beta * v + (1 - beta) * g * g)

    domain = infer_domain(exactref.Exercise(normalised), [{"g": 0.5, "v": 0.2, "beta": 0.9}])
    screen = screening.Screen(domain, "float64", None)
    for g in (1.0, 1e-3, 1e-5, 1e-7):
        screened = screen.screened({"g": g, "v": 1.0, "beta": 0.0})
        interpolated = 1 / math.sqrt(1.0 + (g * g - 1.0))
        assert agrees(screened.answer, interpolated, screened.tolerance) if screened else g < 1e-3


def test_the_garbage_collector_moves_no_case():
    def lists(n):
        return len([[] for _ in range(n)])

    def lines():
        with counting_lines(lists, math.inf) as counter:
            lists(5000)
        return counter.lines

    quiet = lines()
    gc.callbacks.append(callback := lambda *_: None)
    try:
        assert lines() == quiet
    finally:
        gc.callbacks.remove(callback)


def test_rounded_answers_keep_clear_of_the_boundaries():
    def share(hits, total):
        return round(hits / total, 1)

    like = [{"hits": 1, "total": 3}, {"hits": 7, "total": 8}, {"hits": 5, "total": 21}]
    cases = suite_of(share, like, 30).cases
    assert all(20 * case.args["hits"] / case.args["total"] % 2 != 1 for case in cases)


def test_valid_decides_and_every_case_can_be_passed_to_it():
    def scaled_mean(xs, scale=2.0, shift=0.0):
        return scale * sum(xs) / len(xs) + shift

    def valid(xs, scale):
        return len(xs) > 0 and scale > 1 and max(xs) < 50

    like = [{"xs": [1.0, 2.0]}, {"xs": [3.0, 4.5], "scale": 3.0}, {"xs": [0.5, 6.0]}]
    inputs = [case.args for case in suite_of(scaled_mean, like, valid=valid).cases]
    assert all(valid(**args) for args in inputs)
    assert {1, 2} < {len(args["xs"]) for args in inputs}
    assert min(x for args in inputs for x in args["xs"]) < 0


def test_the_references_own_guard_replaces_an_assumed_bound():
    def decayed(x, rate):
        if not 0 < rate < 1:
            raise ValueError("rate")
        return x * min(rate, 0.5)

    like = [{"x": 1.0, "rate": 0.1}, {"x": -2.0, "rate": 0.2}, {"x": 3.0, "rate": 0.25}]
    assert 0.5 < max(case.args["rate"] for case in suite_of(decayed, like).cases) < 1


def test_input_unlike_the_examples_comes_only_where_the_reference_has_a_branch_for_it():
    def entropy(p):
        if not p:
            return None
        return -sum(x * math.log(x) for x in p if x > 0)

    like = [{"p": [0.5, 0.5]}, {"p": [0.2, 0.7, 0.1]}, {"p": [0.4, 0.1, 0.3, 0.2]}]
    inputs = [case.args["p"] for case in suite_of(entropy, like).cases]
    assert [] in inputs and any(0 in p for p in inputs)
    assert all(min(p) >= 0 and math.isclose(sum(p), 1) for p in inputs if p)


def test_a_length_that_all_examples_have_is_kept_only_if_the_reference_needs_it():
    def farthest(points):
        return max(math.hypot(point[0], point[1]) for point in points)

    like = [{"points": [[1.0, -2.0], [0.5, n], [-3.0, 1.0]]} for n in (-1.0, 2.0, 5.0)]
    shapes = {np.shape(case.args["points"]) for case in suite_of(farthest, like).cases}
    assert len(shapes) > 2 and {width for _, width in shapes} == {2}


def test_a_careful_formula_is_told_from_one_that_cancels():
    def variance(xs):
        mean = sum(xs) / len(xs)
        return sum((x - mean) ** 2 for x in xs) / len(xs)

    like = [{"xs": [1.0, 4.0, 2.5]}, {"xs": [-1.0, 3.0]}, {"xs": [2.0, 0.5, 7.0, 1.0]}]
    suite = suite_of(variance, like)
    assert passes(lambda xs: np.var(xs), suite)
    assert not passes(lambda xs: np.mean(np.square(xs)) - np.mean(xs) ** 2, suite)


def test_ranges_and_solutions_add_to_the_examples():
    def fails_if_long(scores, temperature=1.0):
        return softmax(scores, temperature) if len(scores) < 5 else []

    def wrong_on_three(scores, temperature=1.0):
        return softmax(scores, temperature) if len(scores) != 3 else []

    exercise = exactref.Exercise(softmax, {"temperature": (10, 20)})
    suite = suite_of(exercise, SCORES, right=[fails_if_long], wrong=[wrong_on_three])
    assert all(10 <= case.args["temperature"] <= 20 for case in suite.cases)
    assert passes(fails_if_long, suite) and not passes(wrong_on_three, suite)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"like": ()}, "softmax has no range for scores, and no examples.*--like.*--cases"),
        ({"like": [{"score": [1.0]}]}, "no parameter 'score'. Did you mean scores"),
        ({"like": [{"scores": []}]}, "no example runs.*ValueError"),
        ({"valid": lambda scores: len(scores) > 2}, "valid returns False for case 'case-2'"),
        ({"like": SCORES[0]}, "must be a list of cases"),
        ({"valid": "valid"}, "must be a function or file.py:name"),
        ({"valid": lambda x: True}, "valid must take the parameters of softmax"),
        ({"valid": lambda scores: 1 / 0}, "valid fails on case 'case-1'.*ZeroDivisionError"),
        ({"valid": lambda scores: str(scores) in str(SCORES)}, "no input like the"),
    ],
)
def test_what_cannot_serve_is_named(options, message):
    with pytest.raises(InputError, match=message):
        exactref.generate(softmax, **{"like": SCORES, **options})


def test_the_report_shows_assumptions_the_score_and_surviving_lines(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ref.py").write_text(
        "def clipped(x, limit):\n    if x > limit:\n        return limit\n    return x\n"
    )
    rows = [(1.0, 2.0), (-3.0, 1.5), (4.0, 0.5)]
    (tmp_path / "like.csv").write_text("x,limit\n" + "".join(f"{x},{y}\n" for x, y in rows))
    command = ["generate", "ref.py:clipped", "--like", "like.csv", "-n", "6", "-o", "out.json"]
    text = CliRunner().invoke(main, command).output
    assert "Assumed from the examples:\nlimit > 0" in text
    assert "\n  ref.py:2: if x >= limit:\n" in text and "mutation score" in text
    assert CliRunner().invoke(main, [*command, "--check"]).exit_code == 0
    data = json.loads(CliRunner().invoke(main, [*command, "--format", "json"]).output)
    assert "ref.py:2: if x >= limit:" in data["survivors"] and 0.8 < data["mutation_score"] < 1


def test_only_small_lists_are_given_in_ints():
    """Large ints wrap in a right NumPy solution, and torch refuses an int for some settings."""

    def scaled(near, far, rate):
        return rate * (sum(near) + sum(far))

    like = [
        {"near": [1.5, -2.5], "far": [20000.5, -70000.25], "rate": 1.0},
        {"near": [4.5, 0.25], "far": [-30000.5, 90000.75], "rate": 2.0},
    ]
    suite = exactref.generate(scaled, 30, like=like, seed=0)
    args = [exactref.find_exercise(scaled).received(case.args) for case in suite.cases]
    ints = [x for each in args for x in [*each["near"], *each["far"]] if type(x) is int]
    assert ints and max(map(abs, ints)) <= 100
    assert {type(each["rate"]) for each in args} == {float}


START = np.array([1.0, 2.0])


def test_a_mutant_that_writes_to_a_global_changes_neither_it_nor_any_answer():
    def decayed(rate, steps):
        w = START.copy()
        for _ in range(steps):
            w -= rate * w
        return w

    suite = suite_of(decayed, [{"rate": 0.1, "steps": 2}, {"rate": 0.25, "steps": 5}], 4)
    assert START.tolist() == [1.0, 2.0]
    assert passes(lambda rate, steps: np.array([1, 2]) * (1.0 - rate) ** steps, suite)


def test_the_references_cache_hides_no_mutant():
    known = {}

    def survival(n, p):
        if (n, p) not in known:
            known[n, p] = (1 - p) ** n
        return known[n, p]

    suite = suite_of(survival, [{"n": 2, "p": 0.1}, {"n": 5, "p": 0.3}, {"n": 3, "p": 0.25}], 4)
    caught = {
        mistake.mutation.partition(": ")[2] for mistake in {*suite.mistakes} - {*suite.survivors}
    }
    assert "known[n, p] = (1 + p) ** n" in caught and not known


def test_long_examples_give_cases_that_can_be_read():
    like = [{"xs": [n % 17 / 4 for n in range(size)]} for size in (2000, 3001)]
    cases = suite_of(lambda xs: sum(xs) / len(xs), like, 4).cases
    assert all(len(case.args["xs"]) < 300 for case in cases)


@pytest.mark.parametrize("extreme", [10**400, 1.7e308, 5e-324])
def test_an_example_may_lie_at_the_ends_of_the_float_range(extreme):
    def sign(x):
        return (x > 0) - (x < 0)

    like = [{"x": extreme}, {"x": type(extreme)(3)}, {"x": type(extreme)(8)}]
    assert [case.claimed for case in suite_of(sign, like, 3).cases] == [1, 1, 1]


def test_examples_past_the_budget_name_the_option_that_raises_it(monkeypatch):
    def spin(x):
        for _ in range(300_000):
            x = x / 2
        return x

    monkeypatch.setattr(screening, "_SECONDS", 0.005)
    with pytest.raises(exactref.BudgetError, match=r"no example is cheap enough.*--budget"):
        suite_of(spin, [{"x": 1.5}])


def test_text_that_spells_a_number_reaches_right_solutions_as_text():
    def share_of_ones(bits: str):
        return bits.count("1") / len(bits)

    like = [{"bits": "1011"}, {"bits": "10"}, {"bits": "110100"}]
    suite = suite_of(share_of_ones, like, 4, right={"itself": share_of_ones})
    assert not suite.spared and passes(share_of_ones, suite)


def test_solution_files_get_the_arrays_that_the_examples_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ref.py").write_text("def total(xs):\n    return sum(xs)\n")
    (tmp_path / "right.py").write_text("def total(xs):\n    return xs.sum()\n")
    like = {"arrays": ["xs"], "cases": [{"xs": [1.5, 2.0]}, {"xs": [0.5, -3.0, 4.0]}]}
    (tmp_path / "like.json").write_text(json.dumps(like))
    ran = CliRunner().invoke(main, "generate ref.py:total --like like.json --right right.py -n 3")
    assert (ran.exit_code, "is given as right" in ran.stderr) == (0, False), ran.stderr


def wrapped(angle):
    return math.degrees(math.atan2(math.sin(math.radians(angle)), math.cos(math.radians(angle))))


def test_an_answer_far_under_the_examples_is_an_extreme_case():
    def through_acos(angle):
        return math.degrees(math.acos(math.cos(math.radians(angle))))

    like, valid = (
        [{"angle": 10.0}, {"angle": 75.5}, {"angle": 160.0}],
        lambda angle: 0 <= angle < 170,
    )
    assert passes(through_acos, suite_of(wrapped, like, valid=valid))
    extreme = suite_of(wrapped, like, valid=valid, with_tags=["extreme-scale"])
    assert any(0 < case.claimed < 0.1 and "extreme-scale" in case.tags for case in extreme.cases)


def test_a_tiny_answer_comes_where_the_reference_has_a_branch_for_it():
    def length(xs):
        size = math.sqrt(sum(x * x for x in xs))
        return size if size > 0.05 else size / 2

    suite = suite_of(length, [{"xs": [30.0, 40.0]}, {"xs": [12.5, 50.0, 20.0]}])
    assert not passes(lambda xs: math.hypot(*xs), suite)


def test_a_suites_own_corners_do_not_bring_tinier_fresh_cases():
    like = [{"angle": angle} for angle in (0.125, 20.0, 50.0, 64.0, 97.5, 120.0, 160.0)]
    fresh = fresh_cases(exactref.Exercise(wrapped), 150, 0, like=like)
    assert min(result.expected for result in fresh if result.expected) >= 0.5
