"""Deep-ML questions as pytest items: a solution.py beside a tests.json of snippets and output."""

import ast
import io
import linecache
import os
import re
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from exactref.errors import InputError
from exactref.exercise import Home
from exactref.files.cases import read_text
from exactref.files.json_reading import parse_json
from exactref.numbers.text import brief
from exactref.rechecking.printed import same_output
from exactref.rechecking.randomness import RandomState
from exactref.reference.loading import load_home
from exactref.reference.modules import importing_from

TESTS, SOLUTION = "tests.json", "solution.py"


def is_question(folder: Path) -> bool:
    return (folder / TESTS).is_file() and (folder / SOLUTION).is_file()


class WrongOutput(Exception):
    """Its arguments are the expected text and the printed one."""


class Solution(NamedTuple):
    home: Home
    seeded: RandomState | None  # Where loading it leaves the generators, if it touches them.


class Question(pytest.File):
    @cached_property
    def solution(self) -> Solution:
        before = RandomState.now()
        home = load_home(str(self.path.with_name(SOLUTION)))
        home = home._replace(neighbours={**(home.neighbours or {}), "solution": home.module})
        after = RandomState.now()
        return Solution(home, after if after != before else None)

    def collect(self) -> Iterator["Snippet"]:
        try:
            entries = parse_json(text := read_text(self.path))
        except InputError as error:
            raise self.CollectError(str(error)) from None
        if not isinstance(entries, list):
            raise self.CollectError(f"it holds {brief(entries)}, but must hold a list of tests.")
        starts = (key.start() for key in re.finditer(r'"test"\s*:', text))
        folder = Path(os.path.relpath(self.path.parent)).as_posix()
        folder = self.path.parent.name if folder == "." else folder
        for number, entry in enumerate(entries, 1):
            start = next(starts, 0) if isinstance(entry, dict) and "test" in entry else 0
            yield Snippet.from_parent(
                self,
                name=str(number),
                nodeid=f"{folder}::{number}",
                question=self,
                entry=entry,
                line=text.count("\n", 0, start) + 1,
            )


class Snippet(pytest.Item):
    def __init__(self, *, question: Question, entry: Any, line: int, **node: Any) -> None:
        super().__init__(**node)
        self.question, self._entry, self.line = question, entry, line
        self.filename = f"<{self.nodeid}>"

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.line - 1, self.nodeid

    def setup(self) -> None:
        entry = self._entry if isinstance(self._entry, dict) else {}
        if not (isinstance(entry.get("test"), str) and "expected_output" in entry):
            raise InputError(f"{brief(self._entry)} needs a 'test' and an 'expected_output'.")
        source, names = entry["test"], vars(self.question.solution.home.module)
        linecache.cache[self.filename] = len(source), None, source.splitlines(True), self.filename
        # The site runs both as one file, so a solution may rely on the test's imports.
        with suppress(SyntaxError, ImportError):
            body = ast.parse(source).body
            imports = [each for each in body if isinstance(each, ast.Import | ast.ImportFrom)]
            exec(
                compile(ast.Module([*imports], []), self.filename, "exec"),
                imported := dict[str, Any](),
            )
            names.update({name: imported[name] for name in imported.keys() - names.keys()})

    def runtest(self) -> None:
        home, seeded = self.question.solution
        names = {name: value for name, value in vars(home.module).items() if name[:2] != "__"}
        code = compile(self._entry["test"], self.filename, "exec", dont_inherit=True)
        if seeded:
            seeded.restore()
        with importing_from(home), redirect_stdout(io.StringIO()) as output:
            exec(code, {**names, "__name__": "__main__"})
        expected = str(self._entry["expected_output"])
        if not same_output(expected, output.getvalue()):
            raise WrongOutput(expected, output.getvalue())
