"""Nobody in a class vanishes, and each learner gets one score."""

import csv
import io
import json
import shutil
import tracemalloc
from pathlib import Path

import pytest
from junitparser import JUnitXml

from exactref import audit
from exactref.reports.formats import FORMATS

pytestmark = pytest.mark.slow


def notebook(*cells):
    entries = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]
    return json.dumps(
        {"nbformat": 4, "cells": [{"cell_type": "markdown", "source": "("}, *entries]}
    )


@pytest.fixture
def cases(folder, safe_cases):
    (folder / "cases.json").write_text(json.dumps(safe_cases))
    return ["--cases", "cases.json"]


@pytest.fixture
def hand_in(folder, write_race):
    """Fill the folder `class`. The content None stands for a right solution."""
    right = Path(write_race("right.py")).read_text()

    def write(files):
        for name, text in {"loops.py": Path("loops.py").read_text(), **files}.items():
            (folder / "class" / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / "class" / name).write_text(right if text is None else text)
        return "class"

    write.right = right
    return write


def test_a_gradebook_has_a_row_for_each_submission(hand_in, cases, cli, folder):
    files = {"a.py": None, "b.ipynb": notebook(hand_in.right), "c.zip": "PK", "d.PY": None}
    files |= {"e.py.txt": None, "f.ipynb": "{", "g/essay.pdf": "", "g/plot.png": "", "h.docx": ""}
    hand_in(files | {"README.md": "", "__pycache__/a.pyc": "", "._a.py": "\0"})
    (folder / "class/i").mkdir()
    for _ in range(2):  # The first gradebook is no submission.
        assert cli("audit", "class", *cases, "-o", "class/grades.csv").exit_code == 2
        rows = csv.DictReader(io.StringIO(Path("class/grades.csv").read_text()))
        assert {row["submission"][6:]: (row["verdict"], row["score"]) for row in rows} == {
            **dict.fromkeys(["a.py", "b.ipynb", "d.PY", "e.py.txt"], ("pass", "2")),
            **dict.fromkeys(["c.zip", "f.ipynb", "g/", "h.docx", "i/"], ("not read", "")),
        }
    ignored = [f"--ignore={pattern}" for pattern in ("*.zip", "[f-i]*")]
    assert cli("audit", "class", *cases, *ignored).exit_code == 0


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_names_what_was_not_read(hand_in, cases, cli, form):
    run = cli("audit", hand_in({"a.py": None, "carol.zip": ""}), *cases, "--format", form)
    assert (run.exit_code, "carol.zip" in run.stdout) == (2, True)


def test_every_entry_is_accounted_for(hand_in, safe_cases, folder):
    files = {
        "a.py": None,
        "b/s.py": "def race_to_settle(*_): 0",
        "b/essay.pdf": "",
        "b/old.zip": "",
    }
    files |= {"two/c.py": "(", "two/d.py": "(", "two/e.pdf": "", "tests/test_a.py": "import a"}
    files |= {"f_test.py": "def solve(): 0", "g.py": "import h", "h.py": "import g"}
    files |= {"i.py": "import j\n" + hand_in.right, "j.py": "def race_to_setle(): 0"}
    hand_in(
        files
        | {
            "k/README.md": "",
            "two/n/README.md": "",
            "l/pyvenv.cfg": "",
            "l/s.py": "",
            "l/lib/x.py": "",
        }
    )
    (folder / "class/m").symlink_to(folder / "class/b")
    result = audit("class", safe_cases, shrink=0)
    judged = {"a.py", "b/s.py", "two/c.py", "two/d.py", "f_test.py", "l/s.py"}
    assert {s.path[6:] for s in result.solutions} == judged | {f"{n}.py" for n in "ghij"}
    assert {path[6:] for path, _ in result.unread} == {
        "b/old.zip",
        "two/e.pdf",
        "k/",
        "m",
        "two/n/",
    }
    aside = {"loops.py", "b/essay.pdf", "tests/test_a.py", "l/pyvenv.cfg", "l/lib"}
    assert {path[6:] for path, _ in result.set_aside} == aside


def test_a_class_named_entry_by_entry(hand_in, safe_cases):
    files = {"a/s.py": "def race_to_settle(*_): 0", "a/essay.pdf": "", "b/essay.pdf": ""}
    hand_in(files | {"c.zip": "PK\0", "d/test_it.py": ""})
    result = audit([f"class/{name}" for name in ("a", "b", "c.zip", "d")], safe_cases, shrink=0)
    assert [solution.path for solution in result.solutions] == ["class/a/s.py"]
    assert [path for path, _ in result.unread] == ["class/b/", "class/c.zip", "class/d/"]


