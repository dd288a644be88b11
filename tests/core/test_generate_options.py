import json
import shutil
from pathlib import Path

import pytest

import exactref
from exactref.generation import EXTREME_TAGS

DATA = Path(__file__).parents[1] / "data"
GENERATE = ["generate", "momentum_descent", "-o", "c.json", "--without", "long"]  # For speed.


def saved(path="c.json"):
    return json.loads(Path(path).read_text())


def tags_in(cases):
    return {tag for case in cases for tag in case["tags"]}


def test_a_seed_is_drawn_recorded_and_reused(cli):
    cli(*GENERATE, "-n", 3)
    seed = saved()["generated"]["seed"]
    assert cli(*GENERATE, "--check").exit_code == 0
    again = exactref.generate("momentum_descent", 3, seed=seed, without="long")
    assert again.text() == Path("c.json").read_text()
    other = exactref.generate("momentum_descent", 3, without="long").file.header["generated"][
        "seed"
    ]
    assert seed != other and max(seed, other) > 2**36


def test_only_a_file_that_grows_in_place_keeps_its_seed(cli):
    cli(*GENERATE, "--seed", 5)
    before = saved()
    cli(*GENERATE, "--keep", "c.json")
    assert saved()["cases"] == before["cases"] and saved()["generated"]["seed"] == 5
    cli("generate", "momentum_descent", "--keep", "c.json", "-n", 14, "-o", "hidden.json")
    assert saved("hidden.json")["generated"]["seed"] != 5


@pytest.mark.slow
def test_a_file_of_the_first_release_can_be_kept_and_then_checked(cli):
    shutil.copy(DATA / "format1" / "generated.json", "c.json")
    before, stale = saved(), cli(*GENERATE, "--check")
    assert stale.exit_code == 1 and "earlier version" in stale.stderr
    assert cli(*stale.stderr.splitlines()[-1].split()[1:]).exit_code == 0
    assert saved()["cases"] == before["cases"] and saved()["generated"]["seed"] != 0
    assert cli(*GENERATE, "--check").exit_code == 0


def test_check_refuses_a_file_with_no_seed(cli):
    shutil.copy(DATA / "momentum_descent.json", "c.json")
    ran = cli(*GENERATE, "--check")
    assert ran.exit_code == 2 and "records no seed" in ran.stderr


@pytest.mark.slow
def test_with_adds_one_kind_and_carries_over(cli):
    cli(*GENERATE, "-n", 3, "--seed", 1, "--with", "empty")
    assert tags_in(saved()["cases"]) & EXTREME_TAGS == {"empty"}
    cli(*GENERATE, "-n", 4, "--keep", "c.json")
    assert saved()["generated"]["with"] == ["empty"]
    cli(*GENERATE, "-n", 14, "--keep", "c.json", "--with", "all", "--without", "long")
    assert "extreme-scale" in tags_in(saved()["cases"])
    assert "long" not in tags_in(saved()["cases"][4:])
    assert cli(*GENERATE, "--check").exit_code == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [("--with emty", "no tag 'emty'"), ("--with zeros --without zeros", "both --with and")],
)
def test_a_bad_choice_of_tags_is_refused(cli, words, message):
    ran = cli(*GENERATE, *words.split())
    assert ran.exit_code == 2 and message in ran.stderr


@pytest.mark.slow
def test_the_report_fits_a_screen_and_shows_calls(cli):
    command = ["generate", "race_to_settle", "-n", 11, "--seed", 1, "-o", "c.json"]
    report = cli(*command).stdout
    assert len(report.splitlines()) <= 35 and "x: caught" not in report
    for case in saved()["cases"]:
        call = ", ".join(f"{name}={value}" for name, value in case["args"].items())
        assert f"race_to_settle({call})" in report
        assert f"-> {case['expected']}  {case['purpose']}" in report
    assert "x: caught" in cli(*command, "--format", "html").stdout


def test_wrong_solutions_with_like_names_get_a_row_each(cli):
    for name in ("w (1).py", "w (2).py"):
        Path(name).write_text("def momentum_descent(curvature, w0, lr, beta, steps): return 0")
    ran = cli(*GENERATE, "-n", 2, "--wrong", "w (1).py", "--wrong", "w (2).py", "--verbose")
    rows = [line.split() for line in ran.stdout.splitlines() if line.startswith("w (")]
    assert rows == [["w", "(1).py", "x", "x"], ["w", "(2).py", "x", "x"]]


@pytest.mark.slow
def test_the_file_of_an_own_exercise_records_its_arrays(cli):
    Path("ref.py").write_text(
        "import exactref\ndef twice(w):\n    return w * 2\n"
        "exercise = exactref.Exercise(twice, {'w': [(1, 5), (1, 5)]})"
    )
    command = ["generate", "ref.py:exercise", "-o", "c.json"]
    assert cli(*command, "-n", 2, "--arrays", "w").exit_code == 0
    assert saved()["arrays"] == ["w"]
    assert cli(*command, "--check").exit_code == 0
