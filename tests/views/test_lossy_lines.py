"""How `explain` shows the lines that lose digits."""

import json
import math
import statistics

import pytest

from exactref import explain
from exactref.records import LossyLine
from exactref.reports.explanations import render_explanation

SOURCE = """\
def variance(xs):
    # <b>One pass</b>
    n = len(xs)
    mean = sum(xs) / n
    squares = sum(x * x for x in xs) / n
    return squares - mean * mean
"""
XS = [1000000.1, 1000000.2, 1000000.4]


@pytest.fixture
def why(tmp_path):
    path = tmp_path / "spread.py"
    path.write_text(SOURCE)
    found = explain(f"{path}:variance", {"xs": XS})
    lines = [
        LossyLine(str(path), 6, "return squares - mean * mean", 13.81, 0.001),
        LossyLine(str(path), 5, "squares = sum(x * x for x in xs) / n", 0, 0.6),
        LossyLine("<stdin>", 40, "a - b", 1.5, 0),
    ]
    return found._replace(lossy_lines=lines)


def test_the_subtraction_of_a_one_pass_variance_comes_first(why):
    worst, *_ = explain(why.exercise, {"xs": XS}).lossy_lines
    assert (worst.line, worst.source) == (6, "return squares - mean * mean")
    assert worst.digits == pytest.approx(math.log10(1e12 / statistics.pvariance(XS)), abs=0.5)


def test_text_and_json_list_the_lines(why):
    text = " ".join(render_explanation(why).split())
    assert "spread.py:6 13.8 0% return squares - mean * mean" in text
    data = json.loads(render_explanation(why, "json"))
    assert [LossyLine(**line) for line in data["lossy_lines"]] == why.lossy_lines


@pytest.mark.slow
@pytest.mark.parametrize("open_page", ["desktop", "phone"], indirect=True)
def test_the_page_marks_them_on_the_source(open_page, why):
    page = open_page(render_explanation(why, "html"))
    assert page.locator(".source code").all_text_contents() == [*SOURCE.splitlines(), "a - b"]
    assert page.locator(".source .failed").get_attribute("value") == "6"
    assert "13.8 digits" in page.inner_text(".source .failed .note")
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
