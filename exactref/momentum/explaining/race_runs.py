"""The two runs of a race, with the proved band and a real float run beside each."""

from collections.abc import Sequence
from functools import cache

from flint import arb

from exactref.momentum.explaining.samples import Sample, SampledRuns
from exactref.momentum.race import reference
from exactref.momentum.race.floats import float_losses
from exactref.momentum.race.inputs import RUNS, read_inputs, stored_row
from exactref.momentum.race.proof import RUN_BITS, Band, loss_bands
from exactref.numbers.rounding import FORMATS
from exactref.records import Args, Settings


def race_runs(args: Args, settings: Settings) -> SampledRuns:
    written, inputs = read_inputs(args), read_inputs(args, settings.reading)
    runs = dict(zip(RUNS, inputs.runs(), strict=True))

    @cache
    def whole_run(run: int) -> tuple[list[Band], list[float]]:
        _, floats = next(float_losses(stored_row(written), run, settings.precision))
        return loss_bands(written.runs()[run], FORMATS[settings.precision]), floats.tolist()

    def sample(name: str, steps: Sequence[int]) -> list[Sample]:
        bands, floats = whole_run(RUNS.index(name))
        return [
            Sample(t, arb(loss), bands[t].low.lower(), bands[t].high.upper(), floats[t])
            for t, loss in zip(steps, runs[name].enclose_losses(steps, RUN_BITS), strict=True)
        ]

    return SampledRuns(runs, reference.UPDATES, inputs.tol, sample)
