"""The files beside a solution that it imports or names."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from exactref.auditing.outlines import Import, outline

# Gives the content that a solution gets for a neighbour, or None to leave it out.
Filter = Callable[[Path, bytes], bytes | None]


def read(path: Path, most: int = -1) -> bytes:
    """An unreadable file must not stop the rest. Running it will give the reason."""
    try:
        if not path.is_file():  # Opening a pipe would wait for ever.
            return b""
        with open(path, "rb") as file:
            return file.read(most)
    except OSError:
        return b""


def import_root(path: Path) -> Path:
    """Find the folder that holds a file's outermost package, or else the file."""
    return next((up for up in path.parents if not os.path.isfile(up / "__init__.py")), path.parent)


def neighbours(path: Path, source: bytes, passing: Filter | None = None) -> dict[Path, bytes]:
    """Follow imports and file names from `source`, and from each module found."""
    roots = list(dict.fromkeys([path.parent, import_root(path)]))
    found: dict[Path, bytes] = {}
    seen, unread = {path}, [(path, source)]
    while unread:
        for file in _named(*unread.pop(), roots):
            if file in seen or not file.is_relative_to(roots[-1]):
                continue
            seen.add(file)
            content = passing(file, read(file)) if passing else read(file)
            if content is not None:
                found[file] = content
                if file.suffix in (".py", path.suffix):
                    unread.append((file, content))
    return found


def _named(path: Path, source: bytes, roots: list[Path]) -> Iterator[Path]:
    told = outline(source)
    homes = list(dict.fromkeys([path.parent, *roots]))
    places = [Path(os.path.normpath(home / text)) for home in homes for text in told.strings]
    # A string may name a folder for sys.path, or a module for importlib.
    added = [p for p in places if p.is_relative_to(roots[-1]) and os.path.isdir(p)]
    imports = {*told.imports, *(Import(0, (text,)) for text in told.strings if text.isidentifier())}
    files = [*places, *(up / "__init__.py" for up in path.parents if up.is_relative_to(roots[-1]))]
    files += [folder / text for folder in added for text in told.strings if "/" not in text]
    for level, parts in imports:
        for folder in path.parents[level - 1 : level] if level else [*homes, *added]:
            for part in parts:
                folder /= part
                files += [Path(f"{folder}.py"), folder / "__init__.py"]
    return filter(os.path.isfile, files)
