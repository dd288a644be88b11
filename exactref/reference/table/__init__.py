"""Exact versions of what makes or needs floats, and what happens to every other callee."""

import operator
import random
import sys
from datetime import timedelta
from functools import partial
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import TYPE_CHECKING, Any

import numpy as np

from exactref.arithmetic.complexes import Complex
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import current_run
from exactref.reference.arrays import parsed
from exactref.reference.modules import package_of
from exactref.reference.real_array import RealArray
from exactref.reference.rewriting import RUNTIME
from exactref.reference.table import (  # noqa: F401  (each enters its part of the table)
    complex_numbers,
    constructors,
    counting,
    index_tricks,
    interpolating,
    itemwise,
    linalg_ranks,
    mathematics,
    outside,
    products,
    python,
    rearranging,
    reductions,
    sorting,
    special,
    statistical,
)
from exactref.reference.table.distributions import distribution_method
from exactref.reference.table.libraries import (
    WRITTEN_IN_PYTHON,
    from_its_source,
    guarded,
    passing_on,
)
from exactref.reference.table.random_draws import draw
from exactref.reference.table.registry import STAND_INS, Version, entry_for
from exactref.reference.table.ufunc_methods import ufunc_method
from exactref.reference.table.ufuncs import call_ufunc

if TYPE_CHECKING:
    from exactref.reference.twins import Twins

__all__ = ["STAND_INS", "exact_version", "parsed"]

_AS_THEY_ARE = frozenset(
    map(id, (dict, dir, enumerate, globals, len, list, locals, range, set, super, vars, zip))
)
_CONTAINERS = (list, dict, set, tuple, str, Real, RealArray, Complex)
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
_HARMLESS = {"progressbar", "tqdm", "typing_extensions"}
_LOG_CALLS = {"critical", "debug", "error", "exception", "info", "log", "warning"}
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
    if isinstance(owner, timedelta) and callee.__name__ == "total_seconds":
        return partial(outside.total_seconds, owner)
    if isinstance(owner, np.ufunc):
        return partial(ufunc_method, owner, callee.__name__)
    if isinstance(owner, _GENERATORS):
        return partial(draw, callee)
    if isinstance(owner, np.ndarray | np.generic):
        return _array_method(owner, callee, twins)
    if type(callee) is partial:
        inner = exact_version(callee.func, twins)
        return callee if inner is callee.func else partial(inner, *callee.args, **callee.keywords)
    if isinstance(callee, MethodType) and type(owner).__module__.startswith("scipy.stats."):
        return partial(distribution_method, callee)
    if isinstance(callee, np.vectorize):
        return exact_version(np.vectorize, twins)(callee.pyfunc, callee.otypes)  # type: ignore[no-any-return]
    if getattr(callee, "__objclass__", None) in (float, np.ndarray):
        return partial(_of_any_owner, callee.__name__, twins)
    if isinstance(callee, FunctionType) and RUNTIME in callee.__globals__:
        return callee
    module = getattr(callee, "__module__", None) or type(owner or callee).__module__
    package = package_of(module)
    if twins.is_users(module):
        return _of_the_users(callee, twins)  # type: ignore[no-any-return]
    if package == "exactref":
        return callee  # type: ignore[no-any-return]
    if module == "logging" and getattr(callee, "__name__", None) in _LOG_CALLS:
        return lambda *args, **kwargs: None  # Logs are dropped, as prints are.
    if package in WRITTEN_IN_PYTHON:
        return partial(from_its_source, callee, twins)
    if package in sys.stdlib_module_names or package in _HARMLESS:
        return partial(passing_on, callee)
    return lambda *args, **kwargs: current_run.get().refuse_callee()


def _of_the_users(callee: Any, twins: "Twins") -> Any:
    if isinstance(callee, FunctionType):
        return twins.of(callee)
    if isinstance(callee, MethodType) and isinstance(callee.__func__, FunctionType):
        return MethodType(exact_version(callee.__func__, twins), callee.__self__)
    return callee if isinstance(callee, type) else partial(guarded, callee)


def _array_method(array: Any, method: Any, twins: "Twins") -> Version:
    """For an array of ints, booleans or objects."""
    if (name := method.__name__.strip("_")) in ("truediv", "pow", "add", "sub", "mul"):
        return partial(exact_version(getattr(operator, name), twins), array)
    if method.__name__ not in _INT_ARRAY_METHODS:
        return partial(guarded, method)
    return partial(exact_version(getattr(np, method.__name__), twins), array)


def _of_any_owner(name: str, twins: "Twins", owner: Any, /, *args: Any, **kwargs: Any) -> Any:
    return exact_version(getattr(owner, name), twins)(*args, **kwargs)
