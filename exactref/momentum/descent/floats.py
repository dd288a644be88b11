"""Real float runs of the descent, one for each faithful update."""

from collections.abc import Iterator, Sequence

import numpy as np

from exactref.momentum.descent.inputs import Inputs
from exactref.momentum.forms import FORMS, Array, Form, float_type
from exactref.momentum.intervals import Floats
from exactref.numbers.rounding import Precision, nearest_float

WORK_BUDGET = 3_000_000  # Scalar updates, about a second. Runs that would pass it are left out.
SHORT = 16  # An array update costs about as much as this many scalar ones.
FUSED_COST = 16


def float_weights(inputs: Inputs, precision: Precision) -> dict[str, list[float]]:
    """Run as many of the variants as the budget allows."""
    answers, budget = {}, WORK_BUDGET
    for name, form in FORMS.items():
        if (cost := _cost(inputs, form, inputs.steps)) <= budget:
            budget -= cost
            answers[name] = _run(inputs, form, precision, [inputs.steps])[0].tolist()
    return answers


def float_path(
    inputs: Inputs, precision: Precision, steps: Sequence[int], variant: str
) -> Floats | None:
    """Give one variant's weights at each of the rising `steps`, within the budget."""
    form = FORMS[variant]
    affordable = _cost(inputs, form, max(steps, default=0)) <= WORK_BUDGET
    return _run(inputs, form, precision, steps) if affordable else None


def _cost(inputs: Inputs, form: Form, steps: int) -> int:
    length = len(inputs.w0.nearest)
    return steps * (length * FUSED_COST if form.fused else min(length, SHORT + length // 50))


@np.errstate(all="ignore")
def _run(inputs: Inputs, form: Form, precision: Precision, steps: Sequence[int]) -> Floats:
    kind = float_type(precision)
    lr, beta, zero = kind(nearest_float(inputs.lr)), kind(nearest_float(inputs.beta)), kind(0)
    curvature, w0 = (each.nearest.astype(type(zero)) for each in (inputs.curvature, inputs.w0))

    def walk(c: Array, w: Array) -> Iterator[Array]:
        memory, update, reached = form.first_memory(w), form.update, 0
        for step in steps:
            for _ in range(step - reached):
                w, memory = update(lr, beta, w, memory, c, w, zero, zero)
            reached = step
            yield w

    if len(w0) > SHORT and not form.fused:
        return np.array(list(walk(curvature, w0)), float)
    columns = [list(walk(kind(c), kind(w))) for c, w in zip(curvature, w0, strict=True)]
    return np.array(columns, float).reshape(len(w0), len(steps)).T
