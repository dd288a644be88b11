"""Where a descent ends with and without momentum: the values that the page previews."""

from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from flint import fmpq

from exactref.momentum.descent.inputs import Inputs
from exactref.momentum.descent.weights import rounded_weights
from exactref.momentum.explaining.losses import losses_at
from exactref.momentum.explaining.samples import Runs
from exactref.numbers.rounding import to_fraction


class Ending(NamedTuple):
    run: str
    weights: Mapping[str, float]  # The drawn ones, by names such as "w[0]".
    loss: Decimal  # Of all the weights.


def endings(runs: Runs, picked: list[int]) -> list[Ending]:
    blocks = [runs.blocks[index] for index in picked]
    curvature = [to_fraction(block.hessian[0][0]) for block in blocks]
    start = [to_fraction(block.start[0]) for block in blocks]
    found = []
    for run, beta in ((runs.plain, fmpq(0)), (runs.momentum, blocks[0].beta)):
        inputs = Inputs(curvature, start, to_fraction(blocks[0].lr), to_fraction(beta), runs.steps)
        weights = {f"w[{i}]": w for i, w in zip(picked, rounded_weights(inputs), strict=True)}
        found.append(Ending(run.name, weights, losses_at(run, [runs.steps])[0].exact))
    return found
