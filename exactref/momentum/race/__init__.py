"""race_to_settle: how many updates plain descent and momentum need to stay below `tol`."""

from pathlib import Path
from typing import Any, NamedTuple

from exactref.exercise import Exercise, Hooks
from exactref.momentum import deferred
from exactref.momentum.race import reference, verdicts
from exactref.momentum.race.exact_race import ExactRace
from exactref.momentum.race.floats import float_counts
from exactref.momentum.race.inputs import NEVER, RUNS, public_count, read_inputs, read_row
from exactref.momentum.race.integer_run import integer_counts
from exactref.momentum.race.right_solutions import RIGHT_SOLUTIONS
from exactref.momentum.race.shortcut import quick_counts
from exactref.momentum.readings import centres
from exactref.momentum.trajectory import Trajectory
from exactref.numbers.reading import Reading
from exactref.numbers.rounding import Precision, to_fmpq
from exactref.numbers.text import decimal_text
from exactref.records import Answer, Args, CaseResult

STATEMENT = """\
Write race_to_settle(M, start, lr, beta, tol), which returns [plain_count, momentum_count].

M = [[p, q], [q, r]] is positive definite, start = [x, y], lr > 0, 0 <= beta < 1 and tol > 0.
The loss is L = p*x^2 + 2*q*x*y + r*y^2, with gradient g = (2*(p*x + q*y), 2*(q*x + r*y)).

Make two runs from start, of exactly 1000 updates each:
  plain:     w <- w - lr*g
  momentum:  v <- beta*v - lr*g, then w <- w + v, with v = 0 at first.

Each run has the losses L_0 to L_1000. Its count is the least t such that L_s < tol for every s
from t to 1000, or None if L_1000 is not below tol. A run may diverge.
"""


class Runs(NamedTuple):
    plain: Trajectory
    momentum: Trajectory


def race_to_settle(
    M: Any, start: Any, lr: Any, beta: Any, tol: Any, *, reading: Reading = "written"
) -> list[int | None]:
    """Give the exact [plain_count, momentum_count].

    >>> race_to_settle([[1, 0], [0, 1]], [3, -1], 0.45, 0.8, 0.001)  # A float loop says [2, 40].
    [3, 40]
    """
    args = {"M": M, "start": start, "lr": lr, "beta": beta, "tol": tol}
    if reading == "written" and (counts := quick_counts(read_row(args))):
        return list(map(public_count, counts))
    return ExactRace(read_inputs(args, reading)).counts()


def race_trajectories(
    M: Any, start: Any, lr: Any, beta: Any, *, reading: Reading = "written"
) -> Runs:
    """Give both runs, for their exact weights and losses at any step.

    >>> race_trajectories([[1, 0], [0, 1]], [3, -1], 0.45, 0.8).plain.loss(2)
    Fraction(1, 1000)
    """
    args = {"M": M, "start": start, "lr": lr, "beta": beta, "tol": 1}
    return Runs(*read_inputs(args, reading).runs())


def _float_answers(args: Args, precision: Precision) -> dict[str, Answer]:
    return float_counts(centres(read_inputs, args)[-1].stored_row(), precision)


def _evidence(result: CaseResult, got: Answer) -> list[str]:
    inputs = read_inputs(result.case.args)
    counts = got if isinstance(got, list | tuple) and len(got) == 2 else ["", ""]
    lines = []
    for name, run, want, have in zip(RUNS, inputs.runs(), result.expected, counts, strict=True):
        if have != want:
            ends = [NEVER if n is None else n for n in (want, have) if n is None or type(n) is int]
            step = min(max(max(ends) - 1, 0), reference.UPDATES)
            loss = to_fmpq(run.loss(step))
            side = "is below" if loss < inputs.tol else "is not below"
            lines.append(
                f"{name} run: the exact loss at step {step}, {decimal_text(loss)}, "
                f"{side} tol = {decimal_text(inputs.tol)}"
            )
    return lines


RACE = Exercise(
    reference.race_to_settle,
    arrays=(),
    hooks=Hooks(
        statement=STATEMENT,
        prove=verdicts.prove,
        exact_answer=integer_counts,
        float_answers=_float_answers,
        evidence=_evidence,
        draw=deferred("race.candidates:draw"),
        construct=deferred("race.candidates:construct"),
        simpler=deferred("race.candidates:simpler"),
        mistakes=deferred("race.mistakes:catalogue"),
        right_solutions=RIGHT_SOLUTIONS,
        golden_file=Path(__file__).with_name("golden.json"),
        explain=deferred("explaining:explain_race"),
    ),
)
