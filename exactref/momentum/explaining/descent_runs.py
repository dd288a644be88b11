"""A descent with and without momentum, with the proved band and a real float run beside each."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import groupby

import numpy as np
from flint import arb, arb_mat, fmpq

from exactref.momentum.bound import ball_root
from exactref.momentum.descent.error_bounds import BOUND_BITS, drift_upper
from exactref.momentum.descent.floats import float_path
from exactref.momentum.descent.inputs import Inputs, read_inputs
from exactref.momentum.explaining.samples import FloatRun, Run, Runs, Sample
from exactref.momentum.forms import FORMS
from exactref.momentum.trajectory import Block, Trajectory
from exactref.numbers.rounding import FORMATS, Format, to_fmpq, working_precision
from exactref.records import CaseResult, Settings

PUBLISHED_FORM = "PyTorch velocity"
MOST_GROUPS = 1000  # Of a longer vector, weights of like curvature share one error bound.


class _Group:
    """Weights whose curvatures have one sign, the least curvature first."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.lr = blocks[0].lr
        curvatures = [arb(block.hessian[0][0]) for block in blocks]
        self.span = curvatures[0].union(curvatures[-1])
        self.largest_start = max(abs(block.start[0]) for block in blocks)
        lr = arb(self.lr)
        self.pushes = [-lr * c for c in curvatures]
        self.first_losses = [
            c * block.start[0] ** 2 / 2 for c, block in zip(curvatures, blocks, strict=True)
        ]

    def loss(self, beta: fmpq, step: int) -> arb:
        if beta and step:
            b = arb(beta)
            gains = [(arb_mat(2, 2, [a + 1, b, a, b]) ** step)[0, 0] for a in self.pushes]
        else:
            gains = [(a + 1) ** step for a in self.pushes]
        return sum(loss * gain * gain for loss, gain in zip(self.first_losses, gains, strict=True))

    def band(self, loss: arb, beta: fmpq, step: int, form: Format) -> arb:
        """Enclose the exact loss of any faithful float weights, given that of the exact ones."""
        # The root of |loss| is a norm of the weights, so it moves by at most that of their errors.
        worst = Block(((self.span,),), (self.largest_start,), self.lr, beta)
        error = drift_upper(worst, step, form)[0]
        shift = error * ball_root(len(self.pushes) * abs(self.span).upper() / 2)
        root = ball_root(abs(loss))
        size = arb.union((root - shift).lower().max(0) ** 2, (root + shift).upper() ** 2)
        return -size if self.span.mid() < 0 else size


def descent_runs(result: CaseResult, settings: Settings) -> Runs:
    written = inputs = read_inputs(result.case.args)
    if settings.reading != "written":
        inputs = read_inputs(result.case.args, settings.reading)
    blocks, form = list(inputs.blocks()), FORMATS[settings.precision]
    float_run = FloatRun.chosen(result, [PUBLISHED_FORM, *FORMS], form.name)
    bits = BOUND_BITS + 8 * inputs.steps.bit_length()  # Each squaring can cost a ball several.
    with working_precision(bits):
        groups = _groups(blocks)
        written_groups = groups if inputs is written else _groups(list(written.blocks()))

    def run(name: str, beta: Fraction, written_beta: Fraction) -> Run:
        @cache
        def enclose(step: int) -> tuple[arb, arb, arb]:
            with working_precision(bits):
                centres = losses = [group.loss(to_fmpq(beta), step) for group in groups]
                if inputs is not written:  # The bound is on the run as written.
                    centres = [group.loss(to_fmpq(written_beta), step) for group in written_groups]
                pairs = zip(written_groups, centres, strict=True)
                bands = (
                    group.band(loss, to_fmpq(written_beta), step, form) for group, loss in pairs
                )
                band = sum(bands, arb(0))
                return sum(losses, arb(0)), band.lower(), band.upper()

        def sample(steps: Sequence[int]) -> list[Sample]:
            floats = _float_losses(written._replace(beta=written_beta), steps, float_run)
            return [Sample(t, *enclose(t), seen) for t, seen in zip(steps, floats, strict=True)]

        return Run(name, lambda: Trajectory(list(inputs._replace(beta=beta).blocks())), sample)

    plain = run("plain", Fraction(0), Fraction(0))
    momentum = run("momentum", inputs.beta, written.beta)
    return Runs(plain, momentum, blocks, inputs.steps, None, float_run)


def _groups(blocks: Sequence[Block]) -> list[_Group]:
    moving = [block for block in blocks if block.hessian[0][0] and not block.at_rest]
    moving.sort(key=lambda block: block.hessian[0][0])
    size = math.ceil(len(moving) / MOST_GROUPS)
    sides = [list(side) for _, side in groupby(moving, lambda block: block.hessian[0][0] > 0)]
    return [_Group(side[i : i + size]) for side in sides for i in range(0, len(side), size)]


@np.errstate(all="ignore")
def _float_losses(inputs: Inputs, steps: Sequence[int], run: FloatRun) -> Sequence[float | None]:
    path = float_path(inputs, run.precision, steps, run.variant)
    if path is None:
        return [None] * len(steps)
    return list(map(float, path**2 @ inputs.curvature.nearest / 2))
