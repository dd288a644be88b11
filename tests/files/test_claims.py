import json
import math
from pathlib import Path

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
        ({"args": {"x": "0101"}}, {"args": {"x": "101"}}, ["args.x"]),
        ({"args": {"x": "NaN"}}, {"args": {"x": "Infinity"}}, ["args.x"]),
    ],
)
def test_diff_compares_these_by_meaning(tmp_path, old, new, fields):
    for name, fields_of_case in (("old", old), ("new", new)):
        (tmp_path / name).write_text(json.dumps([{"id": "a", "args": {}, **fields_of_case}]))
    changes = exactref.diff(tmp_path / "old", tmp_path / "new").changes
    assert [edit.field for change in changes for edit in change.edits] == fields


RACE = 'M,start,lr,beta,tol,{}\n"[[1,0],[0,1]]","[1,0]",0.25,0,0.25,{}\n'
ARGS = {"curvature": [1], "w0": [1], "lr": 0.5, "beta": 0, "steps": 1}


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (RACE.format("plain_count,momentum_count", "9,9"), 2),
        (RACE.format("Plain GD", "None"), 2),
        (RACE.format("counts", '"(9, 9)"'), 2),
        (RACE.format("loss", '"0,5"'), 2),
        (json.dumps([{"args": ARGS, "final_w": [9.0]}]), 2),
        (json.dumps({"cases": [ARGS], "answers": [[9.0]]}), 2),
        (RACE.format("my_count,points,why", "9,2,a tie"), 0),
        (json.dumps([{"args": ARGS, "expected": [0.5], "week": 1}, {"args": ARGS, "week": 2}]), 0),
    ],
)
def test_answers_under_unknown_keys_never_pass_unchecked(cli, text, status):
    Path("cases").write_text(text)
    ran = cli("check cases")
    assert (ran.exit_code, "nothing was checked under" in ran.stdout) == (status, bool(status))


def test_a_cell_for_a_text_parameter_stays_text():
    def function(bits: str, how="mean", order="fro", label: str | None = None, x=0): ...

    table = "bits,how,order,label,x\n0101,none,2,None,0101"
    [case] = parse_cases(table, ".csv", exactref.Exercise(function).signature).cases
    assert case.args == {"bits": "0101", "how": "none", "order": 2, "label": None, "x": 101}
