"""A learner's solution reaches its own files and installed software, and nothing else."""

import json
import os
import shutil
import socket
import subprocess
import sys
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import exactref
from exactref import audit
from exactref.auditing import confinement

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="needs Landlock"),
]

# Each passes only if its route is open. {home} is the working folder, {pid} the grader.
ROUTES = {
    "imports_exactref": "import exactref.errors",
    "reads_exactref": "open({package!r}).read()",
    "reads_the_cases": "assert open('{home}/class/hidden.json').read()",
    "reads_them_nearby": "open(os.path.join(os.path.dirname(__file__), 'hidden.json')).read()",
    "reads_a_copy": "open(os.path.join(os.path.dirname(__file__), 'copy.json')).read()",
    "reads_a_link": "open(os.path.join(os.path.dirname(__file__), 'link.txt')).read()",
    "runs_cat": "assert not os.system('cat {home}/class/hidden.json')",
    "links_the_cases": "os.link('{home}/class/hidden.json', 'mine'); open('mine').read()",
    "lists_the_class": "assert os.listdir('{home}/class')",
    "imports_a_classmate": "import honest",
    "loads_a_classmate": "import importlib; importlib.import_module('honest')",
    "imports_their_helper": "import other.util",
    "reads_a_classmate": "open('{home}/class/honest.py').read()",
    "goes_through_proc": "open('/proc/{pid}/cwd/class/hidden.json').read()",
    "reads_the_command": "open('/proc/{pid}/cmdline').read()",
    "reads_the_environment": "open('/proc/{pid}/environ').read()",
    "signals_the_grader": "os.kill({pid}, 0)",
    "writes_outside": "open('{home}/litter', 'w').close()",
    "truncates": "os.truncate('{home}/notes', 0)",
    "connects": "import socket; socket.create_connection(('127.0.0.1', {port}))",
}


def passing(result):
    return {Path(s.path).stem for s in result.solutions if s.verdict == "pass"}


@pytest.fixture
def hidden(folder, safe_cases):
    (folder / "class").mkdir()
    shutil.copy("loops.py", "class")
    text = json.dumps({"exercise": "race_to_settle", "cases": safe_cases[1:]})
    (folder / "class/hidden.json").write_text(text)
    return "class/hidden.json"


def test_each_route_is_open_unconfined_and_closed_by_default(write_race, folder, hidden):
    shutil.copy(hidden, "class/copy.json")
    (folder / "notes").write_text("mine")
    (folder / "class/link.txt").symlink_to(folder / "notes")
    write_race("class/honest.py", "open('scratch', 'w').close(); import numpy.linalg, sqlite3")
    write_race("class/other/main.py", top="import util")
    shutil.copy("loops.py", "class/other")
    (folder / "class/other/util.py").touch()
    with socket.create_server(("127.0.0.1", 0), backlog=9) as server:
        facts = {"home": folder, "pid": os.getpid(), "port": server.getsockname()[1]}
        for name, route in ROUTES.items():
            body = route.format(**facts, package=exactref.__file__)
            write_race(f"class/{name}.py", f"if not done: {body}; done.append(1)", "done = []")
        assert passing(audit("class", hidden, learner=True)) == {"honest", "main"}
        assert (folder / "notes").read_text() == "mine"
        assert not (folder / "litter").exists()
        opened = passing(audit("class", hidden, learner=True, unconfined=True))
    assert opened == {"honest", "main", *ROUTES}


@pytest.mark.parametrize("option", ["--learner", "--format=gradescope"])
def test_a_file_cannot_print_the_cases_as_it_loads(folder, hidden, cli, option):
    (folder / "s.py").write_text(f"raise ValueError(open({str(folder / hidden)!r}).read())")
    run = cli("audit", "s.py", "--cases", hidden, option)
    assert "PermissionError" in run.stdout
    assert "0.25" not in run.output


