"""The numbers behind the pictures. To fit any scale, losses are logs and weights have a unit."""

import math
import shlex
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from exactref.files.json_text import json_text
from exactref.momentum.explaining.descent_runs import descent_runs
from exactref.momentum.explaining.losses import RunLosses, tight_losses
from exactref.momentum.explaining.samples import Sample, SampledRuns
from exactref.momentum.trajectory import Block
from exactref.numbers.reading import entries
from exactref.numbers.rounding import nearest_float, to_fraction, working_precision
from exactref.records import Args, Settings

MOST_POINTS = 1001  # On one curve or path.
SAMPLE_BUDGET = 20_000  # Weights times points, so that a long vector gets fewer points.
PATH_BITS = 8192
FAR = 10**6  # Units; a path ends once it is this far out.


def figure_data(
    sampled: SampledRuns, losses: Sequence[RunLosses], args: Args, settings: Settings
) -> dict[str, Any]:
    """Gather what the page's script draws."""
    runs = [(name, sampled, name) for name in sampled.runs]
    if len(runs) == 1:
        without_momentum = descent_runs({**args, "beta": 0}, settings)
        runs.insert(0, ("plain", without_momentum, runs[0][0]))
    counts = {run.run: run.settles_at for run in losses}
    *_, momentum = sampled.runs.values()
    picked = _pick_weights(momentum.blocks)
    blocks = [momentum.blocks[index] for index in picked]
    partial = len(picked) < len(momentum.blocks)
    return {
        "steps": sampled.steps,
        "tol": sampled.tol and _log10(arb(sampled.tol.numerator) / sampled.tol.denominator),
        "signed": any(block.hessian[0][0] < 0 for block in momentum.blocks),
        "curves": [
            {"name": name, "count": counts.get(name), **_curve(source, key)}
            for name, source, key in runs
        ],
        "plane": _plane(blocks, sampled),
        "axes": ["x", "y"] if sampled.tol else [f"w[{index}]" for index in picked],
        "partial": partial,
        "command": _command(
            "race_to_settle" if sampled.tol else "momentum_descent",
            args,
            settings,
            picked if partial else [],
        ),
    }


def _curve(sampled: SampledRuns, name: str) -> dict[str, Any]:
    run = sampled.runs[name]
    gaps = min(sampled.steps, MOST_POINTS - 1, max(SAMPLE_BUDGET // len(run.blocks), 2))
    steps = [sampled.steps * point // gaps for point in range(gaps + 1)] if gaps else [0]
    samples = sampled.sample(name, steps)
    vague = [s.step for s in samples if not s.loss.rel_accuracy_bits() > 80]
    sharpened = dict(zip(vague, tight_losses(run, vague), strict=True))
    with working_precision(128):
        points = [
            _point(sample, arb(sharpened.get(sample.step, sample.loss))) for sample in samples
        ]
    return {"steps": steps} | {series: [point[series] for point in points] for series in points[0]}


def _point(sample: Sample, loss: arb) -> dict[str, float]:
    """Give the logarithms of one step's losses and relative errors; NaN for what is unknown."""
    low, high = _size_range(sample.low, sample.high)
    ran = sample.float_loss is not None
    seen = arb(sample.float_loss or 0)
    reach = (sample.high - loss).max(loss - sample.low)
    return {
        "exact": _log10(loss),
        "float": _log10(seen) if ran else math.nan,
        "low": low,
        "high": high,
        "bound": math.nan if loss.is_zero() else _log10(reach / loss),
        "error": _log10((seen - loss) / loss) if ran and not loss.is_zero() else math.nan,
    }


def _size_range(low: arb, high: arb) -> tuple[float, float]:
    if not (low.is_finite() and high.is_finite()):
        return -math.inf, math.inf
    least, most = sorted([_log10(low), _log10(high)])
    return least if low > 0 or high < 0 else -math.inf, most


def _log10(ball: arb) -> float:
    """Give log10 of the size: -inf for zero, and +inf for a float that has overflowed."""
    if not ball.is_finite():
        return math.inf
    size = abs(ball.mid())
    return -math.inf if size.is_zero() else round(float(size.log()) / math.log(10), 4)


def _pick_weights(blocks: Sequence[Block]) -> list[int]:
    """Of a long vector, take the flattest and the steepest weights that move."""
    moving = [index for index, block in enumerate(blocks) if not block.at_rest]
    if len(moving) < 2:
        return sorted([*moving, *(i for i in range(len(blocks[:2])) if i not in moving)][:2])
    moving.sort(key=lambda index: blocks[index].hessian[0][0])
    return sorted([moving[0], moving[-1]])


def _plane(blocks: Sequence[Block], sampled: SampledRuns) -> dict[str, Any]:
    """Describe the bowl under one or two weights, in units that doubles can hold."""
    start = [weight for block in blocks for weight in block.start]
    if len(blocks[0].start) == 2:
        (p, q), (_, r) = blocks[0].hessian
    else:
        p, q, r = blocks[0].hessian[0][0], fmpq(0), blocks[-1].hessian[0][0] * (len(blocks) - 1)
    weight_power = _unit_power(start, range(-2, 4))
    hessian_power = _unit_power([p, r], range(-30, 30))
    loss_power = hessian_power + 2 * weight_power

    def scaled(value: fmpq, power: int) -> float:
        return nearest_float(to_fraction(value / fmpq(10) ** power))

    steps = range(min(sampled.steps + 1, MOST_POINTS))
    return {
        "weightPower": weight_power,
        "lossPower": loss_power,
        "hessian": [scaled(entry, hessian_power) for entry in (p, q, r)],
        "start": [scaled(weight, weight_power) for weight in start],
        "lr": scaled(blocks[0].lr, -hessian_power),
        "beta": scaled(blocks[0].beta, 0),
        "tol": sampled.tol and nearest_float(sampled.tol / Fraction(10) ** loss_power),
        "paths": {
            name: list(_path(blocks, beta, steps, fmpq(10) ** weight_power))
            for name, beta in (("plain", fmpq(0)), ("momentum", blocks[0].beta))
        },
    }


def _unit_power(values: Sequence[fmpq], ordinary: range) -> int:
    largest = max(map(abs, values))
    power = math.floor(_log10(arb(largest))) if largest else 0
    return 0 if power in ordinary else power


def _path(blocks: Sequence[Block], beta: fmpq, steps: range, unit: fmpq) -> Iterator[list[float]]:
    copies = [Block(block.hessian, block.start, block.lr, beta) for block in blocks]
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


def _command(exercise: str, args: Args, settings: Settings, picked: list[int]) -> dict[str, Any]:
    """Spell the exact run of the weights in the picture, with places for the start and beta."""
    names, args = list(args), dict(args)
    for name in names[:2] if picked else ():
        values = entries(args[name], name)
        args[name] = [values[index] for index in picked]
    options = [
        f"--{name}={value}"
        for name, value in settings._asdict().items()
        if value != Settings._field_defaults[name]
    ]
    words = [f"{name}={json_text(args[name])}".replace(" ", "") for name in names]
    return {
        "head": f"exactref run {exercise}",
        "words": [*map(shlex.quote, words), *options],
        "names": names,
    }
