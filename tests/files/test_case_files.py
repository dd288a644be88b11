import csv
import io
import json
from contextlib import suppress
from decimal import Decimal
from importlib.resources import files
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactref.errors import InputError
from exactref.files.cases import case_file_text, parse_cases, read_cases
from exactref.limits import MAX_FILE_BYTES
from exactref.records import UNCLAIMED, Case, Tolerance

TESTS = Path(__file__).parents[1]
PARAMETERS = ("M", "lr")
CLEAN = [
    Case("a", {"M": [[1, 0.5], [0.5, 2.0]], "lr": 1e-6}, [3, None]),
    Case("b", {"M": [], "lr": 0.5}),
]
A = '"id": "a", "args": {"M": [[1, 0.5], [0.5, 2.0]], "lr": 1e-6}, "expected": [3, null]'
B = '"id": "b", "args": {"M": [], "lr": 0.5}'
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


@pytest.fixture
def read(tmp_path):
    def read(text, suffix=".json", parameters=PARAMETERS):
        path = tmp_path / f"cases{suffix}"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return read_cases(path, parameters)

    return read


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".json", f'{{"format": 1, "cases": [\n{{{A}}},\n{{{B}}}]}}'),
        (".json", f"[{{{A}}}, {{{B}}}]"),
        (
            ".json",
            f'{{"Cases": [{{{A.replace("expected", "Expected")}}}, {{{B}}}], "FORMAT": "1"}}',
        ),
        (".json", f'[{{{A}}}, {{"lr": 0.50, "M": [], "ID": "b"}}]'),
        (".jsonl", f"\n{{{A}}}\n\n{{{B}}}"),
        ("", f'{{"format": 1, "by": "me"}}\n{{{A}}}\n{{{B}}}\n'),
        (".csv", 'id,M,lr,expected\na,"[[1,.5],[.5,2.0]]",1E-6,"[3, None]"\n,,,\nb,[],.5,\n'),
        (
            ".csv",
            "Cases, new;;\n\nID;Expected;lr;M\na;[3,null];1,00E-06;[[1,.5],[.5,2.]]\nb;;0,5;[]",
        ),
        (
            ".tsv",
            "\tid\targs.M\targs.lr\texpected\n0\ta\t[[1,.5],[.5,2.]]\t1e-6\t(3,None)\n1\tb\t[]\t.5",
        ),
    ],
)
def test_every_form_gives_the_clean_cases(read, suffix, text, saved):
    cases = read(saved(text), suffix).cases
    assert cases == CLEAN
    assert repr(cases[0].args["M"]) == "[[1, 0.5], [0.5, 2.0]]"


