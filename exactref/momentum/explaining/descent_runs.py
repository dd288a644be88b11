"""The run of a descent, with the proved band and a real float run beside it."""

from collections.abc import Sequence

import numpy as np
from flint import arb

from exactref.momentum.descent.floats import float_path
from exactref.momentum.descent.inputs import read_inputs
from exactref.momentum.descent.weights import BOUND_BITS, drift_upper
from exactref.momentum.explaining.samples import Sample, SampledRuns
from exactref.momentum.trajectory import Trajectory
from exactref.numbers.rounding import FORMATS, nearest_float, working_precision
from exactref.records import Args, Settings


def descent_runs(args: Args, settings: Settings) -> SampledRuns:
    written, inputs = read_inputs(args), read_inputs(args, settings.reading)
    run, form = Trajectory(list(inputs.blocks())), FORMATS[settings.precision]
    curvature = np.array([nearest_float(c) for c in inputs.curvature])

    @np.errstate(all="ignore")
    def sample(name: str, steps: Sequence[int]) -> list[Sample]:
        bits = BOUND_BITS + 2 * len(steps) * max(steps, default=0).bit_length()
        with working_precision(min(bits, 4096)):
            bands = [arb(0)] * len(steps)
            for block in written.blocks():
                for i, (w,) in enumerate(block.weights(steps, exact=False)):
                    error = drift_upper(block, steps[i], form)[0]
                    ends = [(abs(w) - error).lower().max(0), (abs(w) + error).upper()]
                    bands[i] += arb.union(*(block.loss([end]) for end in ends))
            path = float_path(written, form.name, steps)
            floats = [None] * len(steps) if path is None else (path**2 @ curvature / 2).tolist()
            losses = run.enclose_losses(steps, min(bits, 4096))
            return [
                Sample(t, arb(loss), band.lower(), band.upper(), seen)
                for t, loss, band, seen in zip(steps, losses, bands, floats, strict=True)
            ]

    return SampledRuns({"momentum": run}, inputs.steps, None, sample)
