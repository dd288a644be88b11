"""Where numbers meet the world outside the formula: clocks, JSON, printing and subclasses."""

import ast
import json
import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import Any, NoReturn

import numpy as np

from exactref.arithmetic.run import current_run
from exactref.reference.arrays import as_array, holds_reals, parsed, shadow
from exactref.reference.table.python import add_up, runtime, to_float
from exactref.reference.table.registry import exact

_TIME_UNITS = ("days", "seconds", "microseconds", "milliseconds", "minutes", "hours", "weeks")


class _Time:
    """What a clock reads. It may be computed with and printed, but may decide nothing."""

    def _same(self, *_: object) -> "_Time":
        return self

    def _refuse(self, *_: object) -> NoReturn:
        current_run.get().refuse("the time cannot be run exactly, since each run reads another.")

    def __format__(self, spec: str = "") -> str:
        return "" if current_run.get().printing else self._refuse()

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __round__ = _same
    __truediv__ = __rtruediv__ = _same
    __lt__ = __le__ = __gt__ = __ge__ = __bool__ = __int__ = __float__ = _refuse
    __repr__ = __format__


@exact(time.time, time.perf_counter, time.process_time, time.monotonic)
@exact(time.time_ns, time.perf_counter_ns)
def _now() -> _Time:
    return _Time()


@exact(timedelta)
def _duration(*args: Any, **kwargs: Any) -> timedelta:
    """Python adds up all the parts, and rounds to microseconds."""
    if not holds_reals([args, kwargs]):
        return timedelta(*args, **kwargs)
    timedelta(*shadow(args), **shadow(kwargs))  # For its errors.
    parts = dict(zip(_TIME_UNITS, args, strict=False)) | kwargs
    tick = timedelta(microseconds=1)
    ticks = add_up(n * (timedelta(**{unit: 1}) // tick) for unit, n in parts.items())
    return timedelta(microseconds=round(ticks))


@exact(timedelta.total_seconds)
def total_seconds(duration: timedelta) -> Any:
    return to_float(duration // timedelta(microseconds=1)) / 10**6


@exact(json.loads)
def _loads(s: str) -> Any:
    return json.loads(s, parse_float=parsed, parse_constant=parsed)


@exact(ast.literal_eval)
def _literal(text: str) -> Any:
    return runtime().twins.of(ast.literal_eval(text))


def _as_text(function: Callable[..., str], a: Any, *args: Any, **kwargs: Any) -> Any:
    if not holds_reals(a):
        return function(a, *args, **kwargs)
    return as_array(a).shown(lambda near: function(near, *args, **kwargs))


for _function in (np.array2string, np.array_str, np.array_repr):
    exact(_function)(partial(_as_text, _function))


@exact(np.matrix, np.asmatrix, np.bmat, np.recarray)
def _of_another_class(*args: Any, **kwargs: Any) -> NoReturn:
    current_run.get().refuse_callee(", as only plain arrays can")
