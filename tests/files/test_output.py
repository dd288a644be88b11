import ast
import csv
import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import exactref
from exactref.files.checksums import is_unedited, with_checksum

ARGS = {"curvature": [1.0], "w0": [1.0], "lr": 0.1, "beta": 0.9, "steps": 2}
CASES = json.dumps({"exercise": "momentum_descent", "cases": [{"id": "λ-tie", "args": ARGS}]})
QUICK = "generate momentum_descent --without long"
GENERATE = f"{QUICK} -n 2 --seed 1"
# Each command line, and what reads its output.
WRITERS = {
    f"{GENERATE} -o out": json.loads,
    "check c.json -o out": str,
    "check c.json --format json -o out": json.loads,
    "check c.json --format junit -o out": ElementTree.fromstring,
    "check c.json --format github -o out": str,
    "diff c.json c.json --format markdown -o out": str,
    "explain c.json --format html -o out": str,
    "export c.json --to pytest -o out": ast.parse,
    "export c.json --to deep-ml -o out": json.loads,
}


@pytest.fixture(autouse=True)
def case_file(cli):
    Path("c.json").write_text(CASES)


@pytest.mark.parametrize("line", WRITERS)
def test_only_an_unedited_output_is_replaced(cli, line):
    out = Path("out")
    out.touch()
    assert cli(line).exit_code == 0
    written = out.read_bytes()
    WRITERS[line](written)
    out.write_bytes(written.replace(b"\n", b"\r\n"))  # As git checks it out on Windows.
    assert (cli(line).exit_code, out.read_bytes()) == (0, written)
    for mine in (b"mine", written + b"#", written.replace(b"c", b"C", 1), b"\xff\xfe"):
        out.write_bytes(mine)
        ran = cli(line)
        assert (ran.exit_code, "--force" in ran.stderr, out.read_bytes()) == (2, True, mine)
    assert (cli(f"{line} --force").exit_code, out.read_bytes()) == (0, written)


@pytest.mark.slow
@pytest.mark.parametrize("line", [GENERATE, "check c.json --format junit"])
def test_redirected_output_is_the_same_file(cli, line):
    cli(f"{line} -o out")
    assert cli(line).stdout_bytes == cli(f"{line} -o -").stdout_bytes == Path("out").read_bytes()


def test_a_table_and_gradescope_results_keep_their_shape():
    table = with_checksum('name,score\r\n"a,\nb",1\r\nc,2\r\n', "csv")
    rows = [row[:-1] for row in csv.reader(io.StringIO(table, newline=""))]
    assert rows == [["name", "score"], ["a,\nb", "1"], ["c", "2"]]
    results = with_checksum(json.dumps({"score": 1}, indent=2), "gradescope")
    assert list(json.loads(results)) == ["score", "extra_data"]
    assert is_unedited(table.encode()) and is_unedited(results.encode())


@pytest.mark.slow
def test_a_file_of_the_authors_cases_grows_and_stays_theirs(cli):
    for n in (2, 3):
        assert cli(f"{QUICK} -n {n} --keep c.json -o c.json").exit_code == 0
    assert cli(f"{GENERATE} -o c.json").exit_code == 2
    assert "λ-tie" in Path("c.json").read_text("utf-8")
    for options in ("", "--keep new.json", "", "--keep c.json", "--keep c.json"):
        assert cli(f"{QUICK} -n 4 {options} -o new.json").exit_code == 0


@pytest.mark.slow
def test_python_needs_force_too():
    suite = exactref.generate("momentum_descent", 2, without=["long"])
    for write in (suite.save, lambda to, **how: exactref.export("c.json", "pytest", to, **how)):
        Path("mine").write_text("mine")
        with pytest.raises(exactref.InputError, match="force=True"):
            write("mine")
        write("mine", force=True)
        write("mine")
    exactref.generate("momentum_descent", 2, keep="c.json", without=["long"]).save("c.json")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("generate absent.py:f -o nodir/x.json", "No such folder"),
        ("generate absent.py:f -o c.json", "--force"),
        ("generate absent.py:f -o cases.csv", "written as JSON"),
        ("audit --command 'node c.json' -o c.json", "--force"),
        ("export absent.json --to pytest -o c.json", "--force"),
        ("diff absent absent -o changes.csv", "diff has no csv format"),
        ("explain absent -o why.xml", "explain has no junit format"),
        ("check c.json -o c.json --force", "input itself"),
    ],
)
def test_a_bad_output_is_refused_before_the_work(cli, line, cause):
    ran = cli(line)
    assert (ran.exit_code, cause in ran.stderr) == (2, True), ran.stderr
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("c.json", CASES)]


def test_an_options_value_is_not_taken_for_an_input(cli):
    assert [cli("check c.json --format html -o html").exit_code for _ in "12"] == [0, 0]


def test_a_letter_that_stdout_lacks_is_spelled_out():
    command = [sys.executable, "-m", "exactref", "check", "c.json"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert rb"\u03bb-tie" in printed


def run_out_of_memory(*args, **options):
    raise MemoryError


@pytest.mark.parametrize(
    ("accident", "status"),
    [
        (run_out_of_memory, 2),
        (lambda *args, **options: signal.raise_signal(signal.SIGINT), 130),
        (lambda *args, **options: signal.raise_signal(signal.SIGTERM), 143),
    ],
)
def test_an_accident_gets_one_line(cli, monkeypatch, accident, status):
    monkeypatch.setattr("exactref.diffing.diff", accident)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    ran = cli("diff c.json c.json")
    signal.signal(signal.SIGINT, before)
    assert (ran.exit_code, ran.stderr.count("\n")) == (status, 1)


def test_an_interrupt_while_loading_gets_one_line():
    Path("click.py").write_text("raise KeyboardInterrupt")
    done = subprocess.run([sys.executable, "-m", "exactref"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "exactref: interrupted\n")
