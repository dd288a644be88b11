"""Where solutions come from, and where they run."""

import json
import multiprocessing
import shutil
import subprocess
import sys
import venv
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from exactref import InputError, audit

pytestmark = pytest.mark.slow

SOLUTIONS = Path(__file__).parents[1] / "solutions"


def verdicts(result):
    return {solution.path: solution.verdict for solution in result.solutions}


def test_a_folder_loses_no_solution_and_audits_no_helper(write_race, folder, safe_cases):
    write_race("a.py")
    write_race("broken.py", "(")
    write_race("package/b.py", top="from . import util")
    for name in ("package/__init__.py", "package/util.py", "conftest.py", "blank.py"):
        (folder / name).touch()
    (folder / "test_a.py").write_text("from a import race_to_settle\nimport blank")
    (folder / "windows.py").write_bytes(b"\xef\xbb\xbffrom a import *\r\n")
    assert verdicts(audit(".", safe_cases, shrink=0)) == {
        "a.py": "pass",
        "blank.py": "error",
        "broken.py": "error",
        "package/b.py": "pass",
        "windows.py": "pass",
    }


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["empty"], "holds no Python file"),
        (["absent.py"], "no such file"),
        (["loops.py"], "found no function"),
        ([], "no solution was given"),
        (["s.py", "--cases", "none.json"], "no cases"),
        (["s.py", "--case", "absent", "--fresh", "0"], "no case has the id"),
        (["s.py", "--case", "{"], "--case"),
        (["s.py", "--timeout", "nan"], "must be more than 0"),
        (["s.py", "--python", "absent"], "no program"),
        (["s.py", "--python", "true", "--fresh", "0"], "must be Python 3.8"),
        (["--command", "absent"], "no program"),
        (["--command", "cat"], "--exercise"),
    ],
)
def test_what_cannot_be_checked_is_never_a_pass(write_race, folder, cli, words, message):
    write_race("s.py")
    (folder / "empty").mkdir()
    (folder / "none.json").write_text('{"exercise": "race_to_settle", "cases": []}')
    run = cli("audit", *words)
    assert (run.exit_code, run.stdout, run.stderr.count("\n")) == (2, "", 1)
    assert message in run.stderr


def test_callables(safe_cases, monkeypatch):
    monkeypatch.syspath_prepend(SOLUTIONS)
    from wrong_first_dip import race, race_to_settle

    given = [race, race_to_settle, partial(race), lambda *args: [365, 107]]
    result = audit(given, safe_cases, exercise="race_to_settle", shrink=0)
    assert verdicts(result) == {
        "race": "pass",
        "race_to_settle": "wrong",
        "race (2)": "pass",
        "<lambda>": "wrong",
    }
    stream = (n for n in range(2))
    with pytest.raises(InputError, match="cannot be sent"):
        audit(lambda *args: stream, safe_cases, exercise="race_to_settle")


def test_an_interpreter_with_no_exactref_and_no_numpy(write_race, folder, safe_cases):
    venv.create(folder / "bare", symlinks=True)
    top = "from importlib.util import find_spec\nassert not find_spec('numpy')"
    assert audit(write_race("s.py", top=top), safe_cases, python="bare/bin/python").ok
    (folder / "t.py").write_text("def momentum_descent(*args): return [0.72]")
    case = {"curvature": [1.0], "w0": [1.0], "lr": 0.1, "beta": 0.9, "steps": 2}
    assert audit("t.py", [case], python="bare/bin/python").ok
    assert not audit("t.py", [case], shrink=0).ok


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
@pytest.mark.parametrize(("off_by", "verdict"), [(0, "pass"), (1, "wrong")])
def test_a_program_in_c(folder, cli, off_by, verdict):
    subprocess.run(["cc", f"-DOFF_BY={off_by}", "-o", "race", SOLUTIONS / "race.c"], check=True)
    run = cli("audit", "--command", "./race", "--exercise", "race_to_settle", "--format", "json")
    [solution] = json.loads(run.stdout)["solutions"]
    assert (solution["verdict"], run.exit_code) == (verdict, off_by)
    assert bool(solution["mistake"]) == bool(off_by)


@pytest.mark.parametrize(
    ("script", "verdict", "words"),
    [
        ("cat", "error", "exited with status 0"),
        ("""printf '\\n{"result": [365, %d]}' 107 107""", "pass", ""),  # No last newline.
        ("""yes '{"result": [365, 107]}'""", "pass", ""),
        ("""yes '{"result": inf}'""", "error", "not JSON"),
        ("""yes '{"error": "no luck"}'""", "error", "no luck"),
        ("yes", "timeout", "no answer"),
        ("cat /dev/zero", "error", "a line of over"),
    ],
)
def test_what_a_program_may_print(race_cases, script, verdict, words):
    timeout = 0.2 if verdict == "timeout" else 30
    options = {"exercise": "race_to_settle", "shrink": 0, "timeout": timeout}
    result = audit(cases=[race_cases["ordinary"]], command=["sh", "-c", script], **options)
    [case] = result.solutions[0].cases
    assert words in case.message
    assert case.verdict == verdict


def test_a_command_can_wrap_the_worker(write_race, safe_cases):
    paths = [write_race("s.py", "assert os.environ['WRAPPED']"), write_race("t.py", "return 1")]
    command = ["env", "WRAPPED=1", sys.executable, "{worker}", "{solution}"]
    result = audit(paths, safe_cases, command=command, shrink=0)
    assert verdicts(result) == {"s.py": "pass", "t.py": "wrong"}


class NoSharedDisk(ThreadPoolExecutor):
    """Hands tasks on while the solutions' folder is out of reach."""

    def __init__(self, inner, folder):
        super().__init__(1)
        self.inner, self.folder = inner, folder

    def submit(self, *task):
        away = self.folder.rename(self.folder.with_name("away"))
        future = self.inner.submit(*task)
        future.result()
        away.rename(self.folder)
        return future


@pytest.fixture(params=["processes", "dask"])
def executor(request):
    if request.param == "processes":
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            yield pool
        return
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        yield client.get_executor()


def test_an_executor_needs_no_shared_disk(write_race, folder, safe_cases, executor):
    body = "assert open(os.path.join(os.path.dirname(__file__), 'data.txt')).read() == 'here'"
    paths = [write_race("all/right.py", body), write_race("all/wrong.py", "lr *= 1.5")]
    shutil.move("loops.py", "all")
    (folder / "all/data.txt").write_text("here")
    remote = audit(paths, safe_cases, executor=NoSharedDisk(executor, folder / "all"), shrink=0)
    assert verdicts(remote) == {"all/right.py": "pass", "all/wrong.py": "wrong"}
    assert remote == audit(paths, safe_cases, shrink=0)
