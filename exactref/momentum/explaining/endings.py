"""Where a descent ends with and without momentum: the values that the page previews."""

from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from flint import fmpq

from exactref.momentum.descent.weights import rounded_weight
from exactref.momentum.explaining.losses import exact_loss
from exactref.momentum.explaining.samples import Runs


class Ending(NamedTuple):
    run: str
    weights: Mapping[str, float]  # The drawn ones, by names such as "w[0]".
    loss: Decimal  # Of all the weights.


def endings(runs: Runs) -> list[Ending]:
    found = []
    for run, beta in ((runs.plain, fmpq(0)), (runs.momentum, runs.blocks[0].beta)):
        weights = {
            f"w[{i}]": rounded_weight(block._replace(beta=beta), runs.steps)
            for i, block in runs.drawn.items()
        }
        found.append(Ending(run.name, weights, exact_loss(run, runs.steps)))
    return found
