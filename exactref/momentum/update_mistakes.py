"""Mistakes in the update rule, which both exercises share, and a float run of many cases at once.

Arrays are indexed [weight, case]. The velocity `v` is the move itself, with `lr` inside.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from operator import is_
from typing import NamedTuple, TypeVar

import numpy as np

from exactref.momentum.forms import Array
from exactref.records import Args

T = TypeVar("T")


class Batch(NamedTuple):
    diagonal: Array  # Of H.
    cross: Array  # What couples two weights, or None.
    w0: Array
    lr: Array
    beta: Array
    whole: Array  # Whether w0 was given as ints.
    whole_diagonal: Array = False
    push: Array = 0  # The first velocity.

    def gradient(self, w: Array) -> Array:
        own = self.diagonal * w
        return own if self.cross is None else own + self.cross * w[::-1]

    def pull(self, w: Array) -> Array:
        return self.lr * self.gradient(w)


Update = Callable[[Batch, Array, Array, int], tuple[Array, Array]]


def heavy_ball(b: Batch, w: Array, v: Array, t: int) -> tuple[Array, Array]:
    v = b.beta * v - b.pull(w)
    return w + v, v


class Variation(NamedTuple):
    """One small variation: another update, or other values for some fields of the batch."""

    name: str
    sentence: str
    update: Update = heavy_ball
    changes: Callable[[Batch], dict[str, Array]] = lambda b: {}

    def prepare(self, batch: Batch) -> Batch:
        return batch._replace(**self.changes(batch))


UNCHANGED = Variation("right", "")


def walk(batch: Batch, update: Update = heavy_ball) -> Iterator[Array]:
    """Yield the weights from step 0 on, without end."""
    w, v, t = batch.w0, np.zeros_like(batch.w0) + batch.push, 0
    while True:
        yield w
        w, v = update(batch, w, v, t)
        t += 1


def shared_by_mistakes(build: Callable[[Sequence[Args]], T]) -> Callable[[Sequence[Args]], T]:
    """Keep the last result, since a whole catalogue is asked about the same cases in a row."""
    last: list[tuple[list[Args], T]] = []

    @wraps(build)
    def remembered(cases: Sequence[Args]) -> T:
        for seen, built in last[:]:
            if len(seen) == len(cases) and all(map(is_, seen, cases)):
                return built
        built = build(cases)
        last[:] = [(list(cases), built)]
        return built

    return remembered


def changed(name: str, sentence: str, **fields: Callable[[Batch], Array]) -> Variation:
    return Variation(name, sentence, changes=lambda b: {key: new(b) for key, new in fields.items()})


def velocity(
    name: str, sentence: str, rule: Callable[[Batch, Array, Array, int], Array]
) -> Variation:
    """Vary how the velocity is found. The weights still move by it."""
    return Variation(name, sentence, lambda b, w, v, t: (w + (new := rule(b, w, v, t)), new))


def weights(
    name: str, sentence: str, rule: Callable[[Batch, Array, Array, Array], Array]
) -> Variation:
    """Vary how the weights move, given the old velocity and the new one."""
    return Variation(
        name, sentence, lambda b, w, v, t: (rule(b, w, v, new := b.beta * v - b.pull(w)), new)
    )


def _single(values: Array) -> Array:
    return None if values is None else values.astype(np.float32)


def _dampening(share: float | None) -> Variation:
    return velocity(
        f"dampening of {share or 'beta'}",
        "After the first step the gradient is scaled by 1 - dampening. Use no dampening.",
        lambda b, w, v, t: (
            b.beta * v - b.pull(w) * (1 - (share or b.beta) * (b.beta > 0) if t else 1)
        ),
    )


def _clipped(limit: float) -> Variation:
    return velocity(
        f"gradient clipped at {limit:g}",
        "Large gradients are clipped. Use them as they are.",
        lambda b, w, v, t: b.beta * v - b.lr * np.minimum(np.maximum(b.gradient(w), -limit), limit),
    )


def _flushed(limit: float) -> Variation:
    return weights(
        f"weights under {limit:g} set to zero",
        "Tiny weights are set to zero, but they still count, and may grow again.",
        lambda b, w, old, v: (w + v) * (np.abs(w + v) >= limit),
    )


# fmt: off
MOMENTUM_VARIATIONS = [  # These need a velocity, so a plain run cannot have them.
    weights("nesterov", "This is Nesterov momentum. Move by the velocity alone.",
            lambda b, w, old, v: w + b.beta * v - b.pull(w)),
    velocity("nesterov look-ahead", "The gradient is taken at w + beta*v. Take it at w.",
             lambda b, w, v, t: b.beta * v - b.pull(w + b.beta * v)),
    changed("moving average", "The gradient is scaled by 1 - beta. Add it to the velocity whole.",
            lr=lambda b: b.lr * (1 - b.beta)),
    *map(_dampening, (0.1, 0.5, None, 0.2, 0.25, 0.3, 0.05, 0.01, 0.9)),
    changed("no momentum", "The velocity does not carry over. Keep it from one update to the next.",
            beta=lambda b: 0 * b.beta),
    changed("velocity reversed", "beta*v has the wrong sign.", beta=lambda b: -b.beta),
    changed("friction for momentum", "The velocity keeps 1 - beta of itself. It should keep beta.",
            beta=lambda b: (1 - b.beta) * (b.beta > 0)),
    changed("decay after the push", "beta scales the gradient too. Scale only the old velocity.",
            lr=lambda b: b.lr * np.where(b.beta > 0, b.beta, 1)),
    changed("first gradient twice", "The velocity starts as the first gradient. Start it at zero.",
            push=lambda b: -b.pull(b.w0)),
    changed("previous point at zero", "The point before the start is taken as 0. It is the start.",
            push=lambda b: b.w0),
    velocity("restart", "The velocity is dropped when it points uphill. Keep it.",
             lambda b, w, v, t: b.beta * v * (((g := b.pull(w)) * v).sum(0) <= 0) - g),
    changed("beta of 0 replaced", "beta = 0 is taken for a missing value. It means no momentum.",
            beta=lambda b: np.where(b.beta == 0, 0.9, b.beta)),
    velocity("integer velocity", "zeros_like of integers is an integer array. Use floats.",
             lambda b, w, v, t: np.where(b.whole, np.trunc(new := b.beta * v - b.pull(w)), new)),
    changed("integer beta", "beta goes into an array of the input's type. Use floats.",
            beta=lambda b: b.beta * ~b.whole),
    changed("beta capped", "beta is capped below 1. Use it as given.",
            beta=lambda b: np.minimum(b.beta, 0.999)),
    changed("beta rounded", "beta is rounded to a few decimals. Use it as given.",
            beta=lambda b: b.beta.round(3)),
    changed("small beta ignored", "A small beta is taken for 0. Use it as given.",
            beta=lambda b: b.beta * (b.beta > 1e-4)),
]
VARIATIONS = [
    Variation("float32", "The run is in float32. Use float64 throughout.",
              changes=lambda b: {key: _single(getattr(b, key)) for key in b._fields[:5]}),
    changed("lr held in float32", "lr is rounded to float32. Keep it in float64.",
            lr=lambda b: _single(b.lr).astype(float)),
    weights("old velocity", "The weights move by the old velocity. Update the velocity first.",
            lambda b, w, old, v: w + old),
    changed("gradient halved", "The gradient is half of what it should be. Check its factor.",
            lr=lambda b: b.lr / 2),
    changed("gradient doubled", "The gradient is twice what it should be. Check its factor.",
            lr=lambda b: b.lr * 2),
    changed("lr applied twice", "lr scales both the gradient and the velocity. Apply it once.",
            lr=lambda b: b.lr * b.lr),
    changed("uphill", "The update moves along the gradient. Move against it.", lr=lambda b: -b.lr),
    velocity("stale gradient", "The gradient is from the step before. Take it at the current w.",
             lambda b, w, v, t: b.beta * v - b.pull(w - v)),
    velocity("frozen gradient", "The gradient is computed once. Compute it at every update.",
             lambda b, w, v, t: b.beta * v - b.pull(b.w0)),
    *map(_clipped, (1.0, 1e3, 1e6, 1e40)),
    *map(_flushed, (1e-10, 1e-12, 1e-30, 1e-100)),
    weights("weights clipped", "Large weights are clipped. Leave them as they are.",
            lambda b, w, old, v: np.clip(w + v, -1e6, 1e6)),
    weights("integer weights", "Integer input makes an integer array. Convert it to float.",
            lambda b, w, old, v: np.where(b.whole, np.trunc(w + v), w + v)),
    *(changed(f"lr capped at {most:g}", "A large lr is cut down. Use it as given.",
              lr=lambda b, most=most: np.minimum(b.lr, most))  # type: ignore[misc]
      for most in (1, 1e3)),
    changed("lr floored", "A tiny lr is raised. Use it as given.",
            lr=lambda b: np.maximum(b.lr, 1e-8)),
    changed("lr made stable", "An unstable lr is cut down. Use it as given.",
            lr=lambda b: np.minimum(b.lr, 1.99 * (1 + b.beta) / np.abs(b.diagonal).max(0))),
    changed("inputs rounded", "The inputs are rounded to a few decimals. Use them as given.",
            w0=lambda b: b.w0.round(8), lr=lambda b: b.lr.round(8)),
]
# fmt: on
