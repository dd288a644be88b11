"""Whatever a solution does, it gets a verdict, leaves no process and disturbs no other."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from exactref import audit

pytestmark = pytest.mark.slow

UNRULY = {
    "exits": ("sys.exit(0)", "error", "SystemExit"),
    "vanishes": ("os._exit(0)", "error", "exited with status 0"),
    "crashes": ("import ctypes; ctypes.string_at(0)", "error", "signal 11"),
    "reads_stdin": ("input()", "error", "EOFError"),
    "recurses": ("race_to_settle(M, start, lr, beta, tol)", "error", "RecursionError"),
    "holds_itself": ("M.append(M); return M", "error", "RecursionError"),
    "endless_int": ("return [10**5000, 1]", "error", ""),
    "eats_memory": ("x = b'x' * 400 * 2**20; time.sleep(60)", "error", "over 200 MB"),
    "kills_its_launcher": ("os.kill(os.getppid(), 9); os._exit(1)", "error", "killed the"),
    "forges_a_reply": ("print('{\"result\": [365, 107]}'); return [0, 0]", "wrong", "got [0, 0]"),
    "prints_a_lot": ("print('x' * 10**7); os.write(1, b'\\xff')", "pass", ""),
    "closes_stdout": ("sys.stdout.close()", "pass", ""),
    "forks": ("os.fork()", "pass", ""),
    "patches_math": ("import math; math.pi = 3; open('litter', 'a').close()", "pass", ""),
    "sees_no_trace": ("import math; assert math.pi > 3 and not os.listdir()", "pass", ""),
}


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_each_gets_its_own_verdict(write_race, safe_cases, folder):
    paths = [write_race(f"{name}.py", body) for name, (body, _, _) in UNRULY.items()]
    result = audit(paths, safe_cases, memory=200, shrink=0, jobs=1, timeout=30)
    for solution, (_, verdict, words) in zip(result.solutions, UNRULY.values(), strict=True):
        assert (solution.path, solution.verdict) == (solution.path, verdict)
        assert words in solution.cases[0].message
    assert not (folder / "litter").exists()
    assert not (folder / "__pycache__").exists()


@pytest.mark.parametrize(
    "code",
    [
        {"body": "signal.signal(15, signal.SIG_IGN); time.sleep(60)", "top": "import signal"},
        {"body": "while True: print('x' * 1000)"},
    ],
)
def test_a_hang_is_a_timeout_and_is_not_waited_for_on_every_case(write_race, safe_cases, code):
    cases = [{**safe_cases[0]["args"], "tol": tol} for tol in range(1, 7)]
    [solution] = audit(write_race("hangs.py", **code), cases, timeout=0.2).solutions
    assert {case.verdict for case in solution.cases} == {"timeout"}
    assert [case.message.startswith("not run") for case in solution.cases] == [0, 0, 1, 1, 1, 1]


def test_cases_after_a_crash_still_run(write_race, safe_cases):
    path = write_race("s.py", "if lr == 0.037: os.abort()")
    [solution] = audit(path, safe_cases).solutions
    assert [case.verdict for case in solution.cases] == ["error", "pass"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands over orphans")
@pytest.mark.parametrize("ending", ["pass", "os._exit(3)"])
def test_no_child_is_left_even_if_it_became_a_daemon(write_race, safe_cases, folder, ending):
    top = f"""
    import subprocess
    for new in (False, True):
        subprocess.run("sleep 60 & echo $! >> {folder}/pids", shell=True, start_new_session=new)
    """
    result = audit(write_race("s.py", ending, top), safe_cases)
    assert result.verdict == ("pass" if ending == "pass" else "error")
    pids = list(map(int, (folder / "pids").read_text().split()))
    assert len(pids) >= 2
    assert not any(map(is_running, pids))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopping_the_audit_stops_the_solution(write_race, safe_cases, folder, stop):
    mark = folder / "pid"
    write_race("s.py", f"os.symlink(str(os.getpid()), {str(mark)!r}); time.sleep(60)")
    (folder / "cases.json").write_text(json.dumps(safe_cases))
    process = subprocess.Popen(
        [
            sys.executable,
            "-m",
            "exactref",
            "audit",
            "s.py",
            "--cases",
            "cases.json",
            "--timeout=50",
        ],
        stderr=subprocess.PIPE,
        env={**os.environ, "TMPDIR": str(folder)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not mark.is_symlink():
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(stop)
    assert b"Traceback" not in process.communicate(timeout=20)[1]
    deadline = time.monotonic() + 20
    while is_running(int(os.readlink(mark))):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_child_gets_no_secret_and_no_expected_value(
    write_race, folder, race_cases, monkeypatch
):
    monkeypatch.setenv("DEPLOY_KEY", "hunter2")
    case = {**race_cases["ordinary"], "expected": [365, 107]}
    script = f"open({str(folder / 'seen')!r}, 'w').write(str(os.environ) + sys.stdin.read())"
    command = [sys.executable, "-c", f"import os, sys; {script}"]
    audit(cases=[case], exercise="race_to_settle", command=command)
    environment, _, requests = (folder / "seen").read_text().partition('{"function"')
    assert "PATH" in environment
    assert "hunter2" not in environment
    assert "0.037" in requests
    assert "365" not in requests
    assert audit(write_race("s.py", "assert 'DEPLOY_KEY' not in os.environ"), [case]).ok
