"""Finding solutions: in files and folders, behind a command, or as a Python callable."""

import os
import pickle
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from exactref.auditing.processes import WORKER
from exactref.errors import InputError
from exactref.numbers.text import brief

Given = str | os.PathLike[str] | Callable[..., Any]
_SCAFFOLDING = re.compile(r"(__init__|conftest|setup|test_.*|.*_test)\.py")
_IMPORT = re.compile(rb"^[ \t]*(?:from|import)[ \t][^\n#]*", re.MULTILINE)


class Solution(NamedTuple):
    name: str  # As reports show it.
    path: Path | None = None  # Absolute.
    source: bytes = b""  # The file's content, or a callable's name.
    command: tuple[str, ...] = ()  # Runs instead of the worker; may hold {solution} and {worker}.
    pickled: bytes = b""  # A callable.

    def defines(self, function: str) -> bool:
        name = re.escape(function).encode()
        pattern = rb"\bdef\s+%b\b|^\s*%b\s*[:=]|\bimport\s[^\n#]*\b%b\b" % (name, name, name)
        return re.search(pattern, self.source, re.MULTILINE) is not None

    def mentions(self, function: str) -> bool:
        sources = self.files().values() if b"import *" in self.source else [self.source]
        return any(function.encode() in source for source in sources)

    def files(self) -> dict[str, bytes]:
        """Gather the file and the neighbours that it names, to run it where they are absent."""
        assert self.path is not None
        folder = self.path.parent
        found = {self.path: self.source}
        neighbours, unread = set(folder.iterdir()) - {self.path}, [self.source]
        while unread:
            source = unread.pop()
            imports = b" ".join(line for line in source.splitlines() if b"import" in line)
            words = {b"__init__", *re.findall(rb"\w+", imports)}
            for entry in sorted(neighbours):
                name = os.fsencode(entry.name)
                if name.removesuffix(b".py") in words or (b"." in name and name in source):
                    neighbours.remove(entry)
                    for file in _python_files(entry) if entry.is_dir() else [entry]:
                        found[file] = _read(file)
                        unread.append(found[file])
        home = Path(folder.resolve().name)  # Its name matters if it is a package.
        return {str(home / file.relative_to(folder)): data for file, data in found.items()}

    def argv(self, path: object) -> list[str]:
        return [
            word.replace("{worker}", str(WORKER)).replace("{solution}", str(path))
            for word in self.command
        ]


def find_solutions(given: Sequence[Given], command: str | Sequence[str] | None) -> list[Solution]:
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
            solution = _from_callable(entry)
            taken = sum(other.source == solution.source for other in found.values())
            number = f" ({taken + 1})" if taken else ""
            found[len(found)] = solution._replace(name=solution.name + number, command=words)
        elif isinstance(entry, str | os.PathLike):
            for solution in _from_path(Path(entry)):
                found.setdefault(solution.path, solution._replace(command=words))
        else:
            raise InputError(f"a solution is {brief(entry)}, but must be a path or a function.")
    return list(found.values())


def _python_files(folder: Path) -> Iterator[Path]:
    """Walk in name order, past hidden entries and virtual environments."""
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith("."):
            continue
        if not entry.is_dir():
            if entry.suffix == ".py":
                yield entry
        elif not entry.is_symlink() and not (entry / "pyvenv.cfg").exists():
            yield from _python_files(entry)


def without_helpers(
    solutions: Sequence[Solution], named: Sequence[Given], functions: Sequence[str]
) -> list[Solution]:
    """Drop what a folder holds beside solutions: tests, and modules that others import.

    Any other file stays, so that a solution with a misspelt function fails and is not lost.
    """
    chosen = {Path(entry).absolute() for entry in named if not callable(entry)}
    imported = {
        solution.path.parent / os.fsdecode(word)
        for solution in solutions
        if solution.path and not _SCAFFOLDING.fullmatch(solution.path.name)
        for statement in _IMPORT.findall(solution.source)
        for word in re.findall(rb"\w+", statement)
        if os.fsdecode(word) != solution.path.stem
    }

    def is_helper(solution: Solution) -> bool:
        path = solution.path
        if path is None or path in chosen:
            return False
        if _SCAFFOLDING.fullmatch(path.name):
            return not any(f"def {name}(".encode() in solution.source for name in functions)
        used = not imported.isdisjoint([path.with_suffix(""), *path.parents])
        return used and not any(map(solution.defines, functions))

    return [solution for solution in solutions if not is_helper(solution)]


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


def _from_path(path: Path) -> list[Solution]:
    try:
        files = list(_python_files(path)) if path.is_dir() else [path]
    except OSError as error:
        raise InputError(f"{error.filename}: cannot read: {error.strerror}.") from None
    if not files:
        raise InputError(f"{path}: the folder holds no Python file, so there is nothing to audit.")
    if files == [path] and not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    return [Solution(str(file), file.absolute(), _read(file)) for file in files]


def _read(path: Path) -> bytes:
    """An unreadable file must not stop the rest. Running it will give the reason."""
    try:
        return path.read_bytes() if path.is_file() else b""
    except OSError:
        return b""


def _from_callable(function: Callable[..., Any]) -> Solution:
    inner = getattr(function, "func", function)  # Inside a partial.
    name = getattr(inner, "__name__", type(inner).__name__)
    module = sys.modules.get(getattr(inner, "__module__", ""))
    # The child imports what it can find. A module that was loaded by path has to travel whole.
    by_value = hasattr(module, "__file__") and not _importable(module)
    if by_value:
        cloudpickle.register_pickle_by_value(module)
    try:
        paths = [os.path.abspath(entry) for entry in sys.path]
        pickled = pickle.dumps(paths, protocol=4) + cloudpickle.dumps(function)
    except (pickle.PicklingError, TypeError, ValueError) as error:
        raise InputError(
            f"{name} cannot be sent to a child process ({error}). Give the path of its file."
        ) from None
    finally:
        if by_value:
            cloudpickle.unregister_pickle_by_value(module)
    return Solution(name, source=name.encode(), pickled=pickled)


def _importable(module: Any) -> bool:
    package = module.__name__.partition(".")[0]
    spec = PathFinder.find_spec(package)
    return spec is not None and spec.origin == getattr(sys.modules.get(package), "__file__", None)