def test_a_notebook_runs_as_in_jupyter(hand_in, safe_cases):
    cells = ["%matplotlib inline\n!pip install x", "%%bash\nls -l /", "oops(", "display(1)"]
    hand_in({"a.ipynb": notebook(*cells, "%%time\n" + hand_in.right)})
    hand_in({"b.ipynb": notebook("x = (7\n % 7)", "def race_to_settle(*_):\n    1 / x")})
    hand_in({"c.ipynb": notebook("display(1)", "def race_to_settle(:")})
    a, b, c = audit("class", safe_cases, shrink=0).solutions
    assert a.verdict == "pass"
    assert ["cell 4" in a.remarks[0], "cell 5, line 1" in a.remarks[1]] == [True, True]
    assert b.cases[0].message == "ZeroDivisionError: division by zero (cell 3, line 2)"
    assert "SyntaxError" in c.cases[0].message


def test_no_cell_of_a_gradebook_is_a_formula(folder, cases, cli):
    names = ["=1+1.py", "+1.py", "-1.py", "@A1.py", " =1.py", "\t=1.py", "a;=1.py"]
    for name in names:
        (folder / name).write_text("def race_to_settle(*_): raise ValueError(';=1')")
    text = cli("audit", *cases, "--shrink=0", "--format=csv", "--", *names).stdout
    assert len(text.splitlines()) == len(names) + 1
    for delimiter in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


def test_a_huge_reply_costs_the_grader_little(hand_in, safe_cases):
    for name, length in [("huge.py", 1_000_000), ("large.py", 100_000)]:
        hand_in({"a.py": None, name: f"def race_to_settle(*_): return [1234567] * {length}"})
    audit("class/a.py", safe_cases)  # So that imports are not counted.
    tracemalloc.start()
    try:
        result = audit("class", safe_cases[:1], shrink=0)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert [solution.verdict for solution in result.solutions] == ["pass", "error", "wrong"]
    assert peak < 20 * 2**20


@pytest.mark.parametrize("stray", ["print(1)", "def race_to_settle(*_): return [2, 2]", None])
def test_gradescope_gives_one_folder_one_score(hand_in, cases, cli, stray):
    hand_in({"scratch.py": stray, "solution.py": None})
    run = cli("audit", "class", *cases, "--format", "gradescope")
    results = json.loads(run.stdout)
    assert (results["score"], len(results["tests"]), run.exit_code) == (2, 2, 0)
    assert results["output"].startswith("Score: 2 of 2.")


@pytest.mark.parametrize("when", ["visible", "after_due_date", "hidden"])
def test_gradescope_reveals_hidden_cases_when_told(write_race, cases, cli, when):
    run = cli("audit", write_race("s.py"), *cases, "--format", "gradescope", "--reveal", when)
    assert {test["visibility"] for test in json.loads(run.stdout)["tests"]} == {when}


@pytest.mark.parametrize(
    ("path", "reason"),
    [("absent.py", "no such file"), ("empty", "no Python file"), ("zipped", "work.zip")],
)
def test_gradescope_scores_0_when_nothing_was_handed_in(folder, cases, cli, path, reason):
    (folder / "empty").mkdir()
    shutil.make_archive("zipped/work", "zip", "empty")
    cli("audit", path, *cases, "--format", "gradescope", "-o", "results.json")
    results = json.loads(Path("results.json").read_text())
    assert (results["score"], reason in results["output"]) == (0, True)


def test_the_name_of_the_output_chooses_the_whole_report(write_race, cases, cli):
    for name in ("report.xml", "report.html"):
        cli("audit", write_race("s.py"), *cases, "-o", name)
    assert JUnitXml.fromfile("report.xml").tests == 2
    assert "Solutions against cases" in Path("report.html").read_text()


@pytest.mark.parametrize("learner", [False, True])
def test_a_submission_named_like_a_library_breaks_no_other(hand_in, safe_cases, learner):
    user = f"import statistics, mpmath\n{hand_in.right}".replace(
        "    pass\n", "    statistics.mean([1]), mpmath.mpf(1)\n"
    )
    # statistics itself imports fractions.
    hand_in({"a.py": user, **dict.fromkeys(["statistics.py", "fractions.py", "mpmath.py"])})
    result = audit("class", safe_cases[1:], learner=learner)
    assert [solution.verdict for solution in result.solutions] == ["pass"] * 4


def test_the_function_may_come_from_a_file_named_like_a_library(hand_in, safe_cases):
    hand_in({"main.py": "from sched import race_to_settle", "sched.py": None})
    assert audit("class", safe_cases[1:]).ok


def test_a_file_saved_as_utf_16_is_judged(hand_in, safe_cases):
    Path(hand_in({}), "a.py").write_text(hand_in.right, encoding="utf-16")
    assert audit("class", safe_cases[1:]).ok
