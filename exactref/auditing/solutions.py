"""Finding solutions: in files and folders, behind a command, or as a Python callable."""

import codecs
import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from exactref.auditing.callables import TEST_FILE, pack, source_of
from exactref.auditing.neighbours import Filter, import_root, neighbours, read
from exactref.auditing.notebooks import read_notebook
from exactref.auditing.outlines import outline, parsed
from exactref.auditing.processes import WORKER
from exactref.errors import InputError
from exactref.numbers.text import brief

Given = str | os.PathLike[str] | Callable[..., Any]
SCAFFOLDING = re.compile(rf"(__init__|conftest|setup)\.py|{TEST_FILE.pattern}")
NOT_PYTHON = "it is no Python file or notebook"
NO_SOLUTION = "the folder holds no Python solution"
_PYTHON = re.compile(r"(?!\._).*\.(py|py\.txt|ipynb|ipynb\.(txt|json))", re.I | re.S)
_TOOL_FOLDER = re.compile(r"\..*|__pycache__|__MACOSX|node_modules|.*\.egg-info")


class NoSolutionError(InputError):
    """What was handed in holds nothing to judge, which is no fault of the grader."""


class Solution(NamedTuple):
    name: str  # As reports show it.
    path: Path | None = None  # Absolute.
    source: bytes = b""  # The file's content, or a callable's name.
    command: tuple[str, ...] = ()  # Runs instead of the worker; may hold {solution} and {worker}.
    pickled: bytes = b""  # A callable.
    module: Path | None = None  # The file that unpickling the callable imports.
    cells: tuple[int, ...] = ()  # For a notebook, the line of `source` at which each begins.
    text: str = ""  # A callable's source, which its pickle lacks.
    unreadable: str = ""  # Why the file cannot be judged.
    shadows: tuple[Path, ...] = ()  # Other submissions that would hide a library from this one.

    def defines(self, function: str) -> bool:
        return function in outline(self.source).names

    def attempts(self, function: str) -> bool:
        """Tell whether it has the function, perhaps misspelt."""
        return self.defines(function) or outline(self.source).nearly_defines(function)

    def mentions(self, function: str) -> bool:
        sources = self.files().values() if b"import *" in self.source else [self.source]
        return any(function.encode() in source for source in sources)

    @property
    def uses_torch(self) -> bool:
        return any(parts[0] == "torch" for _, parts in outline(self.source).imports)

    def needs_copies(self) -> bool:
        """Tell whether the file cannot be run as it is, where it lies."""
        return bool(self.path and (self.shadows or self.source != read(self.path)))

    def files(self, passing: Filter | None = None) -> dict[str, bytes]:
        """Gather the file, and then the neighbours that it names, to run it on copies."""
        path = self.path or self.module
        assert path is not None
        source = self.source if self.path else read(path)

        def unless_shadow(file: Path, content: bytes) -> bytes | None:
            if file in self.shadows:
                return None
            return passing(file, content) if passing else content

        found = {path: source, **neighbours(path, source, unless_shadow)}
        root = import_root(path)
        return {str("files" / file.relative_to(root)): data for file, data in found.items()}

    def argv(self, path: object) -> list[str]:
        return [
            word.replace("{worker}", str(WORKER)).replace("{solution}", str(path))
            for word in self.command
        ]


def find_solutions(
    given: Sequence[Given], command: str | Sequence[str] | None, confined: bool = False
) -> list[Solution]:
    words = () if command is None else _command_words(command)
    if not given:
        if command is None or any("{solution}" in word for word in words):
            raise InputError("no solution was given. Name a file or a folder, or a --command.")
        name = command if isinstance(command, str) else shlex.join(command)
        return [Solution(name, command=words)]
    if words and not any("{solution}" in word for word in words):
        words += ("{solution}",)
    found: dict[object, Solution] = {}
    for entry in given:
        if callable(entry):
            solution = _from_callable(entry, confined)
            taken = sum(other.source == solution.source for other in found.values())
            number = f" ({taken + 1})" if taken else ""
            found[len(found)] = solution._replace(name=solution.name + number, command=words)
        elif isinstance(entry, str | os.PathLike):
            for solution in _from_path(Path(entry), alone=len(given) == 1):
                if words and solution.unreadable == NOT_PYTHON:  # The command may run it.
                    solution = solution._replace(unreadable="")
                found.setdefault(solution.path, solution._replace(command=words))
        else:
            raise InputError(f"a solution is {brief(entry)}, but must be a path or a function.")
    return list(found.values())


