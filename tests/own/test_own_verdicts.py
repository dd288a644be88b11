"""Verdicts on users' own exercises, with their witnesses and causes."""

import inspect
import logging
import math
import re
import sys
from decimal import Decimal

import numpy as np
import pytest

import exactref
from exactref import verdicts
from exactref.answers import agrees
from exactref.records import Case, Settings, Tolerance
from exactref.reports.cases import case_details


def judge(function, tolerance=None, settings=Settings(), **args):  # noqa: B008
    return verdicts.assess(
        exactref.Exercise(function), [Case("a", args, tolerance=tolerance)], settings
    )[0]


def steps_to(step, goal):
    total = count = 0
    while total < goal:
        total += step
        count += 1
    return count


def test_a_decimal_tie_is_fragile_with_its_witness_and_line():
    result = judge(steps_to, step=0.1, goal=1.0)
    assert (result.expected, result.verdict, result.margin, result.near) == (10, "fragile", 0, True)
    assert result.fragility[:3] == ("the reference on floats", steps_to(0.1, 1.0), "tie")
    line = inspect.getsourcelines(steps_to)[1] + 2
    assert result.margin_at == {"file": __file__, "line": line, "source": "while total < goal:"}
    assert result.proved is None


def test_a_binary_tie_and_a_wide_margin_are_safe():
    tie, wide = judge(steps_to, step=0.25, goal=1.0), judge(steps_to, step=0.3, goal=1.0)
    assert (tie.expected, tie.verdict, tie.margin, tie.tolerance) == (4, "safe", 0, None)
    assert (wide.expected, wide.verdict, wide.margin, wide.near) == (4, "safe", 0.1, False)


def test_a_tie_with_no_witness_is_unproven_and_says_why():
    result = judge(lambda n: int(n * 0.2), n=5)
    assert (result.expected, result.verdict, result.fragility) == (1, "unproven", None)
    assert "does not decide the comparison at" in result.reason


def test_a_tie_that_decides_nothing_is_harmless():
    result = judge(lambda a, b: max(a * 3, b), a=0.1, b=0.3)
    assert (result.expected, result.verdict, result.margin) == (0.3, "safe", None)


def test_a_switch_at_zero_is_not_the_closest_comparison():
    assert judge(lambda x, on: x * 2 if on or x > 4 else x, x=5.0, on=0.0).margin == 0.25


def test_a_margin_under_the_float_range_keeps_its_digits():
    assert judge(lambda x: 1 + x * x > 1, x=3e-200).margin == Decimal("9e-400")


def test_a_decimal_tie_is_fragile_under_either_reading():
    for reading in ("written", "stored"):
        result = judge(lambda x: x * 10 == 1, settings=Settings(reading=reading), x=0.1)
        assert (result.expected, result.verdict) == (reading == "written", "fragile")


def test_float32_has_its_own_verdict():
    args = {"step": 0.1, "goal": 1.00000001}
    assert judge(steps_to, **args).verdict == "safe"
    assert judge(steps_to, settings=Settings("float32"), **args).verdict == "fragile"


def test_the_tolerance_of_a_case_decides():
    def cancels(x):
        return (1 + x) - 1

    assert judge(cancels, x=1e-9).fragility.cause == "cancellation"
    assert judge(cancels, Tolerance(1e-5, 0), x=1e-9).verdict == "safe"


@pytest.mark.parametrize("x", [1e-200, 1.0, 1e200])
def test_the_default_tolerance_fails_zeros_and_a_float32_slip(x):
    result = judge(lambda x: [x * 0.7, x * 0.1 + x * 0.2 - x * 0.3], x=x)
    assert result.verdict == "safe"
    assert not agrees(result.expected, [0.0, 0.0], result.tolerance)
    assert not agrees(result.expected, [x * float(np.float32(0.7)), 0.0], result.tolerance)


def test_a_rounding_boundary_is_fragile():
    grader = Tolerance(0, 1e-9, decimals=2)
    clear = judge(lambda x: x * 3, grader, x=0.111)
    assert (clear.expected, clear.verdict) == (0.33, "safe")
    assert judge(lambda x: x * 3, grader, x=0.115).verdict == "fragile"


@pytest.mark.parametrize(("function", "expected"), [(np.sign, 1.0), (math.floor, 10**17)])
def test_whole_results_are_typed_and_judged_as_floats_give_them(function, expected):
    result = judge(lambda x: function(x), x=1e17)
    assert (repr(result.expected), result.verdict) == (repr(expected), "safe")


@pytest.mark.parametrize("function", [lambda x: 1 / x, math.log, lambda x: math.sqrt(x - 1)])
def test_a_reference_may_catch_a_domain_error(function):
    def guarded(x):
        try:
            return function(x)
        except (ZeroDivisionError, ValueError):
            return None

    assert judge(guarded, x=0.0)[1:3] == (None, "safe")


def test_overflow_is_fragile():
    result = judge(lambda x: x**2 / x, x=1e200)
    assert result.fragility[1:3] == ("raises OverflowError", "overflow")


