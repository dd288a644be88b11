"""What both built-in exercises share: momentum on the quadratic loss w'Hw/2."""

from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name
from typing import Any


def deferred(name: str) -> Callable[..., Any]:
    """Stand in for "module:function" of this package, so that `check` need not import it."""
    return partial(_call, f"{__name__}.{name}")


def _call(name: str, *args: Any) -> Any:
    return resolve_name(name)(*args)
