"""The two runs of a race, with the proved band and a real float run beside each."""

from exactref.momentum.explaining.runs import FloatRun, Run, Runs
from exactref.momentum.race.ball_proof import BOUND_BITS, RUN_BITS, loss_bands
from exactref.momentum.race.floats import float_losses
from exactref.momentum.race.inputs import RUNS, read_inputs
from exactref.momentum.race.reference import UPDATES
from exactref.momentum.readings import centres
from exactref.numbers.rounding import FORMATS, working_precision
from exactref.records import CaseResult, Settings


def race_runs(result: CaseResult, settings: Settings) -> Runs:
    centre = centres(read_inputs, result.case.args)[-1]
    inputs = read_inputs(result.case.args, settings.reading)
    exact, precision = inputs.runs(), settings.precision
    names = [name for name, _ in float_losses(centre.stored_row(), 0, precision, 1)]
    float_run = FloatRun.chosen(result, names, precision)

    def run(index: int) -> Run:
        bands = loss_bands(centre.runs()[index], FORMATS[precision])
        variants = float_losses(centre.stored_row(), index, precision)
        floats = next(losses for name, losses in variants if name == float_run.variant)
        with working_precision(BOUND_BITS):
            ends = [(band.low.lower(), band.high.upper()) for band in bands]
        return Run(
            RUNS[index],
            lambda: exact[index],
            lambda steps: exact[index].enclose_losses(steps, RUN_BITS),
            lambda step: ends[step],
            lambda steps: floats[list(steps)].tolist(),
        )

    blocks = exact[1].blocks
    return Runs([run(0), run(1)], blocks, range(len(blocks)), UPDATES, inputs.tol, float_run)
