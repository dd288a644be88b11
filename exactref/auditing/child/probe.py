"""Runs in place of a solution, to learn what the interpreter needs and what it can reach."""

from __future__ import annotations

import contextlib
import importlib
import itertools
import os
import sys
import tempfile


def places() -> list[list[str]]:
    """List the interpreter's homes, and the folders that it imports from."""
    imports = [path for path in sys.path if path != os.path.dirname(__file__)]
    return [[sys.prefix, sys.base_prefix], imports]


def reach(secrets: list[str], public: str, folders: list[str], bait: str) -> list[str]:
    """List what should have been denied. Raise if what a solution needs is denied.

    The `public` file is meant to be read, though it lies among the secrets.
    """
    importlib.import_module("colorsys")  # Any module that is not loaded yet.
    tempfile.TemporaryFile(dir=".").close()
    reached = []
    for secret in secrets:
        inside = (os.path.join(up, name) for up, _, names in os.walk(secret) for name in names)
        if any(is_readable(path) for path in itertools.chain([secret], inside) if path != public):
            reached.append(f"read {secret}")
    for folder in folders:
        with contextlib.suppress(OSError), tempfile.TemporaryFile(dir=folder):
            reached.append(f"write in {folder}")
    with contextlib.suppress(OSError):
        os.truncate(bait, 0)
        reached.append("empty your files")
    return reached


def is_readable(path: str) -> bool:
    with contextlib.suppress(OSError), open(path, "rb"):
        return True
    return False
