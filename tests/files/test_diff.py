import copy
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import exactref
from exactref.cli import main
from exactref.errors import InputError

STORED = Path(__file__).parents[1] / "data/format1"
ARGS = {"curvature": [1.0], "w0": [1.0], "lr": 0.1, "beta": 0.9, "steps": 2}
CASES = {
    "format": 1,
    "exercise": "momentum_descent",
    "cases": [
        {"id": "a", "args": ARGS, "expected": [0.72], "rtol": 1e-9, "verdict": "safe"},
        {"id": "b", "args": {**ARGS, "steps": 0}, "expected": [1.0]},
    ],
}


@pytest.fixture
def save(tmp_path):
    def save(*contents):
        paths = [str(tmp_path / f"file{n}") for n in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            Path(path).write_text(content if isinstance(content, str) else json.dumps(content))
        return paths

    return save


def summary(found):
    return [(c.kind, c.id, [edit.field for edit in c.edits]) for c in found.changes]


def test_order_spelling_notes_and_kind_of_file_are_no_change(save):
    table = (
        "ID,exercise,LR,beta,curvature,w0,steps,expected,rtol,note\n"
        "b,momentum_descent,1/10,0.90,[1.0],[1e0],0,[1],,new\n"
        "a,momentum_descent,1e-1,.9,[1.00],['1.0'],2,[18/25],1E-9,\n"
    )
    assert exactref.diff(*save(CASES, table)) == ("cases", [], 2)


@pytest.mark.parametrize(
    ("old", "new", "field"),
    [
        ('"lr": 0.1', '"lr": 0.1000000000000000000001', "args.lr"),
        ('"lr": 0.1', '"lr": 0.1000000000000000055511151231257827021181583404541015625', "args.lr"),
        ('"lr": 0.1, ', "", "args.lr"),
        ('"w0": [1.0]', '"w0": [1]', "args.w0"),
        ("[0.72]", "[0.7200000000000001]", "expected"),
        ('"expected": [0.72], ', "", "expected"),
        ("1e-09", "1e-08", "rtol"),
        ('"rtol"', '"round": 4, "rtol"', "round"),
        ('"safe"', '"fragile"', "verdict"),
    ],
)
def test_each_change_of_meaning_is_found(save, old, new, field):
    found = exactref.diff(*save(CASES, json.dumps(CASES).replace(old, new, 1)))
    assert summary(found) == [("changed", "a", [field])]
    assert not found.ok


def test_added_removed_renamed_and_settings(save):
    new = copy.deepcopy(CASES) | {"precision": "float32"}
    new["cases"] = [new["cases"][1] | {"id": "c"}, {"id": "d", "args": {**ARGS, "steps": 9}}]
    assert summary(exactref.diff(*save(CASES, new))) == [
        ("changed", None, ["precision"]),
        ("removed", "a", []),
        ("changed", "c", ["id"]),
        ("added", "d", []),
    ]


def test_cases_with_no_id_are_matched_by_their_arguments(save):
    cases = [{"args": {**ARGS, "steps": n}} for n in (1, 2, 2, 3)]
    assert exactref.diff(*save(cases, cases[::-1])).ok
    assert summary(exactref.diff(*save(cases, cases[1:]))) == [("removed", "case-1", [])]


def audit(*solutions):
    return {
        "solutions": [
            {
                "path": path,
                "verdict": verdict,
                "cases": [{"id": k, "verdict": v} for k, v in cases.items()],
            }
            for path, verdict, cases in solutions
        ]
    }


@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [
        ("pass", "rounding", "regression"),
        ("rounding", "undecided", "regression"),
        ("undecided", "timeout", "regression"),
        ("wrong", "error", "changed"),
        ("error", "pass", "fix"),
    ],
)
def test_only_a_worse_verdict_is_a_finding(save, before, after, kind):
    found = exactref.diff(*save(audit(("s.py", before, {})), audit(("s.py", after, {}))))
    assert (summary(found), found.ok) == ([(kind, None, ["verdict"])], kind != "regression")


def test_a_regression_shows_inside_a_solution_that_was_already_wrong(save):
    old = audit(("s.py", "wrong", {"a": "wrong", "b": "pass"}))
    new = audit(("s.py", "wrong", {"b": "wrong", "a": "pass"}))
    assert [c[:2] for c in exactref.diff(*save(old, new)).changes] == [
        ("regression", "b"),
        ("fix", "a"),
    ]


