"""Run every example in the README and in docs/, a page at a time, in a fresh folder.

A `console` block holds commands and their output, in which `...` matches anything. A block with
a title is a file. A `pycon` block is a doctest, and a plain `python` block is run.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.M | re.S)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def run(command, folder, text=None):
    environment = os.environ | {"PATH": PATH}
    environment.pop("GITHUB_STEP_SUMMARY", None)
    return subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        env=environment,
        input=text,
        capture_output=True,
        text=True,
    )


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_and_links(page, tmp_path):
    text = page.read_text(encoding="utf-8")
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    for name in ("cases", "examples"):
        shutil.copytree(ROOT / name, tmp_path / name)
    session = ""
    for language, title, body in BLOCK.findall(text):
        if title:
            (tmp_path / title).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / title).write_text(body, encoding="utf-8")
        elif language == "console":
            for command, expected in COMMAND.findall(body):
                ran = run(command, tmp_path)
                status = re.search(r"# exits (\d+)$", command)
                assert ran.returncode == (int(status[1]) if status else 0), ran
                matches = doctest.OutputChecker().check_output(
                    expected, ran.stdout, doctest.ELLIPSIS
                )
                assert matches or not expected, f"{command}\n{ran.stdout}"
        elif language == "python":
            (tmp_path / "block.py").write_text(body, encoding="utf-8")
            ran = run("python block.py", tmp_path)
            assert ran.returncode == 0, ran.stderr
        elif language == "pycon":
            session += f"{body}\n"
    (tmp_path / "session.txt").write_text(session, encoding="utf-8")
    ran = run("python -m doctest -o ELLIPSIS session.txt", tmp_path)
    assert ran.returncode == 0, ran.stdout


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
