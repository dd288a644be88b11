import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from junitparser import JUnitXml

import exactref
from exactref.reports.audits import audit_report
from exactref.reports.formats import FORMATS, render

ROOT = Path(__file__).parents[2]
SPY = """
seen.append([M, start, lr, beta, tol, race(M, start, lr, beta, tol)])
print(seen, file=sys.stderr)
"""
LEAKS = {
    "message.py": "raise ValueError(seen)",
    "output.py": "os._exit(1)",
    "result.py": "return seen",
    "type_name.py": "raise type(str(seen), (Exception,), {})",
    "value.py": "return [n + 1 for n in seen[-1][-1]]",
}


@pytest.fixture
def cases(folder, race_cases):
    hidden = {**race_cases["ordinary"], "id": "answer-365"}
    visible = {**race_cases["binary tie"], "id": "sample", "visibility": "visible"}
    (folder / "cases.json").write_text(json.dumps([hidden, visible]))
    return ["--cases", "cases.json"]


@pytest.mark.slow
def test_a_learner_sees_nothing_of_a_hidden_case(write_race, cases):
    paths = [write_race(name, SPY + leak, "seen = []") for name, leak in LEAKS.items()]
    result = exactref.audit(paths, cases[1], learner=True)
    assert result.exit_status() == 1
    for form in FORMATS:
        # A style or a checksum may hold any digits.
        noise = re.compile(r"<style>.*</style>|exactref:\w+", re.DOTALL)
        shown = noise.sub("", render(audit_report(result, form), form))
        assert "0.25" in shown, form  # The visible case.
        assert not re.search(r"0\.037|4\.2|36[56]|10[78]", shown), form


def test_without_the_learners_view_the_same_search_finds_the_case(write_race, cases, cli):
    assert "0.037" in cli("audit", write_race("s.py", "1 / 0"), *cases, "--format", "json").stdout


def test_gradescope_scores_each_case_and_says_why_a_file_does_not_load(write_race, cases, cli):
    path = write_race("s.py", "assert beta")
    results = json.loads(cli("audit", path, *cases, "--format", "gradescope").stdout)
    assert [(t["score"], t["visibility"]) for t in results["tests"]] == [
        (1, "after_published"),
        (0, "visible"),
    ]
    run = cli("audit", write_race("t.py", "("), "--fresh", 0, "--format", "gradescope")
    assert "SyntaxError" in json.loads(run.stdout)["output"]


def test_junit_has_a_test_for_each_solution_and_case(write_race, cases, cli):
    paths = [write_race("s.py"), write_race("t.py", "assert beta, '\\0</error>'")]
    cli("audit", *paths, *cases, "--format", "junit", "-o", "report.xml")
    tests = [test for suite in JUnitXml.fromfile("report.xml") for test in suite]
    assert [test.is_passed for test in tests] == [True, True, True, False]


def test_an_annotation_points_at_the_line_that_raised(write_race, cases, cli):
    path = write_race("s.py", "raise ValueError('x\\n::stop-commands::y')")
    lines = cli("audit", path, *cases, "--format", "github").stdout.splitlines()
    [command] = [line for line in lines if line.lstrip().startswith("::")]
    assert command.startswith("::error file=s.py,line=5,")


def test_diff_reads_the_json_report(write_race, cases, cli):
    for name, body in [("old.json", "pass"), ("new.json", "lr *= 0.9")]:
        cli("audit", write_race("s.py", body), *cases, "--format", "json", "-o", name)
    assert exactref.diff("new.json", "old.json").ok
    assert not exactref.diff("old.json", "new.json").ok


@pytest.mark.slow
@pytest.mark.parametrize("name", ["github.yml", "gitlab.yml"])
@pytest.mark.parametrize(("body", "status"), [("pass", 0), ("lr *= 0.9", 1)])
def test_the_commands_of_the_ci_examples(write_race, folder, cli, name, body, status):
    text = (ROOT / "examples/ci" / name).read_text()
    assert yaml.safe_load(text)
    (folder / "cases").mkdir()
    shutil.copy(ROOT / "cases/race_to_settle.json", "cases")
    write_race("solutions/s.py", body)
    shutil.move("loops.py", "solutions")
    commands = re.findall(r"exactref ((?:audit|check) .*)", text)
    assert len(commands) == 2
    assert [cli(*shlex.split(command)).exit_code for command in commands] == [0, status]


def test_the_github_example_uses_no_action_that_runs_on_node_20():
    versions = dict(
        re.findall(r"actions/(\S+)@v(\d+)", (ROOT / "examples/ci/github.yml").read_text())
    )
    assert int(versions["checkout"]) >= 5
    assert int(versions["setup-python"]) >= 6


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_the_github_example_is_a_valid_workflow():
    assert subprocess.run(["actionlint", ROOT / "examples/ci/github.yml"]).returncode == os.EX_OK


@pytest.mark.parametrize("output", ["cases.json", "./s.py"])
def test_the_report_never_replaces_an_input(cli, folder, write_race, safe_cases, output):
    write_race("s.py")
    (folder / "cases.json").write_text(json.dumps(safe_cases))
    before = (folder / output).read_text()
    run = cli("audit", "s.py", "--cases", "cases.json", "-o", output)
    assert (run.exit_code, "is the input itself" in run.stderr) == (2, True)
    assert (folder / output).read_text() == before
