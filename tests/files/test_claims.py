import json
import math

import pytest

import exactref
from exactref.answers import agrees
from exactref.files.cases import CaseFile, case_file_text, parse_cases
from exactref.files.claims import unquoted
from exactref.records import Case

ANSWERS = [
    {"status": "ok", "change": {"penny": 0.01}, "code": "007"},
    {1: 0.5, (0, 1): "1", None: math.inf},
    ("NaN", math.nan, -math.inf, "[1]", "", None, True),
    -(7**30_000),
]


@pytest.mark.parametrize("answer", ANSWERS, ids=range(len(ANSWERS)))
def test_any_answer_survives_a_file(answer):
    text = case_file_text(CaseFile(None, [Case("a", {}, answer)], {}))
    json.loads(text, parse_constant=pytest.fail, parse_int=str)
    [case] = parse_cases(text, ".json").cases
    assert agrees(answer, unquoted(case.claimed, answer), None)


@pytest.mark.parametrize(
    ("cell", "answer"),
    [("0101", "0101"), ("0101", 101), ("None", "None"), ("None", None), ("1/4", 0.25)],
)
def test_a_cell_takes_the_type_of_the_answer(cell, answer):
    [case] = parse_cases(f"x,expected\n1,{cell}", ".csv").cases
    assert repr(unquoted(case.claimed, answer)) == repr(answer)


@pytest.mark.parametrize("claim", [["18/25"], "[0.72]", "(.72,)", ["0.72"]])
def test_a_number_in_quotes_is_still_a_number(claim):
    args = {"curvature": [1], "w0": [1], "lr": 0.1, "beta": 0.9, "steps": 2}
    [result] = exactref.check("momentum_descent", [{"args": args, "expected": claim}])
    assert result.claimed == [0.72]


@pytest.mark.parametrize(
    "text",
    [
        '{"arrays": ["X", "y"], "cases": [{"X": 1}]}',
        '{"Arrays": "X,y"}\n{"X": 1}',
        '{"X": 1, "arrays": ["X", "y"]}\n{"X": 2}',
        "X,arrays\n1,\"X, y\"\n2,\"['X', 'y']\"\n3,",
    ],
)
def test_every_form_can_name_the_arrays(text):
    assert parse_cases(text, "").header == {"arrays": ["X", "y"]}


@pytest.mark.parametrize(
    ("old", "new", "fields"),
    [
        ({}, {"arrays": ["x"]}, ["arrays"]),
        ({"arrays": ["x", "y"]}, {"arrays": ["y", "x"]}, []),
        ({}, {"visibility": "visible"}, ["visibility"]),
        ({"tags": ["sample"]}, {}, ["visibility"]),
        ({"visibility": "after_published"}, {}, ["visibility"]),
        ({"visibility": "Hidden"}, {"tags": ["tie"]}, []),
        ({"expected": {"a": "01"}}, {"expected": {"a": "1"}}, ["expected"]),
        ({"expected": {"a": math.nan, "b": 1}}, {"expected": {"b": "1", "a": "NaN"}}, []),
        ({"args": {"x": math.inf}}, {"args": {"x": "Infinity"}}, []),
        ({"args": {"x": "NaN"}}, {"args": {"x": "Infinity"}}, ["args.x"]),
    ],
)
def test_diff_compares_these_by_meaning(tmp_path, old, new, fields):
    for name, fields_of_case in (("old", old), ("new", new)):
        (tmp_path / name).write_text(json.dumps([{"id": "a", "args": {}, **fields_of_case}]))
    changes = exactref.diff(tmp_path / "old", tmp_path / "new").changes
    assert [edit.field for change in changes for edit in change.edits] == fields
