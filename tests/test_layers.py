"""Imports flow one way, in the order of the table in docs/development.md."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "exactref"
# A part may import from itself and from any earlier line.
LAYERS = [
    {"collector", "cores", "errors", "limits", "progress"},
    {"numbers"},
    {"records", "table"},
    {"answers", "signatures"},
    {"accuracy"},
    {"files"},
    {"exercise"},
    {"arithmetic"},
    {"reference"},
    {"verdicts", "momentum"},
    {"diagnosing"},
    {"lookup"},
    {"checking"},
    {"generation"},
    {"auditing", "diffing", "explaining", "rechecking"},
    {"reports", "exports"},
    {"cli", "pytest_cases"},
    {"__init__", "__main__", "pytest_plugin"},
]


def imports_of(part):
    """Yield a file and a dotted name for each of our own imports, those in functions included."""
    for path in [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{path} has a relative import"
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names = (prefix + alias.name for alias in node.names)
                yield from ((path, name) for name in names if name.startswith("exactref."))


def test_every_part_has_a_layer():
    parts = {path.relative_to(PACKAGE).with_suffix("").parts[0] for path in PACKAGE.rglob("*.py")}
    assert parts <= set().union(*LAYERS)


@pytest.mark.parametrize("depth", range(len(LAYERS)))
def test_a_part_imports_only_from_earlier_layers(depth):
    for part in LAYERS[depth]:
        allowed = {part}.union(*LAYERS[:depth])
        assert [found for found in imports_of(part) if found[1].split(".")[1] not in allowed] == []


def test_only_the_lookup_knows_the_built_in_exercises():
    for part in set().union(*LAYERS) - {"momentum", "lookup"}:
        assert [found for found in imports_of(part) if found[1].split(".")[1] == "momentum"] == []


def test_starting_up_does_not_import_sympy():
    code = "import sys, exactref.cli.explain, exactref.reports.explanations; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "exactref.momentum.race" in modules and "sympy" not in modules
