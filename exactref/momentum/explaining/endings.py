"""Where a descent ends with and without momentum: the values that the page previews."""

from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from flint import fmpq

from exactref.momentum.descent.weights import rounded_weight
from exactref.momentum.explaining.losses import losses_at
from exactref.momentum.explaining.samples import Runs


class Ending(NamedTuple):
    run: str
    weights: Mapping[str, float]  # The drawn ones, by names such as "w[0]".
    loss: Decimal  # Of all the weights.


def endings(runs: Runs, picked: list[int]) -> list[Ending]:
    blocks = [runs.blocks[index] for index in picked]
    found = []
    for run, beta in ((runs.plain, fmpq(0)), (runs.momentum, blocks[0].beta)):
        weights = {
            f"w[{i}]": rounded_weight(block._replace(beta=beta), runs.steps)
            for i, block in zip(picked, blocks, strict=True)
        }
        found.append(Ending(run.name, weights, losses_at(run, [runs.steps])[0].exact))
    return found
