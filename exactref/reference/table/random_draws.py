"""Seeded random draws are data: the exact run takes the very floats that the plain run gets."""

import copy
import random
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

import numpy as np

from exactref.arithmetic.kinds import kind_of
from exactref.arithmetic.operations import CONSTANT
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import current_run
from exactref.reference.arrays import as_array, as_reals, each, holds_reals, shadow
from exactref.reference.real_array import RealArray
from exactref.reference.table.registry import exact

_SEEDING = {"seed", "set_state", "setstate"}
_CHOOSING = {"choice", "choices", "permutation", "permuted", "sample", "shuffle"}
_unseeded: ContextVar[list[object]] = ContextVar("unseeded")


@contextmanager
def generators(seeded: bool) -> Iterator[None]:
    """Start a run, in which the two global generators count as `seeded` or not."""
    shared = [random.random.__self__, np.random.rand.__self__]  # type: ignore[attr-defined]
    token = _unseeded.set([] if seeded else shared)
    try:
        yield
    finally:
        _unseeded.reset(token)


def _made(make: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    made, seed = make(*args, **kwargs), [*args, *kwargs.values(), None][0]
    if seed is None or any(seed is each for each in _unseeded.get()):
        _unseeded.get().append(made)
    return made


for _make in (
    *(random.Random, np.random.RandomState, np.random.default_rng, np.random.Generator),
    *(np.random.PCG64, np.random.MT19937, np.random.Philox, np.random.SeedSequence),
):
    exact(_make)(partial(_made, _make))


@exact(np.random.seed)
def _seed(seed: Any = None) -> None:
    draw(np.random.rand.__self__.seed, seed)  # type: ignore[attr-defined]


def draw(method: Any, /, *args: Any, **kwargs: Any) -> Any:
    run, generator, name = current_run.get(), method.__self__, method.__name__
    unseeded = _unseeded.get()
    if name in _SEEDING:
        is_seed = [*args, *kwargs.values(), None][0] is not None
        unseeded[:] = [each for each in unseeded if each is not generator]
        unseeded += [] if is_seed else [generator]
        return method(*shadow(args), **kwargs)
    if isinstance(generator, random.SystemRandom) or any(generator is each for each in unseeded):
        run.refuse_callee(" with no seed, since each run would draw other numbers")
    if "out" in kwargs:
        run.refuse_callee(" with these arguments")
    if name in _CHOOSING and not args:
        args = tuple(kwargs.pop(key) for key in ("a", "x", "population", "seq") if key in kwargs)
    population = args[:1] if name in _CHOOSING else ()
    options = args[len(population) :]
    if _is_computed([options, [*kwargs.values()]]):
        if name in _FORMULAS and not isinstance(generator, random.Random):
            found = _FORMULAS[name](generator, *args, **kwargs)
            if found is not None:
                return found
        run.outside_model("a random draw with computed parameters")
    if not (population and holds_reals(population)):
        return _as_data(method(*population, *shadow(options), **shadow(kwargs)))
    is_numpy = not isinstance(generator, random.Random) and name != "shuffle"
    items = as_array(population[0]) if is_numpy else population[0]
    if not isinstance(items, RealArray) or isinstance(generator, random.Random):
        return method(items, *shadow(options), **shadow(kwargs))
    chosen = method(items.items, *shadow(options), **shadow(kwargs))
    return RealArray(chosen, items.dtype) if isinstance(chosen, np.ndarray) else chosen


def _size(size: Any, *parameters: Any) -> Any:
    return np.broadcast_shapes(*map(np.shape, shadow(parameters))) or None if size is None else size


def _uniform(generator: Any, low: Any = 0, high: Any = 1, size: Any = None) -> Any:
    unit = _as_data(generator.uniform(size=_size(size, low, high)))
    return _like(unit, as_array(low, float) + (as_array(high, float) - low) * unit)


def _normal(generator: Any, loc: Any = 0, scale: Any = 1, size: Any = None) -> Any:
    if np.any(as_array(scale) < 0):
        raise ValueError("scale < 0")
    unit = _as_data(generator.normal(size=_size(size, loc, scale)))
    return _like(unit, as_array(loc, float) + as_array(scale, float) * unit)


def _like(unit: Any, drawn: Any) -> Any:
    return drawn.as_python() if type(unit) is Real else drawn


def _choice(
    generator: Any, a: Any, size: Any = None, replace: bool = True, p: Any = None, **more: Any
) -> Any:
    if more or not replace:
        return None
    copy.deepcopy(generator).choice(shadow(a), size, p=shadow(p))  # For its errors.
    edges, units = as_array(p, float).cumsum(), _as_data(generator.uniform(size=size))
    places = each(partial(bisect_right, [*edges[:-1] / edges[-1]]), as_array(units).items)
    places = places.astype(int) if size is not None else places.item()
    return as_array(a)[places] if np.ndim(shadow(a)) else places


# NumPy's own formulas for these draws, through which the parameters' errors can be followed.
_FORMULAS: dict[str, Callable[..., Any]] = {
    "uniform": _uniform,
    "normal": _normal,
    "choice": _choice,
}


def _is_computed(value: Any) -> bool:
    if isinstance(value, RealArray | list | tuple):
        return any(map(_is_computed, value.items.flat if isinstance(value, RealArray) else value))
    return type(value) is Real and value.operation is not CONSTANT


def _as_data(drawn: Any) -> Any:
    run = current_run.get()
    if isinstance(drawn, np.ndarray) and drawn.dtype.kind == "f":
        kind = kind_of(drawn.dtype.type)
        return as_reals(each(partial(run.binary_value, kind=kind), drawn), drawn.dtype)
    if isinstance(drawn, float | np.floating):
        return run.binary_value(float(drawn), kind_of(type(drawn)))
    return drawn
