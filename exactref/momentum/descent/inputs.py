"""Reading and validating the arguments of a descent."""

import math
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exactref.errors import InputError
from exactref.limits import MAX_STEPS
from exactref.momentum.intervals import Floats
from exactref.momentum.rates import read_beta, read_positive
from exactref.momentum.trajectory import Block
from exactref.numbers.reading import Reading, entries, read_vector, read_whole
from exactref.numbers.rounding import nearest_float, to_fmpq
from exactref.records import Args


class Vector(NamedTuple):
    exact: list[fmpq]
    nearest: Floats


class Inputs(NamedTuple):
    curvature: Vector
    w0: Vector
    lr: Fraction
    beta: Fraction
    steps: int

    def block(self, index: int) -> Block:
        c, w = self.curvature.exact[index], self.w0.exact[index]
        return Block(((c,),), (w,), to_fmpq(self.lr), to_fmpq(self.beta))

    def blocks(self) -> Iterator[Block]:
        lr, beta = to_fmpq(self.lr), to_fmpq(self.beta)
        for c, w in zip(self.curvature.exact, self.w0.exact, strict=True):
            yield Block(((c,),), (w,), lr, beta)


def read_inputs(args: Args, reading: Reading = "written") -> Inputs:
    lr, beta = read_positive(args["lr"], "lr", reading), read_beta(args["beta"], reading)
    steps = read_whole(args["steps"], "steps", MAX_STEPS)
    curvature, w0 = (_read_vector(args[name], name, reading) for name in ("curvature", "w0"))
    if len(curvature.exact) != len(w0.exact):
        raise InputError(
            f"curvature has length {len(curvature.exact)} and w0 has length {len(w0.exact)}, "
            "but they must have the same length."
        )
    return Inputs(curvature, w0, lr, beta, steps)


def _read_vector(value: object, name: str, reading: Reading) -> Vector:
    items = entries(value, name)
    if {*map(type, items)} == {float} and all(map(math.isfinite, items)):
        # Plain doubles skip Fraction, which would double the time of a long vector.
        meant = map(Decimal, map(repr, items)) if reading == "written" else items
        return Vector([fmpq(*each.as_integer_ratio()) for each in meant], np.array(items))
    numbers = read_vector(items, name, reading)
    return Vector(list(map(to_fmpq, numbers)), np.array(list(map(nearest_float, numbers)), float))
