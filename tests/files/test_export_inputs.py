"""Exports take files as people really hand them over, or name the cause."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import exactref

TABLE = "curvature,w0,lr,beta,steps,{column}\n[1.0],[1.0],0.5,0,1,{answer}\n"


@pytest.fixture(autouse=True)
def in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_answers_under_another_column_stop_the_export():
    Path("c.csv").write_text(TABLE.format(column="weight", answer=7))
    with pytest.raises(exactref.InputError, match="'weight' may hold answers"):
        exactref.export("c.csv", "pytest", "test_it.py", exercise="momentum_descent")
    assert not Path("test_it.py").exists()


def test_the_pytest_file_loads_a_solution_with_any_suffix():
    Path("c.csv").write_text(TABLE.format(column="expected", answer=[0.5]))
    exactref.export("c.csv", "pytest", "test_it.py", exercise="momentum_descent")
    Path("A.py.txt").write_text("import numpy\ndef momentum_descent(*_): return numpy.array([0.5])")
    env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "EXACTREF_SOLUTION": "A.py.txt"}
    run = subprocess.run([sys.executable, "-m", "pytest", "-q"], env=env, capture_output=True)
    assert b"1 passed" in run.stdout
