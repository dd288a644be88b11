"""One batch of descents, each of one weight: weights do not touch, so that loses nothing."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from benchmarks.stress import oracle, subject
from benchmarks.stress.arithmetic import Array
from benchmarks.stress.families import Dice, Point, draw_points
from benchmarks.stress.runs import FORMS, STYLES, Lanes, faithful_run, worst_run
from benchmarks.stress.tally import Tally

TIGHT_SHARE = 0.03  # The rest get a tolerance that spares `check` its search for a witness.
GENEROUS = 1e308
LONGEST = (*[100] * 6, *[1000] * 9, 10_000)  # Steps, one choice a batch.
LONGEST_IN_16_BITS = (3, 10, 30)
LONG_SHARE = 0.05  # Of cases, which are also bounded as one weight of a long vector.


def stress_descents(
    seed: str, count: int, precision: str, tally: Tally, sample_more: float
) -> None:
    kind = np.dtype(precision).type
    dice = Dice(seed, kind, coupled=False)
    families, points = draw_points(dice, count)
    longest = dice.choice(LONGEST if dice.format.bits > 16 else LONGEST_IN_16_BITS)
    reading = dice.choice(("written", "written", "stored"))
    steps = [
        dice.randrange(30) if family == "binary tie" else int(dice.spread(1, longest + 2)) - 1
        for family in families
    ]
    points = [point._replace(p=2 * point.p) for point in points]
    with np.errstate(all="ignore"):
        seen = last_weights(dice, kind, points, np.array(steps))
        weights = np.array(list(seen.values()), np.longdouble)
        spreads = np.ptp(weights, axis=0).astype(float).tolist()

    cases = []
    for family, point, last, spread in zip(families, points, steps, spreads, strict=True):
        share = 0.5 if family == "binary tie" else TIGHT_SHARE * sample_more
        atol = spread * dice.spread(0.3, 10) if dice.random() < share else GENEROUS
        args = {"curvature": [point.p], "w0": [point.x], "lr": point.lr, "beta": point.beta}
        tolerance = {"rtol": 0, "atol": atol if atol < GENEROUS else GENEROUS}
        cases.append({"args": {**args, "steps": last}, **tolerance})
    results = subject.check("momentum_descent", cases, precision=precision, reading=reading)
    with np.errstate(all="ignore"):
        errors = np.abs(weights - np.array([result.expected[0] for result in results]))
        errors = np.where(np.isnan(errors), math.inf, errors.astype(float)).T.tolist()

    for family, point, case, result, each in zip(
        families, points, cases, results, errors, strict=True
    ):
        last, atol = case["args"]["steps"], case["atol"]
        exact = oracle.descent_weight(point.p, point.x, point.lr, point.beta, last, reading)
        bounds = {"check": result.proved[0]}
        if dice.random() < LONG_SHARE * sample_more:
            bounds["a long vector"] = subject.long_vector_bound(case["args"], precision, reading)
        for fault in _faults(result, bounds, atol, exact, dict(zip(seen, each, strict=True))):
            tally.violations.append(f"{fault}, as {reading}: {precision} {case}")
        if reading == "written" and 0 < result.proved[0] < math.inf:
            tally.closest = max(tally.closest, max(each) / result.proved[0])
        verdict = "range only" if (result.verdict, atol) == ("safe", GENEROUS) else result.verdict
        row, known = ("descent", precision, family), exact is not None
        tally.add(row, verdict, floats_differ=max(each) > atol, by_check=True, by_oracle=known)


def _faults(
    result: Any, bounds: dict[str, float], atol: float, exact: Any, errors: dict[str, float]
) -> Iterator[str]:
    [expected], [bound] = result.expected, result.proved
    if exact is not None and expected != exact:
        yield f"expected is {expected}, not {exact}"
    if result.verdict == "safe" and not bound <= atol:
        yield f"safe, with the bound {bound}"
    name = max(errors, key=errors.__getitem__)
    for prover, most in bounds.items():
        if not errors[name] <= most:
            yield f"{prover} proved an error of at most {most}, but {name} errs by {errors[name]}"


def last_weights(dice: Dice, kind: Any, points: list[Point], steps: Array) -> dict[str, Array]:
    """Run every form in every style. A point's p is its curvature."""
    lanes, longest = Lanes(points, kind, 1), int(steps.max())
    runs = {}
    for form in FORMS:
        toward = np.array([dice.sign() for _ in points])
        runs[f"worst-direction {form}"] = worst_run(lanes, form, steps, toward, longest)
        runs |= {f"{way} {form}": faithful_run(lanes, form, way, dice, longest) for way in STYLES}
    return {name: _at(steps, run) for name, run in runs.items()}


def _at(steps: Array, run: Iterable[Array]) -> Array:
    found = np.zeros(len(steps), np.longdouble)
    for step, weights in enumerate(run):
        ending = np.flatnonzero(steps == step)
        found[ending] = weights[ending]
    return found
