"""The two runs of a race, with the proved band and a real float run beside each."""

from collections.abc import Sequence

from flint import arb

from exactref.momentum.explaining.samples import FloatRun, Run, Runs, Sample
from exactref.momentum.race import reference
from exactref.momentum.race.ball_proof import RUN_BITS, loss_bands
from exactref.momentum.race.floats import float_losses
from exactref.momentum.race.inputs import RUNS, read_inputs, stored_row
from exactref.momentum.readings import centres
from exactref.numbers.rounding import FORMATS
from exactref.records import CaseResult, Settings


def race_runs(result: CaseResult, settings: Settings) -> Runs:
    centre = centres(read_inputs, result.case.args)[-1]
    inputs = read_inputs(result.case.args, settings.reading)
    exact, precision = inputs.runs(), settings.precision
    names = [name for name, _ in float_losses(stored_row(centre), 0, precision, 1)]
    float_run = FloatRun.chosen(result, names, precision)

    def run(index: int) -> Run:
        bands = loss_bands(centre.runs()[index], FORMATS[precision])
        variants = float_losses(stored_row(centre), index, precision)
        floats = next(losses for name, losses in variants if name == float_run.variant)

        def sample(steps: Sequence[int]) -> list[Sample]:
            return [
                Sample(t, arb(loss), bands[t].low.lower(), bands[t].high.upper(), float(floats[t]))
                for t, loss in zip(steps, exact[index].enclose_losses(steps, RUN_BITS), strict=True)
            ]

        return Run(RUNS[index], lambda: exact[index], lambda step: sample([step])[0].loss, sample)

    blocks = exact[1].blocks
    return Runs(
        run(0), run(1), blocks, range(len(blocks)), reference.UPDATES, inputs.tol, float_run
    )
