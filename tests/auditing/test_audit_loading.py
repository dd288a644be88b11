"""A solution is judged on its function, and told the true cause when that fails."""

import os
import signal
import subprocess
import sys
import time
import venv

import pytest

from exactref import InputError, audit
from exactref.auditing import Audit, CaseOutcome, SolutionOutcome, processes
from exactref.auditing.grading import STATEFUL
from exactref.reports.audits import audit_report


@pytest.mark.parametrize(
    ("top", "remark"),
    [
        ("n = int(input())", "EOFError"),
        ("assert 1 == 2, 'self-check'", "self-check (line 4)"),
        ("import absent_module, math", "absent_module"),
        ("sys.exit()", "SystemExit"),
        ("while True:\n try: n = int(input()); break\n except: pass", "keeps asking"),
        ("def ask(): input()\nwhile 1:\n try: ask()\n except Exception: print()", "keeps asking"),
    ],
)
def test_a_failing_top_level_statement_is_passed_over(write_race, cli, top, remark):
    path = write_race("s.py", "math.pi", f"{'' if 'math' in top else 'import math'}\n{top}")
    run = cli("audit", path, "--fresh=0")
    assert (run.exit_code, remark in run.stdout) == (0, True)


def test_a_future_import_holds_for_the_whole_file(folder, safe_cases):
    source = "from __future__ import annotations\ndef race_to_settle(*_: Absent): return [2, 2]"
    (folder / "s.py").write_text(source)
    assert audit("s.py", safe_cases[1:]).ok


def test_loading_has_its_own_limit(write_race, safe_cases, monkeypatch):
    assert audit(write_race("slow.py", top="time.sleep(0.8)"), safe_cases[1:], timeout=0.5).ok
    monkeypatch.setattr(processes, "LEAST_LOADING", 0)
    [solution] = audit(write_race("s.py", top="while 1: 0"), safe_cases, timeout=0.05).solutions
    assert {case.message for case in solution.cases} == {
        "while loading, gave no answer within 0.3 s (--timeout)"
    }


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shares pages out")
@pytest.mark.parametrize("learner", [False, True])
def test_memory_that_forks_share_counts_once(write_race, safe_cases, learner):
    top = """
    table = b"x" * 60 * 2**20
    for _ in range(4):
        os.fork() or time.sleep(60)
    time.sleep(0.3)
    """
    assert audit(write_race("s.py", top=top), safe_cases[1:], memory=200, learner=learner).ok


def test_a_function_in_another_environment_keeps_its_packages(folder, safe_cases):
    venv.create(folder / "env", symlinks=True)
    [packages] = (folder / "env").glob("lib/python*/site-packages")
    (packages / "only_there.py").write_text("answer = [2, 2]")
    options = {"exercise": "race_to_settle", "python": "env/bin/python"}
    assert audit(lambda *_: __import__("only_there").answer, safe_cases[1:], **options).ok


def test_a_function_is_not_sent_to_another_version(folder, safe_cases):
    (folder / "python").write_text("#!/bin/sh\necho 3.8")
    (folder / "python").chmod(0o700)
    with pytest.raises(InputError, match=r"is Python 3\.8.*Give the path"):
        audit(lambda *_: 0, safe_cases, exercise="race_to_settle", python="./python")


def test_state_is_remarked_on_past_the_solutions_that_are_shrunk(write_race, safe_cases):
    body = "seen.append(lr)\nif lr != seen[0]: return [0, 0]"
    [solution] = audit(write_race("s.py", body, "seen = []"), safe_cases, shrink=0).solutions
    assert STATEFUL in solution.remarks


@pytest.mark.slow
def test_a_misspelt_name_picks_its_exercise_and_is_named(folder):
    for name in ("momentum_descent", "race_to_setle"):
        (folder / f"{name}.py").write_text(f"def {name}(*_): 0")
    solution = audit(".", fresh=0, shrink=0, ignore=["loops.py"]).solutions[1]
    assert "no function race_to_settle, but race_to_setle" in solution.cases[0].message


def test_the_headline_counts_each_verdict():
    cases = [CaseOutcome(str(n), v) for n, v in enumerate(["wrong"] * 2 + ["undecided"] * 2)]
    [item] = audit_report(Audit([SolutionOutcome("s.py", "f", "wrong", cases)])).items
    assert item.headline == "wrong on 2 of 4 cases, undecided on 2"


def test_too_many_fresh_cases_are_refused_at_once(write_race):
    with pytest.raises(InputError, match="at most 1,000,000"):
        audit(write_race("s.py"), fresh=10**9)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_audit_leaves_no_folder(write_race, folder, stop):
    write_race("s.py", "open('running', 'w'); time.sleep(60)")
    words = [sys.executable, "-m", "exactref", "audit", "s.py", "--fresh=0"]
    process = subprocess.Popen(words, env={**os.environ, "TMPDIR": str(folder)})
    while not list(folder.glob("exactref-*/running")):
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(stop)
    process.wait()
    deadline = time.monotonic() + 10
    while list(folder.glob("exactref-*")):
        assert time.monotonic() < deadline
        time.sleep(0.02)
