import os
import stat
import subprocess
import sys

import pytest

from exactref.errors import ExactrefError
from exactref.files.writing import write_folder, write_text

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and devices")
IMPORT = "from exactref.files.writing import *; "


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "cases.json"
    path.write_text("old")
    return path


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.mark.parametrize(
    "call", ["write_text('cases.json', T, force=True)", "write_folder('new', {'a/b': T})"]
)
def test_a_write_that_runs_out_of_room_leaves_all_as_it_was(old, call):
    cap = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (100, 100)); T = 'x' * 999; "
    done = subprocess.run(
        [sys.executable, "-c", IMPORT + cap + call], cwd=old.parent, capture_output=True, text=True
    )
    assert "cannot write: File too large" in done.stderr
    assert contents(old.parent) == {"cases.json": "old"}


def test_an_interrupt_leaves_the_old_file(old, monkeypatch):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_text(old, "new", force=True)
    assert contents(old.parent) == {"cases.json": "old"}


def test_links_and_permissions_stay(old):
    old.chmod(0o600)
    link = old.with_name("link")
    link.symlink_to(old.name)
    write_text(link, "new", force=True)
    assert (link.is_symlink(), old.read_text()) == (True, "new")
    assert stat.S_IMODE(old.stat().st_mode) == 0o600


def test_a_new_file_gets_the_usual_permissions(old):
    write_text(old.with_name("new"), "")
    assert old.with_name("new").stat().st_mode == old.stat().st_mode


def test_redirected_stdout_is_appended_to_and_not_replaced(old):
    with old.open("a") as log:
        code = IMPORT + "write_text('/dev/stdout', ', new')"
        subprocess.run([sys.executable, "-c", code], stdout=log, check=True)
    assert old.read_text() == "old, new"


def test_a_named_pipe_is_written_through(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text(tmp_path / "pipe", "new")
        assert reader.read() == "new"


def test_errors_name_the_users_path(old):
    with pytest.raises(ExactrefError, match=r"missing/x: cannot write: No such folder"):
        write_text(old.parent / "missing/x", "")
    with pytest.raises(ExactrefError, match="not empty"):
        write_folder(old.parent, {"a": "b"})
    assert contents(old.parent) == {"cases.json": "old"}
