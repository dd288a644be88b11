import json
import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactref.errors import InputError
from exactref.files.json_reading import parse_json, parse_json_file
from exactref.files.json_text import json_text
from exactref.files.typed_values import parse_value

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
numerals = st.from_regex(
    r"-?(0|[1-9][0-9]{0,25})(\.[0-9]{1,25})?([eE][+-]?[0-9]{1,3})?", fullmatch=True
)
texts = st.text('[]{}"\\ab,\n\x01\xff')
documents = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | texts
    | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(texts, inner, max_size=4),
    max_leaves=12,
)


@seeded
@given(numerals)
def test_a_number_keeps_its_value_and_its_type_through_a_rewrite(text):
    for value in (parse_json(text), parse_value(text), parse_json(json_text(parse_json(text)))):
        assert Fraction(str(value)) == Fraction(text)
        assert (type(value) is int) == text.lstrip("-").isdigit()


@seeded
@given(documents)
def test_agrees_with_the_standard_library(data):
    assert repr(parse_json(json.dumps(data))) == repr(data)
    assert repr(parse_json_file(json.dumps(data, indent=1))) == repr(data)
    assert repr(json.loads(json_text(data))) == repr(data)


@seeded
@given(documents)
def test_pythons_spelling_reads_as_python_reads_it(data):
    assert repr(parse_value(repr([data]))) == repr([data])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1E-6", 1e-6),
        (" .5 ", 0.5),
        ("5.", 5.0),
        ("+3", 3),
        ("\N{MINUS SIGN}4.2", -4.2),
        ("1/3", "1/3"),
        ('"1/3"', "1/3"),
        ("NONE", None),
        ("TRUE", True),
        ("1_0", "1_0"),
        ("[[3, 1.2], [1.2, .8]]", [[3, 1.2], [1.2, 0.8]]),
        ("(1, None,)", [1, None]),
        ("{'lr': .1, 'w': [1 / 3]}", {"lr": 0.1, "w": ["1 / 3"]}),
        ("[.10000000000000000001]", [Decimal("0.10000000000000000001")]),
        ("{1: 'é', (0, -1): [nan, -inf]}", {1: "é", (0, -1): [math.nan, -math.inf]}),
        ("[None,\xa0\u22123]", [None, -3]),
        ('["a\u2212b"]', ["a\u2212b"]),
        ("1e-400", Decimal("1e-400")),
        ("1.00000000000000000000001e23", Decimal("100000000000000000000001.0")),
    ],
)
def test_typed_values(text, value):
    assert repr(parse_value(text)) == repr(value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a": .5}', "digit on each side"),
        ('{"a": 5.}', "digit on each side"),
        ('{"a": 1/3}', "fraction in quotes"),
        ("[None]", "null, true and false"),
        ("[1,]", "trailing comma"),
        ("{'a': 1}", "double quotes"),
        ("[1,\n// two\n2]", "line 2, column 1.*no comments"),
        ('{"cases": [{} {}]}', "missing comma"),
        ('{"cases": [{},', "ends too early"),
        ("[1, 2", "ends too early"),
        ('{"a": 1, "a": 2}', "duplicate key 'a'"),
        ("1e" + "9" * 30, "exponent"),
        pytest.param("[" * 10**6, "nest", id="a million brackets"),
    ],
)
def test_broken_json_names_its_cause(text, cause):
    for parse in (parse_json, parse_json_file):
        with pytest.raises(InputError, match=cause):
            parse(text)


def test_writes_strict_json_for_every_kind_of_number():
    data = [
        [math.inf, -math.inf, math.nan, Decimal("NaN")],
        np.array([0.1, np.inf], dtype=np.float32),
        [np.int64(3), np.bool_(True), sympy.Rational(1, 3), sympy.Integer(2)],
        sympy.Matrix([[1, 2], [3, 4]]),
        frozenset("ba"),
    ]
    assert json_text(data) == (
        '[["Infinity", "-Infinity", "NaN", "NaN"], [0.1, "Infinity"], [3, true, "1/3", 2],'
        ' [[1, 2], [3, 4]], ["a", "b"]]'
    )


def test_ints_past_pythons_digit_limit_survive():
    text = "[1" + "0" * 5000 + "]"
    assert json_text([10**5000]) == json_text(parse_json(text)) == text