def test_floats_that_never_end_are_not_called_safe():
    result = judge(steps_to_from, start=1e17, goal=Decimal("100000000000000100.0"))
    assert (result.expected, result.fragility.answer) == (100, "does not end")


def steps_to_from(start, goal):
    count = 0
    while start < goal:
        start, count = start + 1, count + 1
    return count


def test_prints_and_mutation_leave_no_trace(capsys):
    def rude(xs, seen=[]):  # noqa: B006
        print(f"{xs[0]:.2f}", xs)
        seen.append(1)
        xs[0] += len(seen)
        return xs

    xs = [0.5]
    result = judge(rude, xs=xs)
    assert (result.expected, result.verdict, xs) == ([1.5], "safe", [0.5])
    assert capsys.readouterr().out == ""


def test_ints_that_stand_for_floats_accept_floats():
    def share(hits, tries):
        return (hits / tries if tries else 0), hits

    cases = [{"hits": 0, "tries": 0}, {"hits": 1, "tries": 4}]
    assert repr([r.expected for r in exactref.check(share, cases)]) == "[[0.0, 0], [0.25, 1]]"
    claims = [{"x": 3, "expected": 6.0, "rtol": 1e-10}, {"x": 3, "expected": 6.0}]
    assert repr([r.expected for r in exactref.check(lambda x: 2 * x, claims)]) == "[6.0, 6]"


def test_a_case_past_the_budget_names_the_option_that_runs_it(monkeypatch):
    monkeypatch.setattr("exactref.verdicts.exact_runs.MAX_OWN_OPERATIONS", 100)
    cases = [{"step": 0.25, "goal": 40.0}, {"step": 0.25, "goal": 1.0}]
    long, short = exactref.check(steps_to, cases)
    assert (long.verdict, short.expected) == ("unchecked", 4)
    assert "--budget" in long.reason
    assert exactref.check(steps_to, cases, budget=2)[0].expected == 160


def test_labels_that_spell_numbers_stay_text():
    def first(labels):
        return sorted(labels)[0], len(set(labels))

    def expected(function, value):
        return exactref.check(function, [{"labels": value}])[0].expected

    assert expected(first, ["10", "9"]) == ["10", 2]
    assert expected(first, ["a", "1", "1.0"]) == ["1", 3]
    assert expected(first, ["1/3", "0.5"]) == [1 / 3, 2]
    assert expected(lambda labels: sum(labels), ["1", "2"]) == 3
    with pytest.raises(exactref.InputError, match="annotate labels with float or str"):
        expected(first, ["1", "1.0", "2"])


def distances(x: np.ndarray):
    squares = (x * x).sum(1)
    return np.sqrt(np.maximum(squares[:, None] + squares - 2 * x @ x.T, 0))


def test_terms_that_cancel_to_zero_under_a_root_are_the_cause():
    [result] = exactref.check(
        distances, [{"x": [[0.1, 0.7, 0.3], [1.3, 0.2, 2.9], [0.9, 0.6, 4.1]]}]
    )
    assert result.fragility.cause == "cancellation" and "2 * x @ x.T" in result.fragility.why
    missed = [line for line in case_details(result) if line.startswith("its entry")]
    assert re.fullmatch(r"its entry \[(\d)\]\[\1\] is \S+, and not 0.0", *missed)


def test_the_closest_comparison_with_zero_is_of_the_least_number():
    why = exactref.explain(lambda xs: sum(x > 0 for x in xs), {"xs": [5.0, 1e-9, -3.0]})
    assert "of 1e-9 with 0" in why.evidence[0]


def test_a_long_run_gets_no_float_variants_until_the_budget_allows(monkeypatch):
    def tie(x):
        return sum([x] * 40) * 3 > 1 + 11 * (x > 0)

    monkeypatch.setattr("exactref.verdicts.witnesses.MAX_SAMPLED_OPERATIONS", 20)
    monkeypatch.setattr("exactref.verdicts.witnesses.plain_answer", lambda *_: False)
    [result], [allowed] = (exactref.check(tie, [{"x": 0.1}], budget=n) for n in (1, 9))
    assert (result.verdict, allowed.verdict) == ("unproven", "fragile")
    assert "--budget" in result.reason and len(result.floats) == 1


def test_a_tie_explains_no_gap_far_beyond_its_own():
    def heading(dy, fee):
        return math.atan2(-dy, -1), round(fee, 2)

    cases = [{"dy": dy, "fee": 2.675} for dy in (0.0, 0.5)]  # Floats see a negative zero.
    assert [r.verdict for r in exactref.check(heading, cases)] == ["unchecked", "fragile"]


def test_an_overflow_of_an_argument_blames_no_line():
    [result] = exactref.check(lambda x: x * x / x, [{"x": sys.float_info.max}])
    assert result.fragility.why.startswith("An argument or a constant")


def test_logs_are_dropped_from_the_exact_run(caplog):
    def third(x):
        logging.getLogger("own").warning("a third is %.20f", x / 3)
        logging.warning("of %g", x)
        return x / 3

    [result] = exactref.check(third, [{"x": 0.3}])
    assert (result.expected, result.verdict) == (0.1, "safe")
    assert len(caplog.messages) == 2  # Those of the plain run.
