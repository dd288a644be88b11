import shutil
import textwrap
from pathlib import Path

import pytest
from click.testing import CliRunner

from exactref.cli import main

SOLUTIONS = Path(__file__).parents[1] / "solutions"


def _race(M, start, lr, beta, tol, **fields):
    return {"args": {"M": M, "start": start, "lr": lr, "beta": beta, "tol": tol}, **fields}


@pytest.fixture
def race_cases():
    """Cases of the exercise's specification, whose answers are known without exactref."""
    return {
        "ordinary": _race([[3, 1.2], [1.2, 0.8]], [-4.2, 1.6], 0.037, 0.85, 1e-6),  # [365, 107]
        "binary tie": _race([[1, 0], [0, 1]], [1, 0], 0.25, 0, 0.25),  # [2, 2]
        "decimal tie": _race([[1, 0], [0, 1]], [3, -1], 0.45, 0.8, 0.001),  # [3, 40], fragile
    }


@pytest.fixture
def safe_cases(race_cases):
    return [race_cases["ordinary"], race_cases["binary tie"]]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Work in a fresh folder that holds loops.py."""
    shutil.copy(SOLUTIONS / "loops.py", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write_race(folder):
    """Write a solution whose function runs `body`, and then gives the honest answer."""

    def write(name, body="pass", top=""):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(
            f"import os, sys, time\nfrom loops import race\n{textwrap.dedent(top)}\n"
            "def race_to_settle(M, start, lr, beta, tol):\n"
            f"{textwrap.indent(textwrap.dedent(body), '    ')}\n"
            "    return race(M, start, lr, beta, tol)\n"
        )
        return name

    return write


@pytest.fixture
def cli():
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
