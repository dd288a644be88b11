"""Which modules are the user's, and keeping one exercise's neighbours apart from another's."""

import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType

from exactref.exercise import Home

_INSTALLED = {"site-packages", "dist-packages"}
_LIBRARIES = {"exactref", "numpy", "scipy"}  # Wherever they lie, as after `pip install --target`.
_STANDARD = Path(sysconfig.get_path("stdlib"))


def package_of(name: str | None) -> str:
    return (name or "").partition(".")[0]


def is_users(module_name: str | None, home: ModuleType | None) -> bool:
    """Tell the user's code from libraries. The package of `home` counts even if installed."""
    package = package_of(module_name)
    if home and package == package_of(home.__name__):
        return True
    module = sys.modules.get(module_name or "")
    if package in _LIBRARIES or module_name in sys.builtin_module_names:
        return False
    if module is None or module_name == "__main__":
        return bool(package) and package not in sys.stdlib_module_names
    place = _place(module)
    return place is not None and _is_users_file(place)


def _place(module: ModuleType) -> str | None:
    names = getattr(module, "__dict__", {})  # Some modules make up any attribute that is asked for.
    paths = getattr(names.get("__path__"), "_path", names.get("__path__"))
    return names.get("__file__") or (paths[0] if isinstance(paths, list) and paths else None)


def is_installed(path: Path) -> bool:
    return path.is_relative_to(_STANDARD) or not _INSTALLED.isdisjoint(path.parts)


@cache
def _is_users_file(name: str) -> bool:
    path = Path(name)
    return not is_installed(path) and (path.suffix == ".py" or path.is_dir())


@contextmanager
def importing_from(home: Home | None) -> Iterator[None]:
    """Two exercises may each have a `helpers.py`, so neither stays in `sys.modules`."""
    if home is None or home.neighbours is None:
        yield
        return
    hidden = {name: sys.modules[name] for name in home.neighbours if name in sys.modules}
    known = set(sys.modules)
    added = [folder for folder in home.folders if folder not in sys.path]
    sys.modules.update(home.neighbours)
    sys.path.extend(added)  # Coming last, a neighbour hides no installed package.
    try:
        yield
    finally:
        sys.path[:] = [folder for folder in sys.path if folder not in added]
        new = [name for name in sys.modules.keys() - known if _lies_in(name, home.folders)]
        home.neighbours.update({name: sys.modules.pop(name) for name in new})
        sys.modules.update(hidden)


def _lies_in(name: str, folders: tuple[str, ...]) -> bool:
    place = None if package_of(name) in _LIBRARIES else _place(sys.modules[name])
    return bool(
        place and _is_users_file(place) and Path(place).absolute().is_relative_to(folders[-1])
    )
