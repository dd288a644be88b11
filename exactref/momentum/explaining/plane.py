"""The bowl of the page and the exact paths over it. To fit any scale, weights have a unit."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from flint import arb, fmpq

from exactref.momentum.explaining.curves import MOST_POINTS, log10_size
from exactref.momentum.explaining.runs import Runs
from exactref.momentum.trajectory import Block
from exactref.numbers.rounding import nearest_float, working_precision

PATH_BITS = 8192
FAR = 10**6  # Units; a path ends once it is this far out.


def plane(runs: Runs) -> dict[str, Any]:
    """Describe the bowl under one or two weights, in units that doubles can hold."""
    blocks = list(runs.drawn.values())
    start = [weight for block in blocks for weight in block.start]
    if len(blocks[0].start) == 2:
        (p, q), (_, r) = blocks[0].hessian
    else:
        p, q, r = blocks[0].hessian[0][0], fmpq(0), blocks[-1].hessian[0][0] * (len(blocks) - 1)
    weight_power = _unit_power(start, range(-2, 4))
    hessian_power = _unit_power([p, r], range(-30, 30))
    loss_power = hessian_power + 2 * weight_power

    def scaled(value: fmpq, power: int) -> float:
        return nearest_float(value / fmpq(10) ** power)

    steps = range(min(runs.steps + 1, MOST_POINTS))
    return {
        "weightPower": weight_power,
        "drawn": list(runs.drawn) if len(blocks) == len(start) else [0, 1],
        "hessian": [scaled(entry, hessian_power) for entry in (p, q, r)],
        "start": [scaled(weight, weight_power) for weight in start],
        "tol": scaled(runs.tol, loss_power) if runs.tol else None,
        "paths": {
            name: list(_path(blocks, beta, steps, fmpq(10) ** weight_power))
            for name, beta in (("plain", fmpq(0)), ("momentum", blocks[0].beta))
        },
    }


def _unit_power(values: Sequence[fmpq], ordinary: range) -> int:
    largest = max(map(abs, values))
    power = math.floor(log10_size(arb(largest))) if largest else 0
    return 0 if power in ordinary else power


def _path(blocks: Sequence[Block], beta: fmpq, steps: range, unit: fmpq) -> Iterator[list[float]]:
    copies = [block._replace(beta=beta) for block in blocks]
    with working_precision(PATH_BITS):
        for parts in zip(*(copy.weights(steps, exact=False) for copy in copies), strict=True):
            point = [weight / unit for part in parts for weight in part]
            if not all(weight.rad() < 1e-6 for weight in point):
                return
            size = max(abs(weight.mid()) for weight in point)
            # A far point keeps its direction, which is all that shows of it.
            yield [float(f"{float(weight / (size / FAR).max(1)):.6g}") for weight in point]
            if size > FAR:
                return
