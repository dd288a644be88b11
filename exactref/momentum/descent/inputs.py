"""Reading and validating the arguments of a descent."""

import math
from collections.abc import Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np
from flint import fmpq

from exactref.errors import InputError
from exactref.limits import MAX_STEPS
from exactref.momentum.intervals import Floats
from exactref.momentum.readings import read_beta, read_positive
from exactref.momentum.trajectory import Block
from exactref.numbers.reading import Reading, entries, read_vector, read_whole
from exactref.numbers.rounding import nearest_float
from exactref.records import Args


class Vector:
    """A vector's nearest doubles and, once they are needed, its exact numbers."""

    _numbers: Iterable[Decimal | Fraction | float]

    def __init__(self, value: object, name: str, reading: Reading) -> None:
        items = entries(value, name)
        if {*map(type, items)} == {float} and all(map(math.isfinite, items)):
            # Plain doubles skip Fraction, which would double the time of a long vector.
            self.nearest: Floats = np.array(items)
            self._numbers = map(Decimal, map(repr, items)) if reading == "written" else items
        else:
            self._numbers = numbers = read_vector(items, name, reading)
            self.nearest = np.array(list(map(nearest_float, numbers)), float)

    @cached_property
    def exact(self) -> list[fmpq]:
        return [fmpq(*number.as_integer_ratio()) for number in self._numbers]


class Inputs(NamedTuple):
    curvature: Vector
    w0: Vector
    lr: fmpq
    beta: fmpq
    steps: int

    def block(self, index: int) -> Block:
        c, w = self.curvature.exact[index], self.w0.exact[index]
        return Block(((c,),), (w,), self.lr, self.beta)

    def blocks(self) -> Iterator[Block]:
        return map(self.block, range(len(self.w0.nearest)))


def read_inputs(args: Args, reading: Reading = "written") -> Inputs:
    lr, beta = read_positive(args["lr"], "lr", reading), read_beta(args["beta"], reading)
    steps = read_whole(args["steps"], "steps", MAX_STEPS)
    curvature, w0 = (Vector(args[name], name, reading) for name in ("curvature", "w0"))
    if len(curvature.nearest) != len(w0.nearest):
        raise InputError(
            f"curvature has length {len(curvature.nearest)} and w0 has length {len(w0.nearest)}, "
            "but they must have the same length."
        )
    return Inputs(curvature, w0, lr, beta, steps)
