"""A descent with and without momentum, with the proved band and a real float run beside each."""

import math
from bisect import bisect
from collections.abc import Sequence
from functools import cache, partial, reduce

import numpy as np
from flint import arb, ctx, fmpq

from exactref.momentum.bound import ball_root
from exactref.momentum.descent.error_bounds import BOUND_BITS, drift_upper
from exactref.momentum.descent.floats import float_path
from exactref.momentum.descent.inputs import Inputs, read_inputs
from exactref.momentum.explaining.runs import FloatRun, Run, Runs
from exactref.momentum.forms import FORMS
from exactref.momentum.readings import centres
from exactref.momentum.trajectory import BallMode, Block, Trajectory
from exactref.numbers.rounding import FORMATS, Format, working_precision
from exactref.records import CaseResult, Settings

PUBLISHED_FORM = "PyTorch velocity"
MOST_GROUPS = 1000  # Of a longer vector, weights of like curvature share one error bound.


class _Group:
    """Weights whose curvatures have one sign, the least curvature first."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = blocks
        curvatures = [arb(block.hessian[0][0]) for block in blocks]
        starts = [arb(block.start[0]) for block in blocks]
        self.span = curvatures[0].union(curvatures[-1])
        self.largest_start = reduce(arb.max, map(abs, starts))
        lr = arb(blocks[0].lr)
        self.pulls = [lr * c for c in curvatures]
        self.sizes = [c * w * w for c, w in zip(curvatures, starts, strict=True)]

    def loss(self, beta: fmpq, step: int) -> arb:
        if beta and step:
            b, middle, half = arb(beta), arb(1 + beta) / 2, arb(0.5)
            gains = [BallMode(middle - half * pull, b).at(step) for pull in self.pulls]
        else:
            gains = [(1 - pull) ** step for pull in self.pulls]
        pairs = zip(self.sizes, gains, strict=True)
        loss = sum((size * gain * gain for size, gain in pairs), arb(0)) / 2
        if loss.is_finite():
            return loss
        # The closed form fails at a double root.
        blocks = [block._replace(beta=beta) for block in self.blocks]
        return arb(Trajectory(blocks).enclose_losses([step], ctx.prec)[0])

    def band(self, loss: arb, beta: fmpq, step: int, form: Format) -> arb:
        """Enclose the exact loss of any faithful float weights, given that of the exact ones."""
        # The root of |loss| is a norm of the weights, so it moves by at most that of their errors.
        worst = Block(((self.span,),), (self.largest_start,), self.blocks[0].lr, beta)
        error = drift_upper(worst, step, form)[0]
        shift = error * ball_root(len(self.blocks) * abs(self.span).upper() / 2)
        root = ball_root(abs(loss))
        size = arb.union((root - shift).lower().max(0) ** 2, (root + shift).upper() ** 2)
        return -size if self.span.mid() < 0 else size


def descent_runs(result: CaseResult, settings: Settings) -> Runs:
    readings = centres(read_inputs, result.case.args)
    inputs, centre = readings[0], readings[-1]  # The bound is around the centre.
    if settings.reading != "written":
        inputs = read_inputs(result.case.args, settings.reading)
    places, blocks = _by_curvature(inputs)
    form = FORMATS[settings.precision]
    float_run = FloatRun.chosen(result, [PUBLISHED_FORM, *FORMS], form.name)
    bits = BOUND_BITS + 8 * inputs.steps.bit_length()  # Each squaring can cost a ball several.
    with working_precision(bits):
        groups = _groups(blocks)
        centre_groups = groups if inputs is centre else _groups(_by_curvature(centre)[1])

    def run(name: str, beta: fmpq, centre_beta: fmpq) -> Run:
        @cache
        @working_precision(bits)
        def losses(step: int) -> list[arb]:
            return [group.loss(beta, step) for group in groups]

        @working_precision(bits)
        def totals(steps: Sequence[int]) -> list[arb]:
            return [sum(losses(step), arb(0)) for step in steps]

        @working_precision(bits)
        def band(step: int) -> tuple[arb, arb]:
            ball = arb(0)
            for index, group in enumerate(centre_groups):
                middle = losses(step)[index] if inputs is centre else group.loss(centre_beta, step)
                ball += group.band(middle, centre_beta, step, form)
            return ball.lower(), ball.upper()

        floats = partial(_float_losses, centre._replace(beta=centre_beta), float_run)
        exact = cache(lambda: Trajectory(list(inputs._replace(beta=beta).blocks())))
        return Run(name, exact, totals, band, floats)

    both = [run("plain", fmpq(0), fmpq(0)), run("momentum", inputs.beta, centre.beta)]
    return Runs(both, blocks, places, inputs.steps, None, float_run)


def _by_curvature(inputs: Inputs) -> tuple[list[int], list[Block]]:
    """Give the weights' indices and blocks. Exact comparisons are slow, so floats sort first."""
    nearly = np.argsort(inputs.curvature.nearest, kind="stable").tolist()
    places, blocks = sorted(nearly, key=inputs.curvature.exact.__getitem__), list(inputs.blocks())
    return places, [blocks[place] for place in places]


def _groups(blocks: Sequence[Block]) -> list[_Group]:
    moving = [block for block in blocks if block.hessian[0][0] and block.start[0]]
    size = math.ceil(len(moving) / MOST_GROUPS)
    middle = bisect(moving, 0, key=lambda block: block.hessian[0][0])
    sides = filter(None, [moving[:middle], moving[middle:]])
    return [_Group(side[i : i + size]) for side in sides for i in range(0, len(side), size)]


@np.errstate(all="ignore")
def _float_losses(inputs: Inputs, run: FloatRun, steps: Sequence[int]) -> Sequence[float | None]:
    path = float_path(inputs, run.precision, steps, run.variant)
    if path is None:
        return [None] * len(steps)
    return list(map(float, path**2 @ inputs.curvature.nearest / 2))
