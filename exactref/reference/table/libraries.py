"""Calls of library code that the table has no entry for."""

import re
from collections.abc import Callable
from types import FunctionType, MethodDescriptorType, MethodType
from typing import TYPE_CHECKING, Any

import numpy as np

from exactref.arithmetic.run import current_run
from exactref.reference.arrays import holds_floats, shadow
from exactref.reference.modules import package_of
from exactref.reference.table.registry import entry_for

if TYPE_CHECKING:
    from exactref.reference.twins import Twins

WRITTEN_IN_PYTHON = {"numpy", "scipy", "statistics", "colorsys"}
_CLASSES_OF_FLOATS = {"NormalDist", "poly1d"}
_WITHOUT_FLOATS = {
    "numpy._core.numerictypes",
    "numpy._core._ufunc_config",
    "numpy._core.arrayprint",
}
_OF_FLOATS = (np.ufunc, np.vectorize, MethodDescriptorType)


def passing_on(callee: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Call a library that may call its arguments in turn, as in `map(float, xs)`."""

    def inner(value: Any) -> Any:
        if not callable(value):
            return value
        homes = (getattr(x, "__module__", "") for x in (value, type(getattr(value, "__self__", 0))))
        is_numeric = isinstance(value, _OF_FLOATS) or WRITTEN_IN_PYTHON & {*map(package_of, homes)}
        return current_run.get().exact_version(value) if is_numeric or entry_for(value) else value

    if isinstance(callee, type) or not any(isinstance(value, type) for value in args):
        args = tuple(map(inner, args))  # A function that is given a type only asks about it.
    return guarded(callee, *args, **{key: inner(x) for key, x in kwargs.items()})


def guarded(callee: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call the library itself. It may pass Reals around, but may neither get nor make a float."""
    run = current_run.get()
    for value in args:
        if isinstance(value, float | np.floating):
            run.lift(value)
    try:
        result = callee(*args, **kwargs)
    except TypeError as error:
        if re.search(r"\bReal(Array)?\b", str(error)):
            run.refuse_callee()
        raise
    if holds_floats(result):
        run.refuse_callee()
    return result


def from_its_source(callee: Any, twins: "Twins", /, *args: Any, **kwargs: Any) -> Any:
    """Rewrite a library's own Python, as the user's is. Its helpers come here in their turn."""
    run = current_run.get()
    if isinstance(callee, type) and callee.__name__ in _CLASSES_OF_FLOATS:
        made: Any = object.__new__(callee)
        from_its_source(made.__init__, twins, *args, **kwargs)
        return made
    if type(callee).__name__ in _CLASSES_OF_FLOATS:
        callee = callee.__call__
    if isinstance(callee, MethodType):
        callee, args = callee.__func__, (callee.__self__, *args)
    source = getattr(callee, "_implementation", callee)
    home = source.__globals__.get("__name__") if isinstance(source, FunctionType) else None
    if home is None or home in _WITHOUT_FLOATS:
        return guarded(callee, *args, **kwargs)
    if home.startswith("numpy.ma."):
        run.refuse_callee(", as only plain arrays can")
    try:
        return twins.function(source)(*args, **kwargs)
    except Exception as error:
        if not any(map(callable, args)):
            callee(*shadow(args), **shadow(kwargs))  # It raises if the fault is the caller's.
        elif not isinstance(error, AttributeError | TypeError):
            raise
        run.refuse_callee()  # It counted on more of a real array than ours has.
