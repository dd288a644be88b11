"""Which of its neighbours a confined solution gets a copy of."""

import inspect
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import filterfalse, starmap
from pathlib import Path
from typing import Any

from exactref.auditing.confinement import Rules
from exactref.auditing.folders import A_LINK, DATA, Contents
from exactref.auditing.neighbours import neighbours, read
from exactref.auditing.outcomes import Omission
from exactref.auditing.outlines import outline
from exactref.auditing.solutions import SCAFFOLDING, Solution, is_python, walk
from exactref.errors import InputError
from exactref.exercise import Exercise
from exactref.reference.modules import is_installed

PACKAGE = Path(__file__).resolve().parents[1]
FEWEST_OF_A_CLASS = 3
ANOTHER = "it counts as another submission"
_SHARED = (
    "it shares {} with another submission. Give each learner a subfolder, or pass the course's"
    " own files to --allow-read"
)
AnyPath = str | os.PathLike[str]


def reference_file(exercise: Exercise) -> Path | None:
    function = inspect.unwrap(getattr(exercise.reference, "func", exercise.reference))
    name = getattr(getattr(function, "__code__", None), "co_filename", "")
    return Path(name).resolve() if os.path.isfile(name) else None


def without_links(found: Sequence[Solution]) -> list[Solution]:
    """A link would have us copy, for a solution, a file that it may not read."""
    return [
        s._replace(source=b"", unreadable=A_LINK) if s.path and s.path.is_symlink() else s
        for s in found
    ]


class Withholder:
    """Keeps back the case file, the reference with its helpers, and other people's work."""

    def __init__(
        self,
        own: Sequence[Path],
        solutions: Sequence[Solution],
        functions: Sequence[str],
        one_learner: bool,
    ) -> None:
        """`own` is the case file and the reference. With `one_learner`, solutions share files."""
        self._functions, self._one_learner = functions, one_learner
        self._submitted = dict.fromkeys(solution.path for solution in solutions if solution.path)
        self._command = solutions[0].command
        modules = [path for path in own if path.suffix == ".py" and PACKAGE not in path.parents]
        homes = {home.resolve() for s in solutions if (home := s.module or s.path) and self._has(s)}

        def unless_solution(path: Path, content: bytes) -> bytes | None:
            return None if path in homes else content  # A test may hold the reference.

        # The helpers of an installed reference are a library, which solutions may need.
        loose = [path for path in modules if not is_installed(path)]
        helpers = [used for path in loose for used in neighbours(path, read(path), unless_solution)]
        compiled = [
            cached
            for path in [*modules, *helpers]
            for cached in path.parent.glob(f"__pycache__/{path.stem}.*")
        ]
        self._secrets = [path.resolve() for path in [*own, *helpers, *compiled]]
        self._holds_solution = cache(self._look_for_solution)

    def files(self, solution: Solution) -> dict[str, bytes]:
        """Gather the copies that a solution runs on."""
        home = solution.path or solution.module
        if home is None or (solution.module and self._is_own(home)):
            return {}

        def passing(path: Path, content: bytes) -> bytes | None:
            reason = self._reason(path, content, home)
            if not reason:
                return content
            if path.name == "__init__.py":
                return b""
            message = f"{path.name} is withheld from this solution: {reason}"
            return f"raise ImportError({message!r})".encode() if path.suffix == ".py" else None

        return solution.files(passing)

    def without_unclear(self, contents: Contents, allow_read: Sequence[AnyPath]) -> Contents:
        """Take out the solutions that use one file between them in a flat folder.

        It may be one learner's work. With it the others would score on that work, and without it
        its author would fail. What most of a class uses was handed out, as is all of `allow_read`.
        """
        if self._one_learner or len(self._submitted) < 2:
            return contents
        top = Path(os.path.commonpath([*self._submitted]))
        allowed = [Path(os.path.abspath(path)) for path in allow_read]
        handed_out = [path for path in allowed if not top.is_relative_to(path)]
        users: dict[Path, dict[Any, str]] = defaultdict(dict)
        for solution in contents.solutions:
            for file in self._used(solution):
                if not any(map(file.is_relative_to, handed_out)):
                    users[file][solution.path] = solution.name
        unclear = {
            name: _SHARED.format(os.path.relpath(file))
            for file, names in users.items()
            if len(names) < FEWEST_OF_A_CLASS or 2 * len(names) <= len(self._submitted)
            if Path(os.path.commonpath([*names])) == top
            for name in names.values()
        }
        clear = [solution for solution in contents.solutions if solution.name not in unclear]
        if not clear:
            raise InputError("{}: {}.".format(*min(unclear.items())))
        unread = sorted([*contents.unread, *starmap(Omission, unclear.items())])
        return contents._replace(solutions=clear, unread=unread)

    def rules(self, named: Sequence[Path], allow_read: Sequence[AnyPath]) -> Rules:
        """Close the originals of all that is copied or withheld, and exactref."""
        for path in filterfalse(os.path.exists, allow_read):
            raise InputError(f"{path}: no such file or folder, so solutions cannot read it.")
        submitted = [path.resolve() for path in [*named, *self._submitted]]
        shared = [Path(path).resolve() for path in allow_read]
        return Rules([*self._secrets, PACKAGE, *submitted], shared, self._command)

    def _used(self, solution: Solution) -> list[Path]:
        if not (home := solution.path):
            return []

        def passing(path: Path, content: bytes) -> bytes | None:
            return None if self._reason(path, content, home) else content

        return [file for file, data in neighbours(home, solution.source, passing).items() if data]

    def _is_own(self, path: Path) -> bool:
        return path.resolve() in self._secrets or PACKAGE in path.resolve().parents

    def _has(self, solution: Solution) -> bool:
        return bool(solution.pickled) or self._solves(solution.source)

    def _reason(self, path: Path, content: bytes, home: Path) -> str | None:
        below = [up for up in path.parents if not home.is_relative_to(up)]
        if self._is_own(path) or any(step.is_symlink() for step in [path, *below]):
            return "it is a link, or part of the grader"
        if self._one_learner:
            if path in self._submitted:
                return None
            below = [up for up in below if not any(up in p.parents for p in self._submitted)]
        if path in self._submitted or any(map(self._holds_solution, below)):
            return ANOTHER
        if path.suffix == ".py" and not SCAFFOLDING.fullmatch(path.name):
            return ANOTHER if self._solves(content) else None
        # Case files, reports and exported tests name the function, or their expected values.
        names = "|".join(map(re.escape, self._functions))
        if re.search(rf"expected|(?<![a-z])({names})(?![a-z])".encode(), content):
            return "it may hold answers"
        is_usable = DATA.fullmatch(path.name) or path.suffix in (".py", home.suffix)
        return None if is_usable else "it is neither a module nor data"

    def _solves(self, source: bytes) -> bool:
        return not outline(source).names.isdisjoint(self._functions)

    def _look_for_solution(self, folder: Path) -> bool:
        files = filter(is_python, walk(folder))
        sources = (read(path) for path in files)
        return any(f"def {name}".encode() in s for s in sources for name in self._functions)
