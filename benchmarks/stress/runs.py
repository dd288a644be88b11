"""Faithful float runs of many cases at once, and the worst run that the model allows.

The last axis of an array is the case. Weights have a first axis of 2 in a race, and of 1 in a
descent. Monomials are those of the table in docs/proof.md: `h` is a weight's own curvature, `k`
couples it to the `other` weight, and `m` is the memory, a velocity or the weight before.
"""

import math
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

import numpy as np
from ml_dtypes import finfo

from benchmarks.stress.arithmetic import WIDER, Array, Monomial, evaluator, group
from benchmarks.stress.families import Point

PUSHED_ROUNDINGS = 11.9  # The model's 12, less room for the wider format's own.

PULL = [("-lr", "h", "w"), ("-lr", "k", "other")]
FORMS = {  # The monomials of the new weight, and of the new memory.
    "heavy ball": ([("w",), ("beta", "m"), *PULL], [("beta", "m"), *PULL]),
    "PyTorch": ([("w",), ("-lr", "beta", "m"), *PULL], [("beta", "m"), ("h", "w"), ("k", "other")]),
    "two-step": ([("w",), ("beta", "w"), ("beta", "minus", "m"), *PULL], [("w",)]),
}
FROM_NEW_VELOCITY = {"heavy ball": [("w",), ("new",)], "PyTorch": [("w",), ("-lr", "new")]}
LOSS = [("p", "x", "x"), ("q", "x", "y"), ("q", "x", "y"), ("r", "y", "y")]
DOUBLED_LOSS = [("p", "x", "x"), ("two", "q", "x", "y"), ("r", "y", "y")]
STYLES = ("native", "step matrix", "FMA", "wider", "mixed")


class Lanes:
    """The inputs of one run of each case, as doubles and as written. A descent's curvature is p."""

    def __init__(self, points: Sequence[Point], kind: Any, size: int) -> None:
        self.kind, self.size = kind, size
        self.doubles = np.array(points, float).T.copy()
        spelled = [[repr(value) for value in point] for point in points]
        self.written = np.array(spelled).astype(WIDER[kind]).T.copy()

    def numbers(self, as_written: bool) -> dict[str, Array]:
        values = self.written if as_written else self.doubles.astype(self.kind)
        p, q, r, x, y, lr, beta = values
        one = values.dtype.type(1)
        return {
            **{"p": p, "q": q, "r": r, "-lr": -lr, "beta": beta, "k": 2 * q},
            **{"one": one, "minus": -one, "two": 2 * one},
            "h": 2 * np.array([p, r]) if self.size == 2 else p[None],
            "start": np.array([x, y][: self.size]),
        }

    def sums(self, form: str) -> list[list[Monomial]]:
        return [
            [term for term in each if self.size == 2 or "k" not in term] for each in FORMS[form]
        ]


def faithful_run(lanes: Lanes, form: str, style: str, dice: Random, steps: int) -> Iterator[Array]:
    """Yield each step's loss in a race, or weight in a descent, under one random grouping."""
    numbers = lanes.numbers(as_written=style == "wider")
    stored = numbers["start"].dtype
    if style == "mixed":  # Narrow inputs and state, with some of the sums in the wider format.
        for name in dice.sample(["h", "-lr", "beta", "k"], 2) + dice.sample("pqr", 1):
            numbers[name] = numbers[name].astype(WIDER[lanes.kind])
    eager = ("w", "other", "m") if style == "step matrix" else ()
    weight, memory = lanes.sums(form)
    if not eager and dice.random() < 0.6:
        weight = FROM_NEW_VELOCITY.get(form, weight)
    new_weight, new_memory, loss = (
        evaluator(group(monomials, dice, eager), numbers, style == "FMA")
        for monomials in (weight, memory, dice.choice((LOSS, DOUBLED_LOSS)))
    )
    w = numbers["start"]
    m = w if form == "two-step" else np.zeros_like(w)
    for _ in range(steps + 1):
        yield loss({"x": w[0], "y": w[1]}) if lanes.size == 2 else w[0]
        state = {"w": w, "other": w[::-1], "m": m}
        state["new"] = m = new_memory(state).astype(stored, copy=False)
        w = new_weight(state).astype(stored, copy=False)


