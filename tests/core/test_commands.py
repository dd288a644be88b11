import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from oracles import DECIMAL_TIE, ORDINARY

import exactref
from exactref.cli import COMMANDS
from exactref.cli.options import BUILT_IN_NAMES
from exactref.lookup import BUILT_IN


def words(args):
    return [f"{name}={value}" for name, value in args.items()]


def save(*cases, exercise="race_to_settle"):
    Path("cases.json").write_text(json.dumps({"format": 1, "exercise": exercise, "cases": cases}))
    return "cases.json"


def test_run_gives_the_exact_answer_beside_the_floats(cli):
    ran = cli("run", "race_to_settle", *words(DECIMAL_TIE), "--format", "json")
    data = json.loads(ran.stdout)
    assert (ran.exit_code, data["expected"], data["verdict"]) == (1, [3, 40], "fragile")
    assert (data["margin"], data["near"], data["margin_at"]) == (
        0,
        True,
        {"run": "plain", "step": 2},
    )
    assert data["floats"][data["fragility"]["witness"]] == [2, 40]
    assert data["proved"] == [[2, 3], [40, 40]]


def test_run_joins_a_list_that_the_shell_split(cli):
    ran = cli("run", "race_to_settle", *" ".join(words(ORDINARY)).split())
    assert ran.exit_code == 0
    assert "exact answer: [365, 107]\nverdict: safe in float64" in ran.stdout


def test_check_names_every_wrong_claim(cli):
    claims = {"a": [365, 107], "b": [364, 107], "c": [365.0, "107"], "d": None, "e": [365]}
    cases = [{"id": key, "args": ORDINARY, "expected": claim} for key, claim in claims.items()]
    file = save(*cases, {"id": "f", "args": ORDINARY})
    data = json.loads(cli("check", file, "--format", "json").stdout)["cases"]
    assert [case["claim"] for case in data] == ["right", "wrong", "right", "wrong", "wrong", None]
    assert (data[1]["claimed"], data[1]["expected"]) == ([364, 107], [365, 107])
    ran = cli("check", file)
    assert (ran.exit_code, ran.stdout.count("wrong claimed value [")) == (1, 2)
    assert cli("check", save(cases[0])).exit_code == 0


def test_near_is_a_flag_and_no_finding(cli):
    ran = cli("check", save({"args": ORDINARY}), "--near", 0.01, "--format", "json")
    assert (ran.exit_code, json.loads(ran.stdout)["cases"][0]["near"]) == (0, True)


@pytest.mark.parametrize(
    ("change", "rule"),
    [
        ({"M": [[3, 1.2], [1.1, 0.8]]}, "symmetric"),
        ({"M": [[1, 2], [2, 1]]}, "positive definite"),
        ({"M": [[0.1, 0.3], [0.3, 0.9]]}, "positive definite"),  # The doubles would pass.
        ({"M": [[-1, 0], [0, -1]]}, "positive definite"),
        ({"M": [[1, 0, 0], [0, 1, 0]]}, "exactly 2 entries"),
        ({"beta": 1}, "0 <= beta < 1"),
        ({"beta": False}, "finite number"),
        ({"lr": float("nan")}, "finite number"),
        ({"tol": 0}, "tol > 0"),
        ({"start": 5}, "must be a list"),
        ({"tol": ...}, "tol is missing"),
        ({"tol": ..., "toll": 1}, "Did you mean tol?"),
    ],
)
def test_invalid_input_gets_one_line_and_touches_no_file(cli, change, rule):
    args = {name: value for name, value in (ORDINARY | change).items() if value is not ...}
    file = save({"args": ORDINARY}, {"id": "second", "args": args})
    Path("report.json").write_text("old")
    ran = cli("check", file, "-o", "report.json", "--force")
    (line,) = ran.stderr.splitlines()
    assert line.startswith("exactref: cases.json: case 'second': ") and rule in line
    assert (ran.exit_code, ran.stdout, Path("report.json").read_text()) == (2, "", "old")


@pytest.mark.parametrize(
    ("change", "rule"),
    [({"w0": [1, 2]}, "same length"), ({"steps": 1.5}, "whole"), ({"steps": -1}, "whole")],
)
def test_invalid_descent(cli, change, rule):
    args = {"curvature": [1], "w0": [1], "lr": 0.1, "beta": 0, "steps": 1} | change
    ran = cli("run", "momentum_descent", *words(args))
    assert ran.exit_code == 2 and rule in ran.stderr


def test_a_case_file_alone_runs_no_code(cli):
    Path("ref.py").write_text("open('ran', 'w')\ndef f(x): return x")
    ran = cli("check", save({"args": {"x": 1}}, exercise="ref.py:f"))
    assert (ran.exit_code, Path("ran").exists()) == (2, False)
    assert "--exercise" in ran.stderr


def test_a_table_with_no_exercise_can_come_through_a_pipe():
    table = "Curvature,w0,lr,beta,steps,note\n[1],[1],.1,.9,2.0,mine\n"
    command = [sys.executable, "-m", "exactref", "check", "/dev/stdin"]
    assert "[0.72]" in subprocess.check_output(command, input=table, text=True)


def test_run_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "exactref", "run", "race_to_settle"]
    log = subprocess.run([*command, *words(ORDINARY)], capture_output=True, text=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "numpy" in loaded and not loaded & {"sympy", "jinja2", "pytest", "psutil", "tqdm"}


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(cli, command):
    assert f"  exactref {command} " in cli(command, "--help").stdout


def test_the_shell_completes_exercise_names():
    assert tuple(BUILT_IN) == BUILT_IN_NAMES
    asked = {
        "_EXACTREF_COMPLETE": "bash_complete",
        "COMP_WORDS": "exactref run ra",
        "COMP_CWORD": "2",
    }
    program = Path(sys.executable).with_name("exactref")
    assert subprocess.check_output([program], env=os.environ | asked) == b"plain,race_to_settle\n"


@pytest.mark.parametrize(
    "command",
    [
        "check cases.json -o cases.json",
        "check cases.json --exercise code/s.py:race_to_settle -o code/s.py",
        "generate code/s.py:race_to_settle -o code/s.py",
        "generate race_to_settle --wrong code -o code/s.py",
        "audit code -o ./code/s.py",
        "generate race_to_settle -n 2 --keep cases.json -o table.csv",
    ],
)
def test_an_output_never_replaces_an_input(cli, command):
    Path("code").mkdir()
    Path("code/s.py").write_text("def race_to_settle(M, start, lr, beta, tol): return [0, 0]")
    Path("table.csv").write_text("mine")
    files = [Path(save({"args": ORDINARY})), Path("code/s.py"), Path("table.csv")]
    before = [file.read_text() for file in files]
    assert cli(*command.split()).exit_code == 2
    assert [file.read_text() for file in files] == before


def test_the_name_of_a_report_chooses_its_format_unless_one_is_given(cli):
    cli("check", save({"args": ORDINARY}), "-o", "a.json")
    cli("check", "cases.json", "-o", "b.json", "--format", "text")
    assert json.loads(Path("a.json").read_text())["cases"][0]["expected"] == [365, 107]
    assert Path("b.json").read_text().startswith("race_to_settle in float64")


def test_results_can_be_pickled():
    results = exactref.check("race_to_settle", [ORDINARY, DECIMAL_TIE])
    assert pickle.loads(pickle.dumps(results)) == results
