"""Sending a Python function to a child process."""

import inspect
import linecache
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Callable
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

import cloudpickle

from exactref.errors import InputError
from exactref.reference.modules import is_installed, package_of

TEST_FILE = re.compile(r"(test_.*|.*_test)\.py")


def pack(function: Callable[..., Any], confined: bool) -> tuple[str, bytes, Path | None]:
    """Give a function's name, its pickle, and the file of its module unless that is installed."""
    inner = getattr(function, "func", function)  # Inside a partial.
    name = getattr(inner, "__name__", type(inner).__name__)
    module = sys.modules.get(getattr(inner, "__module__", ""))
    file = getattr(module, "__file__", None)
    # The child imports what it can find. A module that was loaded by path has to travel whole,
    # and so does a test, whose module may need what a confined child cannot read.
    by_value = file and (
        (confined and TEST_FILE.fullmatch(Path(file).name)) or not _importable(module)
    )
    if by_value:
        cloudpickle.register_pickle_by_value(module)
    try:
        paths = [os.path.abspath(entry) for entry in sys.path]
        pickled = pickle.dumps((sys.executable, paths), protocol=4) + cloudpickle.dumps(function)
    except (pickle.PicklingError, TypeError, ValueError) as error:
        raise InputError(
            f"{name} cannot be sent to a child process ({error}). Give the path of its file."
        ) from None
    finally:
        if by_value:
            cloudpickle.unregister_pickle_by_value(module)
    home = Path(os.path.abspath(file)) if file and not is_installed(Path(file)) else None
    return name, pickled, home


def source_of(function: Callable[..., Any], confined: bool) -> str:
    """Give the text that an exact run rewrites. Confined, it gets no line but the function's."""
    inner = inspect.unwrap(getattr(function, "func", function))
    try:
        file, (lines, first) = inner.__code__.co_filename, inspect.getsourcelines(inner)
    except (AttributeError, OSError, TypeError):
        return ""
    if not confined:
        return "".join(linecache.getlines(file))
    opening = ["if True:\n"] * lines[0][0].isspace()
    return "".join(["\n"] * (first - 1 - len(opening)) + opening + lines)


def _importable(module: Any) -> bool:
    package = package_of(module.__name__)
    spec = PathFinder.find_spec(package)
    return spec is not None and spec.origin == getattr(sys.modules.get(package), "__file__", None)


def check_version(python: str) -> None:
    """A pickled function holds bytecode, which differs from one version to the next."""
    script = "import sys; print('%d.%d' % sys.version_info[:2])"
    theirs = subprocess.run([python, "-c", script], capture_output=True, text=True).stdout.strip()
    ours = f"{sys.version_info.major}.{sys.version_info.minor}"
    if theirs and theirs != ours:
        raise InputError(
            f"{python} is Python {theirs}, and cannot take a function from Python {ours}."
            " Give the path of the function's file."
        )
