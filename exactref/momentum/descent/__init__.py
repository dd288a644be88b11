"""momentum_descent: the weights after so many updates of PyTorch's SGD with momentum."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactref.exercise import Exercise, Hooks, Insight
from exactref.momentum.descent import reference, verdicts
from exactref.momentum.descent.floats import float_weights
from exactref.momentum.descent.inputs import read_inputs
from exactref.momentum.descent.right_solutions import RIGHT_SOLUTIONS
from exactref.momentum.descent.weights import exact_weight, rounded_weights
from exactref.momentum.readings import centres
from exactref.momentum.trajectory import Trajectory
from exactref.numbers.nearby import simpler_numbers
from exactref.numbers.reading import Reading
from exactref.numbers.rounding import Precision
from exactref.records import Answer, Args, CaseResult, Draft, Mistake, Settings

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


# Checking a case does not wait for what only generation needs.
@cache
def _mistakes() -> Sequence[Mistake]:
    from exactref.momentum.descent.mistakes import catalogue

    return list(catalogue())


def _draw(rng: Random) -> Draft:
    from exactref.momentum.descent.recipes import draw

    return draw(rng)


def _draw_unrounded(rng: Random) -> Draft:
    from exactref.momentum.descent.recipes import draw_unrounded

    return draw_unrounded(rng)


def _construct(rng: Random) -> list[Draft]:
    from exactref.momentum.descent.recipes import construct

    return construct(rng)


def _exact_answer(args: Args, reading: Reading) -> Answer:
    inputs = read_inputs(args, reading)
    return [exact_weight(block, inputs.steps) for block in inputs.blocks()]


def _float_answers(args: Args, precision: Precision) -> dict[str, Answer]:
    return float_weights(centres(read_inputs, args)[-1], precision)


def _simpler(args: Args) -> Iterator[Args]:
    c, w, steps = args["curvature"], args["w0"], int(args["steps"])
    half = len(w) // 2
    for part in (slice(half), slice(half, None)) if half else ():
        yield {**args, "curvature": c[part], "w0": w[part]}
    fewer = sorted({1, 2, 3, steps // 10, steps // 2, steps * 9 // 10})
    yield from ({**args, "steps": new} for new in fewer if 0 < new < steps)
    for name, values in (("curvature", c), ("w0", w)):
        for i, value in enumerate(values[:3]):
            for new in simpler_numbers(value, 1):
                yield {**args, name: [*values[:i], new, *values[i + 1 :]]}
    for name, plainest in (("lr", [0.1]), ("beta", [0, 0.5])):
        yield from ({**args, name: new} for new in simpler_numbers(args[name], *plainest))


def _evidence(result: CaseResult, got: Answer) -> list[str]:
    return []  # The weights and their tolerance say it all.


def _explain(result: CaseResult, settings: Settings) -> Insight | None:
    from exactref.momentum.explaining import explain_descent

    return explain_descent(result, settings)


DESCENT = Exercise(
    reference.momentum_descent,
    arrays=("curvature", "w0"),
    hooks=Hooks(
        statement=STATEMENT,
        prove=verdicts.prove,
        exact_answer=_exact_answer,
        float_answers=_float_answers,
        evidence=_evidence,
        draw=_draw,
        construct=_construct,
        simpler=_simpler,
        mistakes=_mistakes,
        right_solutions=RIGHT_SOLUTIONS,
        golden_file=Path(__file__).with_name("golden.json"),
        explain=_explain,
        returns_array=True,
        draw_unrounded=_draw_unrounded,
    ),
)