@pytest.mark.parametrize(
    ("suffix", "text", "cause"),
    [
        (".json", " \n", "empty"),
        (".json", "[]".encode("utf-16"), "UTF-8"),
        (".csv", "```csv\nlr\n1\n```", "Markdown"),
        (".json", "3", "needs a list"),
        (".json", "[3]", r"cases\[0\]: found 3"),
        (".json", '{"format": 2, "cases": {}}', "format is 2.*upgrade"),
        (".json", '{"format": 2, "suites": []}', "format is 2.*upgrade"),
        (".json", '{"format": 1, "tests": []}', "Rename it to 'cases'"),
        (".json", '{"precison": "float32", "cases": []}', "Rename it to 'precision'"),
        (".json", '{"precision": "half", "cases": []}', "float64, float32, float16"),
        (".json", '{"arrays": [1], "cases": []}', "must name parameters"),
        (".csv", "lr,arrays\n1,M\n2,lr", "line 3: arrays"),
        (".json", f"[{{{A}}}, {{{A}}}]", r"cases\[1\]: duplicate id 'a', also at cases\[0\]"),
        (".json", f'[{{{A}, "EXPECTED": 1}}]', "duplicate key"),
        (".json", '[{"args": [1, 2]}]', "must name each value"),
        (".json", f'[{{{B}, "rtol": -1}}]', "rtol is -1"),
        (".json", f'[{{{B}, "atol": NaN}}]', "atol is nan"),
        (".json", f'[{{{B}, "rel_tol": 1e-3}}]', "Rename it to 'rtol'"),
        (".json", f'[{{{B}, "expected": 1e999999999}}]', "exponent"),
        (".jsonl", f"{{{A}}}\n\n{{{B}", "line 3"),
        (".jsonl", f'{{{A}, "exercise": "x"}}\n{{{B}, "exercise": "y"}}', "line 2: exercise"),
        (".csv", "lr,lr\n1,2", "duplicate column"),
        (".csv", "M,lr\n[1,2],3", "line 2.*in quotes"),
        (".csv", "M[0],M[1],lr\n1,2,3", "one cell"),
        (".csv", "M,,lr\n1,2,3", "no column name"),
        (".csv", 'lr,note\n1,"open\n2,x\n', "line 2: not valid CSV"),
        (".csv", "M;lr\n[];1,000", "two ways"),
        (".csv", "M;lr\n[];0,5\n[];1.000", "line 3.*two ways"),
        (".csv", "M;lr\n[1,5];0,5", "line 2: M: .*ambiguous"),
        (".csv", "M;lr\n[];0,5\n[[1,0],[0,1]];1", "line 3: M: .*ambiguous"),
        (".csv", "M;lr\n[0,5, 1,5];1", "ambiguous"),
        (".csv", "M11,M12,M21,M22,lr\n1,0,0,1,1", "A list goes in one cell"),
        (".csv", "m_0_0,m_0_1,lr\n1,0,1", "A list goes in one cell"),
        (".csv", "M x,M y,lr\n1,0,1", "A list goes in one cell"),
        (".csv", "M,lr\n[],(0.5)", "-0.5 for a negative"),
        (".csv", "M,lr\n[1 2],1", "not a value"),
        (".csv", "1,2\n3,4", "column names"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_gets_one_line_that_names_the_cause(read, suffix, text, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read(text, suffix)
    assert f"cases{suffix}: " in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    "key", ["expectd", "excepted", "exepcted", "expect", "Expected Output", "answer", "result"]
)
def test_a_misspelt_claim_is_never_taken_for_a_note(read, key):
    for text, suffix in [(f'[{{{B}, "{key}": 1}}]', ".json"), (f"M,lr,{key}\n[],1,1", ".csv")]:
        with pytest.raises(InputError, match="Rename it to 'expected'"):
            read(text, suffix)
    assert read(f'[{{{B}, "my_{key}": 1}}]').cases[0].notes == {f"my_{key}": 1}


def test_a_misspelt_parameter_stays_among_the_arguments(read):
    [case] = read("lr,dampning,note\n1,2,(3", ".csv", ("lr", "dampening")).cases
    assert (case.args, case.notes) == ({"lr": 1, "dampning": 2}, {"note": "(3"})


def test_parameters_can_come_from_the_name_in_the_file(read):
    file = read("exercise,lr,note\nmine,1,(3", ".csv", lambda file: file.exercise and ["lr"])
    assert file[:3] == ("mine", [Case("case-1", {"lr": 1}, notes={"note": "(3"})], {})


def test_null_is_a_claim_and_an_absent_value_is_none(read):
    file = read('[{"args": {}, "expected": null}, {"args": {}}]')
    assert [case.claimed for case in file.cases] == [None, UNCLAIMED]


def test_a_tolerance_for_the_whole_file_fills_in_for_its_cases(read):
    file = read('{"rtol": 0.5, "cases": [{"args": {}}, {"args": {}, "atol": "1/4"}]}')
    assert [case.tolerance for case in file.cases] == [Tolerance(0.5, 0), Tolerance(0.5, 0.25)]


def test_rounding_alone_allows_half_a_unit(read):
    assert read('[{"args": {}, "round": 4}]').cases[0].tolerance == Tolerance(0, 0.00005, 4)


def test_an_oversized_file_is_refused_unread(tmp_path):
    with open(tmp_path / "big.json", "wb") as file:
        file.write(b"\xff")  # Reading this would give another error.
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 512 MiB"):
        read_cases(tmp_path / "big.json")


def test_a_stored_file_of_format_1_opens_whole_and_rewrites_to_the_same_bytes():
    path = TESTS / "data/format1/cases.json"
    file = read_cases(path)
    assert (file.exercise, file.header["course"]) == ("momentum_descent", {"name": "Optimización"})
    assert file.cases[1].args["lr"] == Decimal("0.1000000000000000000001")
    assert [case.tolerance for case in file.cases] == [(1e-12, 0, None), None, (0, 5e-5, 4)]
    assert file.cases[0].notes["reviewed"] == [True, 1.0]
    assert case_file_text(file) == path.read_text("utf-8")


def test_the_schema_accepts_real_files_and_refuses_broken_ones():
    schema = json.loads((files("exactref.files") / "cases.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    stored = [TESTS / "data/format1/cases.json", TESTS / "data/race_to_settle.json"]
    for path in [*stored, *TESTS.parent.glob("cases/*.json")]:
        validator.validate(json.loads(path.read_bytes()))
    for case in [{}, {"args": []}, {"args": {}, "rtol": -1}, {"args": {}, "verdict": "x"}]:
        assert not validator.is_valid({"format": 1, "cases": [case]})
    assert not validator.is_valid({"format": 2, "cases": []})


numbers = st.integers() | st.floats(allow_nan=False, allow_infinity=False)
rows = st.fixed_dictionaries(
    {
        "M": st.lists(st.lists(numbers, max_size=2), max_size=2),
        "lr": numbers,
        "expected": st.lists(st.none() | numbers, max_size=2),
        "why": st.text(' ,;"\n\tx[1', min_size=1).map("a{}é".format),
    }
)


@seeded
@given(st.lists(rows, min_size=2, max_size=4), st.sampled_from(",;\t"))
def test_all_kinds_of_file_read_alike_and_rewrite_without_loss(cases, delimiter):
    table = io.StringIO()
    writer = csv.DictWriter(table, list(cases[0]), delimiter=delimiter, lineterminator="\n")
    writer.writeheader()
    writer.writerows(cases)
    want = [
        Case(f"case-{n}", {"M": c["M"], "lr": c["lr"]}, c["expected"], None, {"why": c["why"]})
        for n, c in enumerate(cases, 1)
    ]
    for text in (json.dumps(cases, indent=1), "\n".join(map(json.dumps, cases)), table.getvalue()):
        file = parse_cases(text, "", PARAMETERS)
        assert file.cases == want
        assert parse_cases(case_file_text(file), "") == file


PIECES = [
    *'[]{}(),;:"\n\\\0',
    "null",
    "1e999",
    "-",
    "id",
    '"id"',
    '"cases"',
    '"args"',
    "NaN",
    "[[]]",
]


@settings(seeded, max_examples=400)
@given(
    st.sampled_from(
        [
            f'{{"format": 1, "exercise": "x", "cases": [{{{A}, "rtol": 1, "round": 2}}]}}',
            f"{{{A}}}\n{{{B}}}",
            'id,M,lr,expected,tags\na,"[[1,.5]]",1E-6,"[3, None]",[x]\n',
        ]
    ),
    st.lists(
        st.tuples(st.integers(0, 160), st.integers(0, 9), st.sampled_from(PIECES)), max_size=3
    ),
)
def test_a_damaged_file_is_refused_or_read_to_something_stable(text, cuts):
    for start, length, piece in cuts:
        text = text[:start] + piece + text[start + length :]
    written = None
    with suppress(InputError):
        written = case_file_text(parse_cases(text, "", PARAMETERS))
    assert written is None or case_file_text(parse_cases(written, "", PARAMETERS)) == written
