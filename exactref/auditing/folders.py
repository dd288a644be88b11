"""Accounting for all that a folder holds: each entry is judged, set aside, or named as unread."""

import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from exactref.auditing.callables import TEST_FILE
from exactref.auditing.neighbours import neighbours, read
from exactref.auditing.outcomes import Omission
from exactref.auditing.outlines import outline
from exactref.auditing.solutions import (
    NO_SOLUTION,
    NOT_PYTHON,
    SCAFFOLDING,
    NoSolutionError,
    Solution,
    is_tool_folder,
    walk,
)

DATA = re.compile(r".*\.(csv|tsv|txt|dat|json|toml|ya?ml|ini|cfg|np[yz]|pkl|pt|so)", re.I)
A_LINK = "it is a link. Copy what it points to"
_ARCHIVE = re.compile(r".*\.(zip|rar|7z|tar|t?gz|bz2|xz|zst)", re.I)
_PROJECT = re.compile(
    r"(readme|licen[cs]e|makefile)(\.(md|rst|txt))?|requirements.*\.txt|pyproject\.toml"
    r"|setup\.cfg|pytest\.ini|thumbs\.db|desktop\.ini|submission_metadata\.(yml|json)|\..*",
    re.I,
)
# How the audit's own reports begin, since one may have been written into the folder.
_REPORT = re.compile(
    rb'(## )?Audit of |submission,exercise,verdict,|\{"format": \d+, "verdict"|\{\s*"score": '
    rb'|<[?!].{0,600}(<title>|name=")Audit of ',
    re.S,
)


class Contents(NamedTuple):
    solutions: list[Solution]
    unread: list[Omission]  # Each may be somebody's work.
    set_aside: list[Omission]


def sort_contents(
    found: Sequence[Solution],
    named: Sequence[Path],
    functions: Sequence[str],
    own: Collection[Path],
    ignore: Sequence[str],
) -> Contents:
    """Sort what the `named` files and folders hold. `own` is the case file and the reference."""
    chosen = {_full(path) for path in named}
    entries = {entry: folder for folder in named if folder.is_dir() for entry in walk(folder)}
    entries = {entry: folder for entry, folder in entries.items() if _full(entry) not in chosen}
    roles = {}
    for entry, folder in entries.items():
        inside = entry.relative_to(folder)
        if any(fnmatch(word, glob) for word in (str(inside), *inside.parts) for glob in ignore):
            roles[_full(entry)] = "ignored"
        elif not entry.is_symlink() and entry.resolve() in own:
            roles[_full(entry)] = "the case file or the reference"
    roles = (
        _roles([s for s in found if roles.get(s.path or Path()) != "ignored"], functions) | roles
    )
    kept = [s for s in found if s.path in chosen or s.path not in roles]
    unread = [Omission(s.name, s.unreadable) for s in kept if s.unreadable]
    solutions = [solution for solution in kept if not solution.unreadable]
    placed = {solution.path for solution in kept}
    inside_of = Counter(up for s in kept if s.path for up in s.path.parents)
    set_aside = []
    for entry, folder in entries.items():
        if _full(entry) in placed:
            continue
        subfolders = [folder / up for up in reversed(entry.relative_to(folder).parents[:-1])]
        if len(named) > 1:  # Then it may be one person's, as in `audit submissions/*`.
            subfolders.insert(0, folder)
        is_attached = any(inside_of[_full(up)] == 1 for up in subfolders)
        role = roles.get(_full(entry)) or _other_role(entry, is_attached, functions)
        bare = next((up for up in subfolders if not inside_of[_full(up)]), None)
        is_support = role not in (None, "a test", "a project file")
        if bare and not (is_attached or is_support or bare.name in ("test", "tests")):
            unread.append(Omission(f"{bare}/", NO_SOLUTION))
            continue
        if role:
            set_aside.append(Omission(str(entry), role))
        else:
            unread.append(_unread(entry))
    unread = sorted(set(unread))
    if not solutions:
        reasons = "".join(f" {name}: {reason}." for name, reason in unread[:3])
        wanted = " or ".join(functions)
        raise NoSolutionError(f"{named[0]}: found no solution. One must define {wanted}.{reasons}")
    return Contents(solutions, unread, set_aside)


def _roles(found: Sequence[Solution], functions: Sequence[str]) -> dict[Path, str]:
    """Find tests, helpers and data. Any other module stays, so that a wrong name loses nobody."""
    files = {solution.path: solution for solution in found if solution.path}
    tests = {path for path, solution in files.items() if _is_test(solution, functions)}
    uses = {
        path: neighbours(path, s.source).keys() for path, s in files.items() if path not in tests
    }
    claims = {path for path in uses if any(map(files[path].attempts, functions))}
    roles = dict.fromkeys(tests, "a test")
    for user, used in uses.items():
        for path in used - claims:
            if path in files and (user in claims or user not in uses.get(path, ())):
                roles[path] = "a helper module"
            elif path not in files and DATA.fullmatch(path.name):
                roles[path] = "data"
    return roles


def _is_test(solution: Solution, functions: Sequence[str]) -> bool:
    assert solution.path is not None
    defined = outline(solution.source).functions
    if not SCAFFOLDING.fullmatch(solution.path.name) or defined & {*functions}:
        return False
    is_named_test = TEST_FILE.fullmatch(solution.path.name)
    return not (is_named_test and defined) or any(name.startswith("test") for name in defined)


def _other_role(entry: Path, is_attached: bool, functions: Sequence[str]) -> str | None:
    if os.path.isdir(entry):
        return "a tool's folder" if is_tool_folder(entry) else "empty" if is_attached else None
    if _PROJECT.fullmatch(entry.name):
        return "a project file"
    if _ARCHIVE.fullmatch(entry.name):
        return None
    content = read(entry, 2**20)
    if _REPORT.match(content):
        return "a report"
    has_code = any(f"def {name}".encode() in content for name in functions)
    return "beside its folder's one solution" if is_attached and not has_code else None


def _unread(entry: Path) -> Omission:
    if entry.is_symlink():
        return Omission(str(entry), A_LINK)
    if entry.is_dir():
        return Omission(f"{entry}/", "the folder is empty, or cannot be listed")
    if _ARCHIVE.fullmatch(entry.name):
        return Omission(str(entry), "it is an archive. Unpack it")
    return Omission(str(entry), NOT_PYTHON)


def _full(path: Path) -> Path:
    return Path(os.path.abspath(path))
