"""One batch of races: aim tol at a deciding loss, then hold every claim against the float runs."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from benchmarks.stress import oracle, subject
from benchmarks.stress.arithmetic import WIDER, Array
from benchmarks.stress.families import FAMILIES, Dice, Point, draw_points
from benchmarks.stress.runs import FORMS, Lanes, faithful_run, worst_run
from benchmarks.stress.tally import Tally

STEPS, NEVER = 1000, 1001
RUNS = ("plain", "momentum")


def stress_races(seed: str, count: int, precision: str, tally: Tally, sample_more: float) -> None:
    kind = np.dtype(precision).type
    dice = Dice(seed, kind, coupled=True)
    families, points = draw_points(dice, count)
    aimed = np.array([dice.random() < 0.7 for _ in points], int)
    with np.errstate(all="ignore"):
        tols, seen = _float_counts(dice, kind, families, points, aimed)
    cases = [
        {"M": [[p, q], [q, r]], "start": [x, y], "lr": lr, "beta": beta, "tol": tol}
        for (p, q, r, x, y, lr, beta), tol in zip(points, tols, strict=True)
    ]
    counts = np.array(list(seen.values()))
    differ = (np.nanmin(counts, 0) < np.nanmax(counts, 0)).any(-1)
    seen = dict(zip(seen, counts.tolist(), strict=True))
    filtered = subject.filter_spans(cases, precision).tolist()

    # `check` is quick on what the filter proves. The rest are slow, so it gets only a sample.
    sampled = [dice.random() < FAMILIES[family].sampled * sample_more for family in families]
    asked = [i for i in range(count) if sampled[i] or all(a == b for a, b in filtered[i])]
    options = {"precision": precision, "reading": dice.choice(("written", "written", "stored"))}
    checked = subject.check("race_to_settle", [cases[i] for i in asked], **options)
    results = dict(zip(asked, checked, strict=True))

    for i, (family, args) in enumerate(zip(families, cases, strict=True)):
        claims, result = {"the filter": filtered[i]}, results.get(i)
        gaps = oracle.race_gaps(points[i], tols[i], options["reading"]) if sampled[i] else None
        if sampled[i] and dice.random() < 0.5:
            claims["the ball proof"] = subject.ball_spans(args, precision)
        if result:
            claims["check"] = [list(map(_number, span)) for span in result.proved]
        faults = [*_escapes(claims, seen, i), *(_faults(result, claims, gaps) if result else ())]
        if quick := subject.quick_answer(args):
            faults += _quick_faults(quick, filtered[i], gaps)
        tally.violations += [f"{fault}: {args} {options}" for fault in faults]
        row, verdict = ("race", precision, family), result.verdict if result else "range only"
        tally.add(row, verdict, floats_differ=differ[i], by_check=result, by_oracle=gaps)


def _escapes(claims: dict[str, Any], seen: dict[str, Any], case: int) -> Iterator[str]:
    for (prover, spans), (name, counts), run in product(claims.items(), seen.items(), (0, 1)):
        (least, most), count = spans[run], counts[case][run]
        if count < least or count > most:
            proved = f"a {RUNS[run]} count from {least} to {most}"
            yield f"{prover} proved {proved}, but {name} counts {count:.0f}"


def _faults(result: Any, claims: dict[str, Any], gaps: Any) -> Iterator[str]:
    for prover, spans in claims.items():
        for count, (least, most) in zip(result.expected, spans, strict=True):
            if not least <= _number(count) <= most:
                yield f"the expected count {count} is outside what {prover} proved"
    if result.verdict == "safe" and any(least != most for least, most in result.proved):
        yield f"safe, with the range {result.proved}"
    if gaps:
        if result.expected != (exact := [oracle.count(run) for run in gaps]):
            yield f"expected is {result.expected}, not {exact}"
        there = gaps[RUNS.index(result.margin_at["run"])][result.margin_at["step"]]
        for gap in (there, min(abs(gap) for run in gaps for gap in run)):
            if not oracle.has_three_digits_of(result.margin, gap):
                yield f"the margin is {result.margin} at {result.margin_at}, not {abs(gap)}"


def _quick_faults(quick: list[int], spans: list[list[int]], gaps: Any) -> Iterator[str]:
    if gaps:
        spans = [[_number(oracle.count(run))] * 2 for run in gaps]
    if not all(least <= count <= most for count, (least, most) in zip(quick, spans, strict=True)):
        yield f"one call counts {quick}, which is outside {spans}"


def _number(count: int | None) -> int:
    return NEVER if count is None else count


def _float_counts(
    dice: Dice, kind: Any, families: list[str], points: list[Point], aimed: Array
) -> tuple[list[float], dict[str, Array]]:
    """Choose each tol, and count by [case, run] in each variant; NaN where it did not run.

    The dear variants run only the run that tol is aimed at.
    """
    plain = [point._replace(beta=0.0) for point in points]
    both = Lanes(plain + points, kind, 2)
    lanes = Lanes([(plain, points)[run][i] for i, run in enumerate(aimed)], kind, 2)
    cases, forms = np.arange(len(points)), dice.choices(list(FORMS), k=4)

    wide = np.array(list(faithful_run(lanes, forms[0], "wider", dice, STEPS)))
    targets = _deciding_steps(dice, wide, families)
    toward = np.array([dice.sign() for _ in points])
    worst = np.array(list(worst_run(lanes, forms[1], targets, toward, STEPS)))
    ends = (losses[targets, cases].astype(float).tolist() for losses in (wide, worst))
    tols = [_aim(dice, *each) for each in zip(families, *ends, strict=True)]
    written, narrow = np.array(list(map(repr, tols))).astype(WIDER[kind]), np.array(tols, kind)

    seen, style = {}, dice.choice(("FMA", "mixed"))
    for name, losses, tol in (
        (f"wider {forms[0]}", wide, written),
        (f"worst-direction {forms[1]}", worst, written),
        (f"{style} {forms[2]}", faithful_run(lanes, forms[2], style, dice, STEPS), narrow),
    ):
        seen[name] = np.full((len(points), 2), np.nan)
        seen[name][cases, aimed] = _count(losses, tol)
    for form, style in [*((form, "native") for form in FORMS), (forms[3], "step matrix")]:
        losses = faithful_run(both, form, style, dice, STEPS)
        seen[f"{style} {form}"] = _count(losses, np.tile(narrow, 2)).reshape(2, -1).T
    return tols, seen


def _deciding_steps(dice: Dice, losses: Array, families: list[str]) -> Array:
    """Pick for each case a step whose loss no later one passes, where there is one in range."""
    firsts = [
        dice.randrange(8) if family == "binary tie" else int(dice.spread(1, 1500)) - 1
        for family in families
    ]
    steps = np.arange(NEVER)[:, None]
    # Under the format's smallest number only a few aims are worth having.
    alive = (losses > np.longdouble(dice.format.smallest_subnormal) / 4).sum(0)
    later = steps >= np.minimum(firsts, np.maximum(alive - 1, 0))
    return np.where(later, losses, 0).argmax(0)


def _aim(dice: Dice, family: str, loss: float, worst: float) -> float:
    """Put tol on the loss, a few ulps off, or a few times as far off as rounding can move it."""
    choice = dice.random()
    if choice < (0.7 if family == "binary tie" else 0.05):
        tol = loss
    elif choice < 0.15 or (worst == loss):
        tol = loss * (1 + dice.sign() * dice.spread(0.25, 1000) * float(dice.format.eps))
    elif choice < 0.25:
        tol = dice.short(loss * dice.spread(0.5, 2))
    else:
        reach = dice.choice((dice.uniform(0.5, 1), dice.spread(1, 30), dice.spread(10, 3000)))
        tol = loss + (worst - loss) * reach
    # A loss out of range leaves nothing to aim at, and a diverging run needs everyday tols too.
    aimed = 0 < tol < dice.choice((1e12, np.inf))
    return tol if aimed else dice.short(dice.spread(1e-12, 1e6))


def _count(losses: Any, tol: Array) -> Array:
    counts = np.zeros(len(tol), np.int16)
    for step, loss in enumerate(losses):
        counts[~(loss < tol)] = step + 1
    return counts
