"""Reading and validating the arguments of a descent."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from exactref.errors import InputError
from exactref.limits import MAX_STEPS
from exactref.momentum.inputs import read_beta, read_positive
from exactref.momentum.trajectory import Block
from exactref.numbers.reading import Reading, read_vector, read_whole
from exactref.numbers.rounding import to_fmpq
from exactref.records import Args


class Inputs(NamedTuple):
    curvature: list[Fraction]
    w0: list[Fraction]
    lr: Fraction
    beta: Fraction
    steps: int

    def blocks(self) -> Iterator[Block]:
        lr, beta = to_fmpq(self.lr), to_fmpq(self.beta)
        for c, w in zip(self.curvature, self.w0, strict=True):
            yield Block(((to_fmpq(c),),), (to_fmpq(w),), lr, beta)


def read_inputs(args: Args, reading: Reading = "written") -> Inputs:
    lr, beta = read_positive(args["lr"], "lr", reading), read_beta(args["beta"], reading)
    steps = read_whole(args["steps"], "steps", MAX_STEPS)
    curvature, w0 = (read_vector(args[name], name, reading) for name in ("curvature", "w0"))
    if len(curvature) != len(w0):
        raise InputError(
            f"curvature has length {len(curvature)} and w0 has length {len(w0)}, "
            "but they must have the same length."
        )
    return Inputs(curvature, w0, lr, beta, steps)