def walk(folder: Path) -> Iterator[Path]:
    """Yield, in name order, each file and each folder that is not entered or is empty."""
    for entry in sorted(folder.iterdir()):
        is_entered = os.path.isdir(entry) and not (entry.is_symlink() or is_tool_folder(entry))
        try:
            yield from (is_entered and list(walk(entry))) or [entry]
        except OSError:
            yield entry


def is_tool_folder(folder: Path) -> bool:
    """A virtual environment is one, unless somebody keeps their work at the top of it."""
    if os.path.isfile(folder / "pyvenv.cfg"):
        return not any(map(is_python, folder.iterdir()))
    is_in_environment = os.path.isfile(folder.parent / "pyvenv.cfg")
    is_installed = folder.name.lower() in ("bin", "lib", "lib64", "include", "share", "scripts")
    return bool(_TOOL_FOLDER.fullmatch(folder.name)) or (is_in_environment and is_installed)


def is_python(path: Path) -> bool:
    return bool(_PYTHON.fullmatch(path.name)) and not os.path.isdir(path)


def find_program(name: str) -> str:
    # Not resolved: a virtual environment's python is a link, and must stay one.
    if found := shutil.which(os.path.expanduser(name)):
        return os.path.abspath(found)
    raise InputError(f"{brief(name)} is no program that can be run. Check its path and its mode.")


def _command_words(command: str | Sequence[str]) -> tuple[str, ...]:
    """Split a command, and keep its files in reach from the scratch folder where it runs."""
    try:
        words = shlex.split(command) if isinstance(command, str) else list(map(str, command))
    except ValueError as error:
        raise InputError(f"the command {brief(command)} cannot be split: {error}.") from None
    if not words:
        raise InputError("the command is empty. Give a program, such as 'node solution.js'.")
    program = words[0] if words[0] == "{solution}" else find_program(words[0])

    def is_path(word: str) -> bool:  # A bare word may name a folder by chance, as "run" might.
        return os.path.exists(word) if {".", "/"} & set(word) else os.path.isfile(word)

    return (program, *(os.path.abspath(word) if is_path(word) else word for word in words[1:]))


def _from_path(path: Path, alone: bool) -> list[Solution]:
    if not os.path.exists(path):
        raise NoSolutionError(f"{path}: no such file or folder.")
    if not path.is_dir():
        return [_from_file(path)]
    try:
        entries = list(walk(path))
    except OSError as error:
        raise InputError(f"{error.filename}: cannot read: {error.strerror}.") from None
    if files := list(filter(is_python, entries)):
        return list(map(_from_file, files))
    if not alone:  # One of a class, as in `audit submissions/*`.
        return [Solution(f"{path}/", Path(os.path.abspath(path)), unreadable=NO_SOLUTION)]
    held = f" It has {brief([entry.name for entry in entries])}." if entries else ""
    raise NoSolutionError(f"{path}: the folder holds no Python file or notebook.{held}")


def _from_file(path: Path) -> Solution:
    solution = Solution(str(path), Path(os.path.abspath(path)), read(path))
    if path.is_file() and not os.access(path, os.R_OK):
        return solution._replace(unreadable="you have no permission to read it")
    if not is_python(path) and path.suffix and not parsed(solution.source):
        return solution._replace(unreadable=NOT_PYTHON)
    if is_python(path) and solution.source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        # As Windows PowerShell saves text.
        solution = solution._replace(source=solution.source.decode("utf-16", "replace").encode())
    if ".ipynb" not in map(str.lower, path.suffixes):
        return solution
    try:
        notebook = read_notebook(solution.source)
    except InputError as error:
        return solution._replace(source=b"", unreadable=str(error))
    return solution._replace(source=notebook.script, cells=notebook.starts)


def _from_callable(function: Callable[..., Any], confined: bool) -> Solution:
    name, pickled, module = pack(function, confined)
    text = source_of(function, confined)
    return Solution(name, source=name.encode(), pickled=pickled, module=module, text=text)
