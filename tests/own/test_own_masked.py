"""Mistakes that a tie elsewhere, or the plain run's luck, could hide."""

import math
import sys

import numpy as np
import pytest

import exactref


def test_a_tie_explains_no_other_part_of_the_answer():
    def signed(x):
        return x * 3 > 0.3, math.copysign(1, -0.0 * x) < 0

    assert exactref.check(signed, [{"x": 0.1}])[0].verdict == "unchecked"


def test_the_digits_of_a_caught_error_count():
    def message(x):
        try:
            raise ValueError(f"{x / 2:.2f} is too large")
        except ValueError as error:
            return str(error)

    [result] = exactref.check(message, [{"x": 5.35}])
    assert (result.expected, result.verdict) == ("2.68 is too large", "fragile")


KEPT_TEXT = """
class Notes(list):
    def error(self, text): self.append(text)
def stored(x):
    notes = Notes()
    notes.error(f"{x / 2:.2f}")
    return notes[0]
"""
CAPTURED_TEXT = """
import contextlib, io
def stored(x):
    with contextlib.redirect_stdout(io.StringIO()) as page:
        print(f"{x / 2:.2f}", end="")
    return page.getvalue()
"""


@pytest.mark.parametrize("source", [KEPT_TEXT, CAPTURED_TEXT], ids=["kept", "captured"])
def test_the_digits_of_a_message_that_comes_back_count(source, tmp_path):
    (tmp_path / "f.py").write_text(source)
    [result] = exactref.check(f"{tmp_path}/f.py:stored", [{"x": 5.35}])
    assert (result.expected, result.verdict) == ("2.68", "fragile")


@pytest.mark.skipif(not hasattr(np, "top_k"), reason="It came with NumPy 2.6.")
def test_a_falling_order_ends_with_nan():
    def falling(xs):
        return np.argsort([*xs, math.nan], descending=True), np.top_k([math.nan, *xs], 1)[0]

    assert exactref.exact_answer(falling, {"xs": [0.1, 0.7]}) == [[1, 0, 2], [0.7]]


@pytest.mark.skipif(sys.version_info < (3, 14), reason="It came with Python 3.14.")
def test_grouped_decimals_keep_their_count():
    def grouped(x):
        return f"{x / 3:.7_f}"

    assert exactref.exact_answer(grouped, {"x": 0.5}) == "0.166_666_7"