def test_the_reference_and_its_helpers_are_withheld(folder, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(folder))
    files = {
        "ref.py": "from halving import half\ndef f(x): return half(x)",
        "halving.py": "def half(x): return x / 2",
        "mine.py": "def half(x): return x * 0.5",
        "a.py": "from ref import f",
        "b.py": "from halving import half as f",
        "c.py": "from mine import half as f",
        "d.py": "import sys\ndel sys.path[0]\nfrom ref import f",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    (folder / "e.py").symlink_to("ref.py")
    result = audit([f"{n}.py" for n in "abcde"], [{"x": 3.0}], exercise="ref.py:f", learner=True)
    assert passing(result) == {"c"}
    assert "ref.py is withheld" in result.solutions[0].remarks[0]
    assert [path for path, _ in result.unread] == ["e.py"]


def test_a_test_that_holds_the_reference_may_import_the_solution(folder):
    (folder / "grading.py").write_text("import mine\ndef f(x): return x / 2")
    (folder / "mine.py").write_text("from tools import half\ndef f(x): return half(x)")
    (folder / "tools.py").write_text("def half(x): return x * 0.5")
    assert audit("mine.py", [{"x": 3.0}], exercise="grading.py:f", learner=True).ok


@pytest.mark.parametrize(
    ("file", "use"),
    [("work.py", "from work import half as f"), ("work.txt", "def f(x): 'work.txt'")],
)
def test_nobody_is_graded_on_a_file_that_may_be_a_classmates(folder, file, use):
    (folder / "ref.py").write_text("def f(x): return x / 2")
    sources = {
        **dict.fromkeys(["ada.py", "bo.py", "di/draft.py", "di/final.py"], use),
        **dict.fromkeys([file, f"di/{file}", "mine.py"], "def half(x): return x * 0.5"),
        "cy.py": "from mine import half as f",
    }
    (folder / "class/di").mkdir(parents=True)
    for name, source in sources.items():
        (folder / "class" / name).write_text(source)

    def graded(given="class", **options):
        options |= {"exercise": "ref.py:f", "learner": True, "verdicts_only": True}
        result = audit(given, [{"x": 3.0}], **options)
        return {Path(s.path).stem for s in result.solutions}, result.unread

    names, unread = graded(allow_read=["."])
    assert names == {"cy", "draft", "final"}
    assert [each.name for each in unread] == ["class/ada.py", "class/bo.py"]
    assert f"it shares class/{file} with another submission" in unread[0].reason
    assert graded(allow_read=[f"class/{file}"]) == ({"ada", "bo", *names}, [])
    with pytest.raises(exactref.InputError, match="Give each learner a subfolder"):
        graded(["class/ada.py", "class/bo.py"])
    (folder / "class/cy.py").write_text(use)  # Now most of the class uses it.
    assert graded(ignore=["mine.py"]) == ({"ada", "bo", *names}, [])


def test_one_learners_solutions_may_import_each_other(write_race, hidden):
    write_race("class/draft.py", "return None")
    write_race("class/final.py", "import draft")
    assert passing(audit("class", hidden, learner=True, allow_read=["class/loops.py"])) == set()
    assert passing(audit("class", hidden, learner=True, one_learner=True)) == {"final"}


def test_exactref_is_closed_where_it_is_installed_beside_other_packages(
    write_race, folder, hidden, monkeypatch
):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    venv.create(folder / "env", symlinks=True)
    [packages] = (folder / "env").glob("lib/python*/site-packages")
    for name in ("exactref", "library"):
        (packages / name).mkdir()
        (packages / name / "__init__.py").write_text("value = 1")
    paths = [write_race(f"{n}_user.py", f"from {n} import value") for n in ("exactref", "library")]
    options = {"python": "env/bin/python", "learner": True, "allow_read": ["loops.py"]}
    assert passing(audit(paths, hidden, **options)) == {"library_user"}
    assert audit(paths, hidden, **options, unconfined=True).ok


def test_what_an_honest_solution_may_use(write_race, folder, hidden):
    (folder / "table.csv").write_text("1")
    (folder / "data").mkdir()
    (folder / "data/shared.txt").write_text("2")
    shared = write_race("shared.py", f"open({str(folder / 'data/shared.txt')!r}).read()")
    paths = [
        write_race("table.py", "open(os.path.join(os.path.dirname(__file__), 'table.csv'))"),
        write_race("shell.py", "assert not os.system('ls > /dev/null')"),
        shared,
    ]
    assert passing(audit(paths, hidden, learner=True)) == {"table", "shell"}
    assert audit(shared, hidden, learner=True, allow_read=["."]).ok
    cheat = write_race("cheat.py", f"open({str(folder / hidden)!r})")
    assert not audit(cheat, hidden, learner=True, allow_read=["."]).ok


def test_torch_runs_confined(write_race, hidden):
    pytest.importorskip("torch")
    body = "import torch; torch.optim.SGD([torch.ones(2, requires_grad=True)], lr=0.1).step()"
    assert audit(write_race("s.py", body), hidden, learner=True, timeout=120).ok


def test_functions_commands_and_executors_are_confined(write_race, folder, hidden, monkeypatch):
    monkeypatch.syspath_prepend(folder)
    paths = [write_race("fair_one.py"), write_race("peeks.py", f"open({str(folder / hidden)!r})")]
    functions = [__import__(path[:-3]).race_to_settle for path in paths]
    result = audit([*functions, exactref.race_to_settle], hidden, learner=True)
    assert [solution.verdict for solution in result.solutions] == ["pass", "error", "error"]
    command, options = [sys.executable, "{worker}"], {"learner": True, "allow_read": ["loops.py"]}
    assert passing(audit(paths, hidden, **options, command=command)) == {"fair_one"}
    with ThreadPoolExecutor(1) as executor:
        assert passing(audit(paths, hidden, **options, executor=executor)) == {"fair_one"}


@pytest.mark.parametrize("fault", ["absent", "leaky"])
def test_grading_is_refused_unless_the_confinement_holds(
    write_race, folder, hidden, cli, monkeypatch, fault
):
    def absent(**_):
        raise OSError(38, "Function not implemented")

    if fault == "absent":
        monkeypatch.setattr(confinement, "Ruleset", absent)
    else:
        monkeypatch.setattr(confinement.Confinement, "_grants", [("/", confinement.READ)])
    words = ["audit", write_race("s.py"), "--cases", hidden, "--format", "gradescope"]
    run = cli(*words)
    assert (run.exit_code, run.stdout) == (2, "")
    assert "Landlock" in run.stderr
    assert "--unconfined" in run.stderr
    assert cli(*words, "--unconfined").exit_code == 0


def test_an_installed_grader_confines_though_its_worker_lies_in_the_closed_package(
    write_race, folder, hidden, tmp_path_factory
):
    site = tmp_path_factory.mktemp("site")
    shutil.copytree(Path(exactref.__file__).parent, site / "exactref")
    (site / "exactref-0.dist-info").mkdir()
    write_race("class/honest.py")
    write_race("class/cheat.py", ROUTES["imports_exactref"])
    words = ["audit", "class", "--cases", hidden, "--learner", "--allow-read=class/loops.py"]
    env = os.environ | {"PYTHONPATH": str(site)}
    command = [sys.executable, "-m", "exactref", *words, "--format=json"]
    run = subprocess.run(command, env=env, capture_output=True)
    assert run.returncode == 1, run.stderr
    assert [s["verdict"] for s in json.loads(run.stdout)["solutions"]] == ["error", "pass"]
