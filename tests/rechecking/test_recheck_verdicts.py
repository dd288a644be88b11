"""One recheck of the project beside this file, whose tests are named for their verdicts."""

import contextlib
import csv
import io
import json
import re
import shutil
from fractions import Fraction
from pathlib import Path
from unittest.mock import Mock

import pytest
from junitparser import JUnitXml

import exactref
from exactref.rechecking.judging import _too_costly
from exactref.reports.formats import render
from exactref.reports.rechecks import recheck_report

PROJECT = Path(__file__).with_name("project")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shutil.copytree(
        PROJECT, tmp_path_factory.mktemp("recheck") / "project", ignore=lambda *_: ["__pycache__"]
    )


@pytest.fixture(scope="module")
def found(folder):
    with contextlib.chdir(folder):
        return exactref.recheck("checks/verdicts.py", "mylib", timeout=1)


@pytest.fixture(scope="module")
def named(found):
    return {
        re.split(r"::|documented\.", test.id)[-1].removeprefix("test_"): test
        for test in found.tests
    }


def report(found, form):
    return render(recheck_report(found, ["checks"], form), form)


def test_each_test_gets_the_verdict_in_its_name(named):
    source = "".join(path.read_text() for path in PROJECT.rglob("*.py"))
    assert len(named) > len(re.findall(r"def test_", source)) > 50
    assert [test for name, test in named.items() if not name.startswith(test.verdict)] == []


def test_nothing_is_edited_and_a_side_effect_happens_once(found, folder):
    files = {path.relative_to(folder): path.read_text() for path in folder.rglob("*.*")}
    assert files.pop(Path("runs.txt")) == "once\n"
    assert files == {path.relative_to(PROJECT): path.read_text() for path in PROJECT.rglob("*.py")}


def test_a_finding_gives_the_line_the_call_and_the_exact_answer(named, folder):
    test, xs = named["wrong_variance"], [10**8 + Fraction(n, 2) for n in (1, 3, 5)]
    assert test.exact == float(sum((x - sum(xs) / 3) ** 2 for x in xs) / 3)
    assert test.call == "variance([100000000.5, 100000001.5, 100000002.5])"
    assert "stats.variance" in (folder / test.file).read_text().splitlines()[test.line - 1]
    doctest = named["wrong_after_digits"]
    assert "(1e-17)" in (folder / doctest.file).read_text().splitlines()[doctest.line - 1]


def test_a_failing_test_is_told_whom_the_exact_answer_sides_with(named):
    names = ("stale", "by_rounding", "both", "with_no_call")
    assert [named[f"failing_{n}"].sides_with for n in names] == ["code", "test", "neither", None]
    assert named["failing_by_overflow"].sides_with == "test"
    assert named["failing_by_an_error"].fix is None
    assert named["failing_on_the_first_call"].call == "mean([0.25])"
    assert "last digits" in named["failing_on_other_floats_digits"].reason


def test_a_tie_is_given_with_its_source_line(named):
    assert "return round(net * (1 + rate), 2)" in named["fragile_rounding_tie"].reason
    assert "while total < goal:" in named["fragile_threshold"].reason
    assert named["fragile_tie_in_the_test"].cause == "tie"
    assert named["fragile_digits_before_a_tie"].cause == "last digits"


def test_the_tolerance_that_rounding_needs_stands_beside_the_accepted_one(named):
    test = named["fragile_tolerance"]
    assert 1e-12 < test.accepted.allowed(test.exact) <= 2e-12
    assert 2e-12 < abs(test.witness - test.exact) <= test.needed.allowed(test.exact) < 1e-9


def test_the_text_leads_with_what_matters_and_counts_last_digits_in_one_line(found):
    text = report(found, "text")
    places = [text.index(f": {word}") for word in ("failing", "wrong", "fragile", "loose")]
    assert places == sorted(places)
    assert len(re.findall(r"^\d+ tests: fragile only for .* 17 digits", text, re.M)) == 1
    assert "test_fragile_digits" not in text and "test_sound" not in text


def test_formats_for_programs_hold_every_test(found):
    ids = sorted(test.id for test in found.tests)
    assert sorted(test["id"] for test in json.loads(report(found, "json"))["tests"]) == ids
    assert sorted(row["test"] for row in csv.DictReader(io.StringIO(report(found, "csv")))) == ids
    [suite] = JUnitXml.fromstring(report(found, "junit").encode())
    assert sorted(case.name for case in suite) == ids
    assert suite.failures == sum(t.verdict in ("failing", "wrong", "fragile") for t in found.tests)


@pytest.mark.parametrize("form", ["markdown", "html", "github"])
def test_formats_for_people_give_the_finding(found, form):
    assert "0.6666666666666666" in report(found, form)


def test_diff_finds_a_regression_and_a_fix(found, write):
    data = json.loads(report(found, "json"))
    write("old.json", data)
    sound, wrong = (next(t for t in data["tests"] if t["verdict"] == v) for v in ("sound", "wrong"))
    sound["verdict"], wrong["verdict"] = "fragile", "sound"
    write("new.json", data)
    changes = exactref.diff("old.json", "new.json")
    kinds = {change.id: change.kind for change in changes.changes}
    assert kinds == {sound["id"]: "regression", wrong["id"]: "fix"} and not changes.ok
    assert exactref.diff("old.json", "old.json").ok
    write("cases.json", [{"args": {"x": 1}}])
    with pytest.raises(exactref.InputError, match="two of one kind"):
        exactref.diff("old.json", "cases.json")


def test_float_runs_go_to_the_doubtful_calls_that_the_time_allows():
    calls = [Mock(may_stray=number >= 8, seconds=0.01) for number in range(10)]
    calls[0].seconds = 1
    assert _too_costly(calls, seconds=10) == []
    assert _too_costly(calls, seconds=1.6) == calls[3:8]
    assert _too_costly(calls, seconds=0) == [calls[9], *calls[:8]]
