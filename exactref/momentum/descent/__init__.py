"""momentum_descent: the weights after so many updates of PyTorch's SGD with momentum."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactref.exercise import Exercise, Hooks
from exactref.momentum import deferred
from exactref.momentum.descent import reference, verdicts
from exactref.momentum.descent.floats import float_weights
from exactref.momentum.descent.inputs import read_inputs
from exactref.momentum.descent.right_solutions import RIGHT_SOLUTIONS
from exactref.momentum.descent.weights import exact_weight, rounded_weights
from exactref.momentum.readings import centres
from exactref.momentum.trajectory import Trajectory
from exactref.numbers.reading import Reading
from exactref.numbers.rounding import Precision
from exactref.records import Answer, Args, CaseResult

STATEMENT = """\
Write momentum_descent(curvature, w0, lr, beta, steps), which returns the weights after `steps`
updates as a 1-D float array.

curvature and w0 are lists or 1-D arrays of one length, lr > 0, 0 <= beta < 1, and steps is a
whole number, 0 or more. The loss is L = 0.5 * sum(c * w^2), with gradient g = c * w.

One update is v <- beta*v + g, then w <- w - lr*v, with v = 0 at first.
"""


def momentum_descent(
    curvature: Any, w0: Any, lr: Any, beta: Any, steps: Any, *, reading: Reading = "written"
) -> NDArray[np.float64]:
    """Give the exact weights, each rounded once. One beyond the float range is ±inf.

    >>> momentum_descent([1.0], [1.0], 0.1, 0.9, 2)
    array([0.72])
    """
    args = {"curvature": curvature, "w0": w0, "lr": lr, "beta": beta, "steps": steps}
    return np.array(rounded_weights(read_inputs(args, reading)), float)


def descent_trajectory(
    curvature: Any, w0: Any, lr: Any, beta: Any, *, reading: Reading = "written"
) -> Trajectory:
    """Give the run, for its exact weights and loss at any step."""
    args = {"curvature": curvature, "w0": w0, "lr": lr, "beta": beta, "steps": 0}
    return Trajectory(list(read_inputs(args, reading).blocks()))


def _exact_answer(args: Args, reading: Reading) -> Answer:
    inputs = read_inputs(args, reading)
    return [exact_weight(block, inputs.steps) for block in inputs.blocks()]


def _float_answers(args: Args, precision: Precision) -> dict[str, Answer]:
    return float_weights(centres(read_inputs, args)[-1], precision)


def _evidence(result: CaseResult, got: Answer) -> list[str]:
    return []  # The weights and their tolerance say it all.


DESCENT = Exercise(
    reference.momentum_descent,
    arrays=("curvature", "w0"),
    hooks=Hooks(
        statement=STATEMENT,
        prove=verdicts.prove,
        exact_answer=_exact_answer,
        float_answers=_float_answers,
        evidence=_evidence,
        draw=deferred("descent.recipes:draw"),
        construct=deferred("descent.recipes:construct"),
        simpler=deferred("descent.recipes:simpler"),
        mistakes=deferred("descent.mistakes:catalogue"),
        right_solutions=RIGHT_SOLUTIONS,
        golden_file=Path(__file__).with_name("golden.json"),
        explain=deferred("explaining:explain_descent"),
        returns_array=True,
        draw_unrounded=deferred("descent.recipes:draw_unrounded"),
    ),
)
