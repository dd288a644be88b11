"""Seeded random draws are data: the exact run takes the very floats that the plain run gets."""

import random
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
from exactref.reference.arrays import RealArray, as_array, as_reals, each, holds_reals, shadow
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
    population = args[:1] if name in _CHOOSING else ()
    options = args[len(population) :]
    if _is_computed([options, [*kwargs.values()]]):
        run.outside_model("a random draw with computed parameters")
    if not (population and holds_reals(population)):
        return _as_data(method(*population, *shadow(options), **shadow(kwargs)))
    is_numpy = not isinstance(generator, random.Random) and name != "shuffle"
    items = as_array(population[0]) if is_numpy else population[0]
    if not isinstance(items, RealArray) or isinstance(generator, random.Random):
        return method(items, *shadow(options), **shadow(kwargs))
    chosen = method(items.items, *shadow(options), **shadow(kwargs))
    return RealArray(chosen, items.dtype) if isinstance(chosen, np.ndarray) else chosen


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
