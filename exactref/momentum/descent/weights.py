"""The exact weights, each rounded once."""

from flint import arb

from exactref.momentum.descent.inputs import Inputs
from exactref.momentum.trajectory import BallMode, Block, goes_exact
from exactref.numbers.rounding import ball_float, nearest_float, working_precision


def rounded_weights(inputs: Inputs) -> list[float]:
    """Try the closed form, then matrix powers in balls of rising precision, then rationals."""
    steps = inputs.steps
    with working_precision(128):
        beta, half_lr = arb(inputs.beta), arb(inputs.lr) / 2
        middle = (1 + beta) / 2
        weights = [
            ball_float(BallMode(middle - half_lr * c, beta).at(steps) * w)
            for c, w in zip(inputs.curvature.exact, inputs.w0.exact, strict=True)
        ]
    return [
        rounded_weight(inputs.block(i), steps) if weight is None else weight
        for i, weight in enumerate(weights)
    ]


def rounded_weight(block: Block, steps: int) -> float:
    bits = 96 + 8 * steps.bit_length()  # Each squaring can cost a ball several bits.
    while not goes_exact([block], steps, bits):
        with working_precision(bits):
            if (weight := ball_float(next(block.weights([steps], exact=False))[0])) is not None:
                return weight
        bits *= 4
    return exact_weight(block, steps)


def exact_weight(block: Block, steps: int) -> float:
    (weight,) = next(block.weights([steps], exact=True))
    return nearest_float(weight) + 0.0