def worst_run(
    lanes: Lanes, form: str, targets: Array, toward: Array, steps: int
) -> Iterator[Array]:
    """Yield as faithful_run does, with all roundings pushed one way until each case's target step.

    `toward` is +1 to raise the loss or weight at that step, and -1 to lower it. A sum is computed
    in the wider format, then moved by the most that its roundings could move it.
    """
    numbers, size = lanes.numbers(as_written=True), lanes.size
    matrix, magnitudes = _step_matrices(lanes, form, numbers)
    limits, wide = finfo(lanes.kind), matrix.dtype.type
    unit, least = wide(limits.eps) / 2 * PUSHED_ROUNDINGS, wide(limits.smallest_subnormal) / 2

    def pushed(value: Array, magnitude: Array, sign: Array) -> Array:
        # A result that the format holds may have met no rounding at all.
        return value + (unit * magnitude + least) * (sign * (value.astype(lanes.kind) != value))

    def first_state(w: Array) -> Array:
        return np.concatenate([w, w if form == "two-step" else np.zeros_like(w)])

    start, (p, q, r) = numbers["start"], (numbers[name] for name in "pqr")
    aim = np.zeros((2 * size, len(targets)))
    aim[0] = toward
    if size == 2:
        x, y = _state_at(matrix.astype(float), first_state(start).astype(float), targets)[:2]
        aim[:2] = toward * np.array([p * x + q * y, q * x + r * y])
    signs = _worst_signs(matrix.astype(float), aim, targets, steps)
    if form == "two-step":
        signs[:, size:] = 0  # The weight before is a copy.
    state = first_state(pushed(start, np.abs(start), signs[0, :size]))
    for step in range(steps + 1):
        if size == 2:
            terms = np.array([p * state[0], 2 * q * state[1], r * state[1]]) * state[[0, 0, 1]]
            yield pushed(terms.sum(0), np.abs(terms).sum(0), toward)
        else:
            yield state[0]
        if step < steps:
            state = pushed(
                _times(matrix, state), _times(magnitudes, np.abs(state)), signs[step + 1]
            )


def _step_matrices(lanes: Lanes, form: str, numbers: dict[str, Array]) -> tuple[Array, Array]:
    """Add up the coefficients of the monomials, and their magnitudes."""
    size, lr = lanes.size, numbers["-lr"]
    matrix, magnitudes = np.zeros((2, 2 * size, 2 * size, len(lr)), lr.dtype)
    for part, monomials in enumerate(lanes.sums(form)):
        for *factors, source in monomials:
            coefficient = np.ones_like(numbers["h"]) * math.prod(numbers[name] for name in factors)
            for i in range(size):
                place = part * size + i, {"w": i, "other": 1 - i, "m": size + i}[source]
                matrix[place] += coefficient[i]
                magnitudes[place] += np.abs(coefficient[i])
    return matrix, magnitudes


def _state_at(matrix: Array, state: Array, targets: Array) -> Array:
    """Give the direction of each case's state at its target step, by repeated squaring."""
    for bit in range(int(targets.max()).bit_length()):
        state = np.where(targets >> bit & 1, _times(matrix, state), state)
        matrix = np.einsum("ijn,jkn->ikn", matrix, matrix)
        state, matrix = state / np.abs(state).max(0), matrix / np.abs(matrix).max((0, 1))
    return state


def _worst_signs(matrix: Array, aim: Array, targets: Array, steps: int) -> Array:
    """Run the adjoint backwards: it says how an error at each step moves the aim at the target."""
    signs, adjoint = np.zeros((steps + 1, *aim.shape), np.int8), np.zeros_like(aim)
    for step in range(steps, -1, -1):
        adjoint = np.where(targets == step, aim, _times(matrix.swapaxes(0, 1), adjoint))
        np.subtract(adjoint > 0, adjoint < 0, out=signs[step], dtype=np.int8)
    return signs


def _times(matrix: Array, state: Array) -> Array:
    return np.einsum("ijn,jn->in", matrix, state)
