"""Noticing what a test does outside its process, so that it is not done twice."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# Python's audit events that change a file, and the places of the paths among their arguments.
_PATHS = {
    "open": (0,),
    "os.chmod": (0,),
    "os.link": (1,),
    "os.mkdir": (0,),
    "os.remove": (0,),
    "os.rename": (0, 1),
    "os.rmdir": (0,),
    "os.symlink": (1,),
    "os.truncate": (0,),
    "shutil.rmtree": (0,),
    "sqlite3.connect": (0,),
}
_OTHERS = {
    **dict.fromkeys(["socket.connect", "socket.sendto", "socket.bind"], "uses the network"),
    **dict.fromkeys(
        ["os.exec", "os.fork", "os.posix_spawn", "os.spawn", "os.system", "subprocess.Popen"],
        "starts a process",
    ),
}


class Effects:
    """A run may use what it makes itself in a folder of `scratch`, such as its `tmp_path`."""

    def __init__(self, scratch: Path) -> None:
        self.forbidden = False  # Whether to stop an effect, besides noting it.
        self._scratch = scratch.resolve()
        self._found: list[str] | None = None
        self._made: set[Path] = set()
        sys.addaudithook(self._hear)

    @contextmanager
    def noted(self) -> Iterator[list[str]]:
        self._found, self._made = [], set()
        try:
            yield self._found
        finally:
            self._found = None

    def _hear(self, event: str, args: tuple[Any, ...]) -> None:
        if (event not in _PATHS and event not in _OTHERS) or self._found is None:
            return
        if effect := _OTHERS.get(event) or self._change(event, args):
            self._found.append(effect)
            if self.forbidden:
                raise PermissionError(f"a repeated test {effect}")

    def _change(self, event: str, args: tuple[Any, ...]) -> str | None:
        if event == "open" and not args[2] & _WRITING:
            return None
        if event in ("os.remove", "os.rmdir") and args[1] not in (None, -1):
            return None  # A step of shutil.rmtree, which has its own event.
        for path in (args[place] for place in _PATHS[event]):
            if isinstance(path, int) or os.fsdecode(path) in (os.devnull, ":memory:", ""):
                continue
            file = Path(os.path.abspath(os.fsdecode(path)))
            if not (self._is_its_own(file) or (event == "os.mkdir" and file.exists())):
                return f"writes to {os.fsdecode(path)}"
        return None

    def _is_its_own(self, file: Path) -> bool:
        if not file.is_relative_to(self._scratch):
            return False
        parts = file.relative_to(self._scratch).parts
        top = self._scratch.joinpath(*parts[:2])
        if not top.exists():
            self._made.add(top)
        # pytest keeps a link to each newest tmp_path, with a name that ends so.
        return len(parts) < 2 or top in self._made or top.name.endswith("current")