def test_solutions_are_matched_across_checkouts(save):
    old = audit(("base/x/s.py", "pass", {}), ("base/y/s.py", "wrong", {}))
    new = audit(("head/y/s.py", "wrong", {}), ("head/x/s.py", "wrong", {}))
    [change] = exactref.diff(*save(old, new)).changes
    assert (change.kind, change.solution) == ("regression", "head/x/s.py")


def test_a_stored_audit_report_of_format_1_opens_whole(save):
    text = (STORED / "audit.json").read_text()
    found = exactref.diff(*save(text, text.replace('"verdict": "wrong"', '"verdict": "pass"')))
    assert found.compared == 2
    assert [(c.kind, c.solution, c.id) for c in found.changes] == [
        ("fix", "no_momentum.py", None),
        ("fix", "no_momentum.py", "two-steps"),
    ]


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (audit(), "two of one kind"),
        (audit(("s.py", "fine", {})), r"solutions\[0\]: verdict is 'fine'"),
        (audit() | {"format": 2}, "upgrade"),
        ('[{"args": {"lr": 1e999999999}}]', "file1: case 'case-1'.*exponent"),
    ],
)
def test_what_cannot_be_compared_is_an_error(save, other, cause):
    with pytest.raises(InputError, match=cause):
        exactref.diff(*save(CASES, other))


def test_the_command_shows_values_and_sets_its_exit_status(save):
    old, new, broken = save(CASES, json.dumps(CASES).replace("0.72", "0.73"), "{")
    runs = [CliRunner().invoke(main, ["diff", old, other]) for other in (old, new, broken)]
    assert [run.exit_code for run in runs] == [0, 1, 2]
    assert "a: changed\n  expected: [0.72] -> [0.73]\n" in runs[1].stdout
    data = json.loads(CliRunner().invoke(main, ["diff", old, new, "--format", "json"]).stdout)
    assert data["changes"][0]["edits"] == [{"field": "expected", "old": [0.72], "new": [0.73]}]


def test_a_change_deep_in_a_long_vector_is_pointed_at(save):
    files = save(*([{"args": {"w0": [1.0] * 500 + [last]}}] for last in (1.0, 2.0)))
    assert "args.w0[500]: 1.0 -> 2.0" in CliRunner().invoke(main, ["diff", *files]).stdout


def test_a_failure_on_other_arguments_is_no_regression(save):
    old, new = (audit(("s.py", "wrong", {"fresh-1": verdict})) for verdict in ("pass", "wrong"))
    for report, lr in ((old, 0.1), (new, 0.2)):
        report["solutions"][0]["cases"][0]["args"] = {"lr": lr}
    assert summary(exactref.diff(*save(old, new))) == [("changed", "fresh-1", ["verdict", "args"])]


@pytest.mark.parametrize("side", [0, 1])
def test_the_report_never_replaces_a_compared_file(save, side):
    paths = save(CASES, CASES)
    run = CliRunner().invoke(main, ["diff", *paths, "-o", paths[side]])
    assert (run.exit_code, "input itself" in run.stderr) == (2, True)
    assert json.loads(Path(paths[side]).read_text()) == CASES


def report_of(ulps, proved):
    """The case has no bound if `proved` is None, as in older reports."""
    case = {"id": "a", "verdict": "pass", "expected": [1.0], "got": [1 + ulps * 2**-52]}
    case |= {"proved": [proved * 2**-52]} if proved else {}
    return {"format": 1, "solutions": [{"path": "s.py", "verdict": "pass", "cases": [case]}]}


@pytest.mark.parametrize(
    ("before", "after", "proved", "kinds"),
    [
        (1, 500, 40, ["regression"]),
        (1, 500, None, ["regression"]),
        (500, 1, 40, ["fix"]),
        (100, 999, 40, []),
        (100, 1000, 40, ["regression"]),
        (1, 30, 40, []),
        (40, 6000, 100_000, ["regression"]),
        (0, 1000, 100_000, []),
        (0, 12, 2, []),
    ],
)
def test_an_error_that_grew_tenfold_past_rounding_is_a_regression(
    save, before, after, proved, kinds
):
    found = exactref.diff(*save(report_of(before, None), report_of(after, proved)))
    assert [change.kind for change in found.changes] == kinds
    assert found.ok == (kinds != ["regression"])
    assert all(change.edits[0][1:] == (before, after) for change in found.changes)
