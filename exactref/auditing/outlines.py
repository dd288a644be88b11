"""What a solution's source defines, imports and names, read without running it."""

import ast
import re
import threading
import warnings
from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

NEAR = 0.8  # How alike a misspelt name is, from 0 to 1. child/worker.py uses the same.
LONGEST_PARSED = 2**20  # A syntax tree takes some hundred times the memory of its source.
_PARSING = threading.Lock()  # All threads share the filter on warnings.


class Import(NamedTuple):
    level: int  # The dots before a relative import.
    parts: tuple[str, ...]  # `from a.b import c` has a, b and c, since c may be a module.


class Outline(NamedTuple):
    names: frozenset[str]  # Bound by def, assignment or import.
    functions: frozenset[str]
    imports: frozenset[Import]
    strings: frozenset[str]  # Those short enough to name a file.

    def nearly_defines(self, function: str) -> bool:
        return bool(get_close_matches(function, {f.lower() for f in self.functions}, 1, NEAR))


@lru_cache(maxsize=4096)
def outline(source: bytes) -> Outline:
    if tree := parsed(source):
        return _outline([tree])
    # A syntax error, a newer Python, another language or a huge table: read what single lines tell.
    text = source.decode(errors="replace")
    lines = (parsed(line.strip()) for line in text.splitlines() if "import " in line)
    words = frozenset(re.findall(r"[^\W\d]\w*", text))
    quoted = frozenset(re.findall(r"""["']([\w./ -]{1,200})["']""", text))
    return Outline(words, words, _outline(filter(None, lines)).imports, quoted)


def parsed(source: str | bytes) -> ast.Module | None:
    try:
        with _PARSING, warnings.catch_warnings(action="ignore"):
            return ast.parse(source) if len(source) <= LONGEST_PARSED else None
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _outline(trees: Iterable[ast.Module]) -> Outline:
    names, functions, imports, strings = set(), set(), set(), set()
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            functions.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            strings.add(node.value)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                dotted = f"{getattr(node, 'module', None) or ''}.{alias.name}".lstrip(".")
                imports.add(Import(getattr(node, "level", 0), tuple(dotted.split("."))))
                names.add(alias.asname or alias.name)
    short = frozenset(text for text in strings if 0 < len(text) <= 200 and text.isprintable())
    return Outline(frozenset(names | functions), frozenset(functions), frozenset(imports), short)
