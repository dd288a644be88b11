"""Computing a live constant such as `1 / 3` again from its source, unless it has been changed."""

import ast
import builtins
import sys
from contextlib import suppress
from itertools import repeat
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from exactref.arithmetic.stops import Stop
from exactref.reference import sources
from exactref.reference.arrays import holds_floats, shadow
from exactref.reference.modules import package_of

if TYPE_CHECKING:
    from exactref.reference.twins import Twins

Namespace = dict[str, Any]
_PURE_MODULES = {"math", "numpy"}
_PURE_BUILTINS = {"abs", "dict", "float", "len", "list", "max", "min", "range", "sum", "tuple"}


def assigned(name: str, value: Any, module: str, twins: "Twins") -> Any:
    """Give the twin of a class attribute, by its dotted name."""
    live = vars(sys.modules[module]) if module in sys.modules else {}
    return of_global(name, value, live, twins) if "__file__" in live else twins.of(value)


def of_global(name: str, value: Any, live: Namespace, twins: "Twins") -> Any:
    if not holds_floats(value):
        return twins.of(value)
    source = sources.Source.of(live.get("__file__") or "", live)
    return written(value, source, sources.assigned_values(source).get(name), live, twins)


def written(
    value: Any, source: sources.Source, expression: ast.expr | None, live: Namespace, twins: "Twins"
) -> Any:
    """Give the twin of a value that `expression` is thought to have made."""
    is_scalar = isinstance(value, float)
    is_new = holds_floats(value) and not twins.has(value)
    if expression and is_new and (is_scalar or _is_pure(expression, live)):
        code = sources.expression_code(source, expression)
        with suppress(Exception, Stop), twins.runtime.excusing():
            exact = eval(code, twins.globals_for(live, code))
            if _is_close(shadow(exact), value) and _is_unchanged(value, expression, live):
                return exact if is_scalar else twins.keep(value, exact)
    return twins.runtime.seen(value) if is_scalar else twins.of(value)


def _is_unchanged(value: Any, expression: ast.expr, live: Namespace) -> bool:
    """A later change, such as a jitter on a diagonal, may be as small as rounding."""
    code = compile(ast.Expression(expression), "<constant>", "eval")
    return not _is_pure(expression, live) or _is_close(eval(code, dict(live)), value, ulps=0)


def _is_pure(expression: ast.expr, live: Namespace) -> bool:
    """Anything that calls the user's own code may be slow, or change something."""

    def is_pure(name: str) -> bool:
        if name not in live:
            return name in _PURE_BUILTINS or not hasattr(builtins, name)
        value = live[name]
        home = value.__name__ if isinstance(value, ModuleType) else None
        home = home or getattr(value, "__module__", None)
        return package_of(home) in _PURE_MODULES or holds_floats(value) or type(value) is int

    return all(is_pure(node.id) for node in ast.walk(expression) if isinstance(node, ast.Name))


def _is_close(near: Any, value: Any, ulps: int = 500) -> bool:
    if type(near) is not type(value):
        return False
    if isinstance(value, dict):
        return _is_close([*near.items()], [*value.items()], ulps)
    if isinstance(value, list | tuple):
        return len(near) == len(value) and all(map(_is_close, near, value, repeat(ulps)))
    if not holds_floats(value):
        return bool(np.array_equal(near, value))
    is_alike = np.shape(near) == np.shape(value) and np.result_type(near) == np.result_type(value)
    return is_alike and np.allclose(
        near, value, ulps * np.finfo(np.result_type(value)).eps, 0, True
    )
