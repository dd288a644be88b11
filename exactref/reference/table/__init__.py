"""Exact versions of what makes or needs floats, and what happens to every other callee."""

import operator
import random
import sys
from collections.abc import Callable
from functools import partial
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import TYPE_CHECKING, Any

import numpy as np

from exactref.arithmetic.real import Real
from exactref.arithmetic.run import current_run
from exactref.reference.arrays import RealArray, holds_floats, parsed, shadow
from exactref.reference.modules import package_of
from exactref.reference.rewriting import RUNTIME
from exactref.reference.table import (  # noqa: F401  (each enters its part of the table)
    constructors,
    counting,
    interpolating,
    linalg_ranks,
    mathematics,
    products,
    python,
    rearranging,
    reductions,
    sorting,
    special,
    statistical,
)
from exactref.reference.table.random_draws import draw
from exactref.reference.table.registry import STAND_INS, Version, entry_for
from exactref.reference.table.ufuncs import call_ufunc, ufunc_method

if TYPE_CHECKING:
    from exactref.reference.twins import Twins

__all__ = ["STAND_INS", "exact_version", "parsed"]

_AS_THEY_ARE = frozenset(
    map(id, (abs, dict, dir, enumerate, globals, len, list, locals, range, set, super, vars, zip))
)
_CONTAINERS = (list, dict, set, tuple, str, Real, RealArray)
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
_HARMLESS = {"tqdm", "typing_extensions"}
_CLOCKS = {"time"}  # Their floats are only ever printed. In arithmetic they would be refused.
_WRITTEN_IN_PYTHON = {"numpy", "scipy", "statistics", "colorsys"}
_CLASSES_OF_FLOATS = {"NormalDist", "poly1d"}
_WITHOUT_FLOATS = {"numpy._core.numerictypes", "numpy._core._ufunc_config"}
_INT_ARRAY_METHODS = {"astype", "clip", "cumprod", "cumsum", "dot", "mean", "prod", "round"}
_INT_ARRAY_METHODS |= {"searchsorted", "std", "sum", "trace", "var"}


def exact_version(callee: Any, twins: "Twins") -> Version:
    if id(callee) in _AS_THEY_ARE or not callable(callee):
        return callee  # type: ignore[no-any-return]
    if isinstance(callee, np.ufunc):
        return entry_for(callee) or partial(call_ufunc, callee)
    owner = None if isinstance(callee, type) else getattr(callee, "__self__", None)
    if isinstance(owner, _CONTAINERS) and isinstance(callee, BuiltinFunctionType | MethodType):
        return callee
    if entry := entry_for(callee):
        return entry
    if isinstance(owner, np.ufunc):
        return partial(ufunc_method, owner, callee.__name__)
    if isinstance(owner, _GENERATORS):
        return partial(draw, callee)
    if isinstance(owner, np.ndarray | np.generic):
        return _array_method(owner, callee, twins)
    if isinstance(callee, FunctionType) and RUNTIME in callee.__globals__:
        return callee
    module = getattr(callee, "__module__", None) or type(owner or callee).__module__
    package = package_of(module)
    if twins.is_users(module):
        return twins.of(callee) if isinstance(callee, FunctionType) else callee  # type: ignore[no-any-return]
    if package == "exactref" or package in _CLOCKS:
        return callee  # type: ignore[no-any-return]
    if package in _WRITTEN_IN_PYTHON:
        return partial(_from_its_source, callee, twins)
    if package in sys.stdlib_module_names or package in _HARMLESS:
        return partial(_guarded, callee, twins)
    return lambda *args, **kwargs: current_run.get().refuse_callee()


def _array_method(array: Any, method: Any, twins: "Twins") -> Version:
    """For an array of ints, booleans or objects."""
    if (name := method.__name__.strip("_")) in ("truediv", "pow", "add", "sub", "mul"):
        return partial(exact_version(getattr(operator, name), twins), array)
    if method.__name__ not in _INT_ARRAY_METHODS:
        return partial(_guarded, method, twins)
    return partial(exact_version(getattr(np, method.__name__), twins), array)


def _guarded(callee: Callable[..., Any], twins: "Twins", /, *args: Any, **kwargs: Any) -> Any:
    """Call the library itself. It may pass Reals around, but may make no float."""

    def inner(value: Any) -> Any:  # As in map(float, xs).
        makes_floats = callable(value) and (
            entry_for(value) or package_of(getattr(value, "__module__", "")) == "numpy"
        )
        return exact_version(value, twins) if makes_floats or type(value) is np.ufunc else value

    kwargs |= {name: inner(kwargs[name]) for name in {"key", "default_factory"} & kwargs.keys()}
    result = callee(*map(inner, args), **kwargs)
    if holds_floats(result):
        current_run.get().refuse_callee()
    return result


def _from_its_source(callee: Any, twins: "Twins", /, *args: Any, **kwargs: Any) -> Any:
    """Rewrite a library's own Python, as the user's is. Its helpers come here in their turn."""
    run = current_run.get()
    if isinstance(callee, type) and callee.__name__ in _CLASSES_OF_FLOATS:
        made: Any = object.__new__(callee)
        _from_its_source(made.__init__, twins, *args, **kwargs)
        return made
    if type(callee).__name__ in _CLASSES_OF_FLOATS:
        callee = callee.__call__
    if isinstance(callee, MethodType):
        callee, args = callee.__func__, (callee.__self__, *args)
    source = getattr(callee, "_implementation", callee)
    if not isinstance(source, FunctionType) or source.__module__ in _WITHOUT_FLOATS:
        return _guarded(callee, twins, *args, **kwargs)
    try:
        return twins.function(source)(*args, **kwargs)
    except (AttributeError, TypeError):
        if not any(map(callable, args)):
            callee(*shadow(args), **shadow(kwargs))  # It raises if the fault is the caller's.
        run.refuse_callee()  # It counted on more of a real array than ours has.
