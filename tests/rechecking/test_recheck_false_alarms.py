"""Sound tests that look, at first sight, as if they hung on rounding or let a bug through."""

import pytest

import exactref

SOURCE = '''
import math


def log_error(guess, truth):
    """
    >>> log_error([1, 2, 5], [1, 2, 5])
    0.0
    """
    return sum(abs(math.log(1 + a) - math.log(1 + b)) for a, b in zip(guess, truth))


def rank(rows):
    """
    >>> rank([[3, 1], [1, 2]])
    2
    """
    rows[1][1] -= rows[1][0] / rows[0][0] * rows[0][1]
    return 2 if rows[1][1] else 1


def focus(a, b):
    """
    >>> 1 + focus(0.7, 0.7) < 1.001 and 1 + focus(0.3, 0.3) < 1.001 and 1 + focus(1.1, 1.1) < 1.001
    True
    """
    return math.sqrt(a * a - b * b)


def gap(a, b):
    """
    >>> gap(root := focus(3.0, 2.0), root)
    0.0
    """
    return abs(a - b)


def unit(x):
    """
    >>> abs(unit(one := unit(0.3)) - one) < 1e-9
    True
    """
    return x / abs(x)
'''


def test_none_is_fragile_or_loose(write):
    write("scores.py", SOURCE)
    assert [test.verdict for test in exactref.recheck("scores.py").tests] == ["sound"] * 5


def test_a_class_that_copies_itself_can_be_made(write):
    source = """
class Box:
    '>>> Box(1).third + 1 == 4 / 3\\nTrue'
    def __init__(self, size):
        self.third = size / 4 + 1 / 12
    def __deepcopy__(self, memo):
        return Box(3 * self.third)
"""
    write("boxes.py", source)
    assert exactref.recheck("boxes.py").tests[0].calls == 1


@pytest.mark.parametrize(("count", "verdict"), [(3, "sound"), (3000, "unchecked")])
def test_calls_that_must_agree_are_never_parted(write, count, verdict):
    # As on a slow machine, only one call gets float runs. Of 6,000, most are not even watched.
    write("conftest.py", "from exactref.rechecking import judging\njudging._FLOAT_RUNS_COST = 1e9")
    write("lib.py", "def ratio(x, unit):\n    return (x + 0.1) / 3 * 0.7 - x / 11\n")
    source = f"""
from lib import ratio
def test_units():
    by_name = [ratio(n / 8, "m") for n in range({count})]
    assert by_name == [ratio(n / 8, 0) for n in range({count})]
"""
    write("test_lib.py", source)
    assert exactref.recheck("test_lib.py").tests[0].verdict == verdict


def test_a_doctest_that_only_prints_otherwise_blames_no_formula(write):
    source = "import numpy as np\ndef half(x):\n    '>>> half(1)\\n0.5'\n    return np.mean([x, 0])"
    write("halves.py", source)
    [test] = exactref.recheck("halves.py").tests
    assert (test.verdict, test.sides_with) == ("failing", None)
    assert "only prints them in another way" in test.reason


def verdicts_of(write, library, *bodies):
    write("lib.py", f"import enum\nimport numpy as np\n{library}\n")
    tests = (f"def test_{n}(monkeypatch):\n    {body}\n" for n, body in enumerate(bodies))
    write("test_lib.py", "import lib\n" + "".join(tests))
    return [test.verdict for test in exactref.recheck("test_lib.py").tests]


@pytest.mark.parametrize(
    ("default", "patched", "expected", "verdict"),
    [
        (0.3, 0.3, True, "wrong"),
        (0.3, 0.2, True, "unchecked"),
        (0.3, 0.5, False, "unchecked"),
        (0.2, 0.3, True, "fragile"),
    ],
)
def test_a_patch_that_moves_a_tie_counts(write, default, patched, expected, verdict):
    library = f"LIMIT = {default}\ndef over(x):\n    return x * 3 > LIMIT"
    body = f"monkeypatch.setattr(lib, 'LIMIT', {patched}); assert lib.over(0.1) is {expected}"
    assert verdicts_of(write, library, body) == [verdict]


def test_a_masked_weight_is_zero(write):
    library = "def weight(score):\n    return np.exp(score)"
    assert verdicts_of(write, library, "assert lib.weight(-1e9) == 0") == ["sound"]


def test_a_test_of_a_cast_is_never_wrong(write):
    library = "def is_held(x):\n    return float(np.float32(x)) == x"
    assert verdicts_of(write, library, "assert not lib.is_held(0.1)") == ["fragile"]


def test_an_enum_makes_no_call_of_the_target(write):
    assert verdicts_of(write, "class Level(enum.Enum):\n    LOW = 1", "pass") == ["unchecked"]


def test_a_patch_of_another_module_counts(write):
    write("settings.py", "LIMIT = 0.3")
    library = "import settings\ndef over(x):\n    return x * 3 > settings.LIMIT"
    patch, check = "monkeypatch.setattr(lib.settings, 'LIMIT', 0.2)", "assert lib.over(0.1)"
    assert verdicts_of(write, library, check, f"{patch}; {check}") == ["wrong", "unchecked"]


def test_a_cache_makes_no_tie_sound(write):
    library = "SEEN = {}\ndef cents(x):\n    return SEEN.get(x) or SEEN.setdefault(x, int(x * 100))"
    assert verdicts_of(write, library, "assert lib.cents(0.29) == 28") == ["unchecked"]


def test_other_results_come_in_the_types_of_the_real_ones(write):
    source = """
import enum, numpy as np
from decimal import Decimal
from fractions import Fraction
Side = enum.Enum("Side", "LOW HIGH")
def turned(xs): return np.array(xs) * (0.1 + 0.3j) / 7
def side(x): return Side.HIGH if x * 3 > 0.3 else Side.LOW
def cents(x): return Decimal(f"{x * 1.0:.2f}")
def row(x): return np.array([cents(x)]), np.array(["high" if x * 3 <= 0.3 else "low"])
def steps(x): return Fraction(int(x / 0.1), 10)
"""
    tests = """
from lib import *
def test_complex(): assert np.allclose(turned([0.7, 2.1, 7.7]) / (0.01 + 0.03j), [1, 3, 11])
def test_enum(): assert side(0.1) in Side
def test_decimal(): assert abs(cents(2.675) - Decimal("2.675")) < 0.006
def test_fraction(): assert Fraction(1, 5) <= steps(0.3) <= Fraction(3, 10)
def test_arrays(): assert row(2.675)[0][0] > 2 and row(0.1)[1][0] in ("low", "high")
def test_enum_at_a_tie(): assert side(0.1) is Side.HIGH
"""
    write("lib.py", source)
    write("test_lib.py", tests)
    found = exactref.recheck("test_lib.py").tests
    assert [test.verdict for test in found] == ["sound"] * 5 + ["wrong"]
