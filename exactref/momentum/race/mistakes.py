"""Known mistakes in the race, the likeliest first. A count of -1 stands for None."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from exactref.momentum.forms import Array
from exactref.momentum.race.batch_runs import Traces, count, first, traces_of
from exactref.momentum.race.inputs import NEVER, RUNS
from exactref.momentum.update_mistakes import (
    MOMENTUM_VARIATIONS,
    VARIATIONS,
    Batch,
    Variation,
    changed,
)
from exactref.records import Answer, Args, Mistake

RAISES = -3  # In place of a count: the solution raises OverflowError.
# Added to a step: any count from there on. Which loss is the first NaN hangs on how it is summed.
OR_LATER = 10_000
# Weights, for a suite too small to catch all. Guards and allowances come in many sizes, so each
# one counts for less.
LIKELY, RARE = 12, 5
STEPS = np.arange(NEVER)[:, None]


class Rule(NamedTuple):
    """A mistake that can sit in either run, or in both."""

    name: str
    sentence: str
    counts: Callable[[Traces], Array]


def _varied(variation: Variation) -> Rule:
    return Rule(
        variation.name, variation.sentence, lambda t: Traces(t.batch, t.tol, variation).counts
    )


def _threshold(name: str, sentence: str, limit: Callable[[Traces], Array]) -> Rule:
    return Rule(name, f"{sentence} Compare with tol itself.", lambda t: count(t.losses < limit(t)))


def _loss(name: str, sentence: str, loss: Callable[..., Array]) -> Rule:
    return Rule(name, sentence, lambda t: count(loss(t, *t.path[:, :NEVER]) < t.tol))


def _stops(name: str, sentence: str, when: Callable[[Traces], Array]) -> Rule:
    """Stop at the first flagged step, and count as if the loss stayed there."""

    def counts(t: Traces) -> Array:
        stop = first(when(t)) % NEVER
        return count(np.where(stop >= STEPS, t.below, t.below[stop, np.arange(len(stop))]))

    return Rule(name, f"The run stops {sentence}. Make all 1000 updates.", counts)


def _gives_up(name: str, sentence: str, when: Callable[[Traces], Array]) -> Rule:
    why = f"The run gives up {sentence}, but it may still settle. Make all 1000 updates."
    return Rule(name, why, lambda t: np.where(np.atleast_2d(when(t)).any(0), -1, t.counts))


def _quiet_for(steps: int, t: Traces) -> Array:
    return STEPS - np.maximum.accumulate(np.where(t.below, -1, STEPS)) >= steps


def _has_grown(times: float, t: Traces) -> Array:
    return (t.losses > times * t.losses[0]) & ~t.below


def _change(t: Traces) -> Array:
    return np.diff(t.losses, axis=0, prepend=np.nan)


def _top_eigenvalue(t: Traces) -> Array:
    return (t.p + t.r) / 2 + np.hypot((t.p - t.r) / 2, t.q)


def _larger_mode(t: Traces, x: Array, y: Array) -> Array:
    steep, angle = _top_eigenvalue(t), np.arctan2(2 * t.q, t.p - t.r) / 2
    along = steep * (np.cos(angle) * x + np.sin(angle) * y) ** 2
    return np.maximum(along, t.losses - along)


def _one_then_other(b: Batch, w: Array, v: Array, t: int) -> tuple[Array, Array]:
    vx = b.beta * v[0] - b.pull(w)[0]
    vy = b.beta * v[1] - b.pull(np.array([w[0] + vx, w[1]]))[1]
    return w + (v := np.array([vx, vy])), v


def _misread(name: str, sentence: str, **fields: Callable[[Batch], Array]) -> Rule:
    """Change the inputs for the loss as well as for the update."""
    variation = changed(name, sentence, **fields)
    return Rule(name, sentence, lambda t: Traces(variation.prepare(t.batch), t.tol).counts)


def _after_plain(t: Traces) -> Array:
    ends = np.tile(t.path[:, NEVER - 1, : len(t.tol) // 2], 2)
    return Traces(t.batch._replace(w0=ends), t.tol).counts


def _with_plain_velocity(t: Traces) -> Array:
    moves = t.path[:, NEVER - 1] - t.path[:, NEVER - 2]
    return Traces(t.batch._replace(push=np.tile(moves[:, : len(t.tol) // 2], 2)), t.tol).counts


# fmt: off
COUNTING = [
    Rule("first dip", "The count is the first loss below tol. The loss must also stay below.",
         lambda t: first(t.below)),
    Rule("less or equal", "A loss equal to tol counts as below. Use loss < tol.",
         lambda t: count(t.losses <= t.tol)),
    Rule("last step above", "The count is the last step not below tol. It is the one after.",
         lambda t: np.where(t.counts > 0, t.counts - 1, t.counts)),
    Rule("counted from 1", "The count is one too high. The start is step 0.",
         lambda t: t.counts + (t.counts >= 0)),
    Rule("start left out", "The loss at the start is left out, so a count of 0 comes out as 1.",
         lambda t: np.where(t.counts == 0, 1, t.counts)),
    Rule("start taken for below", "Step 0 is never tested, so a count of 1 comes out as 0.",
         lambda t: np.where(t.counts == 1, 0, t.counts)),
    Rule("zero taken for None", "A count of 0 is treated as missing. Test with `is None`.",
         lambda t: np.where(t.counts == 0, -1, t.counts)),
    Rule("start below ends it", "A start below tol gives 0 at once, but the loss may climb.",
         lambda t: t.counts * ~t.below[0]),
    Rule("tie before the end", "Only the last loss is tested strictly. Use loss < tol for all.",
         lambda t: np.where(t.counts < 0, -1, count(t.losses <= t.tol))),
    Rule("999 updates", "There are 999 updates. Make 1000, for 1001 losses.",
         lambda t: count(t.below[:-1])),
    Rule("1001 updates", "There are 1001 updates. Make 1000.",
         lambda t: count(t.longer_losses < t.tol)),
    Rule("last loss not looked at", "The loss after update 1000 is never tested.",
         lambda t: count(np.vstack([t.below[:-1], t.below[-2:].any(0)]))),
    Rule("1000 taken for None", "A count of 1000 is valid: it needs only the last loss below tol.",
         lambda t: np.where(t.counts == NEVER - 1, -1, t.counts)),
    Rule("1001 for never", "A run that does not settle gets a number. Return None.",
         lambda t: np.where(t.counts < 0, NEVER, t.counts)),
    Rule("last dip", "The last dip counts though the loss climbs again. Then the count is None.",
         lambda t: (STEPS[1:] * (t.below[1:] > t.below[:-1])).max(0) - ~t.below.any(0)),
    Rule("NaN taken for below", "`loss >= tol` is false for NaN. Test `loss < tol`.",
         lambda t: np.where(np.isnan(t.losses[-1]), OR_LATER + first(~(t.losses < 1e300)),
                            t.counts)),
    Rule("power overflows", "x**2 raises OverflowError on a diverging run. Write x*x.",
         lambda t: np.where((np.isinf(t.path**2) & np.isfinite(t.path)).any((0, 1)), RAISES,
                            t.counts)),
]
FUDGES = [
    Rule("tie at the start", "A start equal to tol gives 0 at once. It is not below.",
         lambda t: t.counts * (t.losses[0] != t.tol)),
    Rule("tie at the end", "A last loss equal to tol counts as settled. It is not below.",
         lambda t: np.where(t.losses[-1] == t.tol, NEVER - 1, t.counts)),
    *(_threshold(f"tol times 1{share:+g}", "tol gets a relative allowance.",
                 lambda t, share=share: t.tol * (1 + share))  # type: ignore[misc]
      for share in (1e-5, -1e-5, 1e-9, -1e-9, 1e-12, -1e-12)),
    *(_threshold(f"tol {amount:+g}", "tol gets an absolute allowance.",
                 lambda t, amount=amount: t.tol + amount)  # type: ignore[misc]
      for amount in (1e-9, -1e-9, 1e-12, -1e-12, 1e-15, -1e-15, 1e-40, -1e-40, 1e-250)),
    _threshold("tol relative to the start", "tol is scaled by the first loss.",
               lambda t: t.tol * t.losses[0]),
    _threshold("loss halved", "The loss has a factor 1/2.", lambda t: t.tol * 2),
    _threshold("root of the loss", "The square root of the loss is tested.", lambda t: t.tol**2),
    Rule("small climbs forgiven", "A climb to just above tol is ignored. Every one counts.",
         lambda t: first(t.below & (count(t.losses < t.tol * 1.001) % (NEVER + 1) <= STEPS))),
    Rule("tie at step 0", "The first loss is tested with <=. Use loss < tol for all.",
         lambda t: count(t.below | (t.losses == t.tol) & (STEPS == 0))),
    Rule("loss rounded", "The loss is rounded before it is compared. Use it as it is.",
         lambda t: count(t.losses.round(12) < t.tol)),
    Rule("loss in float32", "The losses are stored in float32. Use float64.",
         lambda t: count(t.losses.astype(np.float32).astype(float) < t.tol)),
    _loss("cross term once", "The loss has q*x*y. It needs 2*q*x*y.",
          lambda t, x, y: t.p * x * x + t.q * x * y + t.r * y * y),
    _loss("no cross term", "The loss leaves out 2*q*x*y.",
          lambda t, x, y: t.p * x * x + t.r * y * y),
    _loss("first loss without cross term", "The loss at the start leaves out 2*q*x*y.",
          lambda t, x, y: t.losses - 2 * t.q * x * y * (STEPS == 0)),
    _loss("first loss halved", "The loss at the start has a factor 1/2.",
          lambda t, x, y: t.losses / (1 + (STEPS == 0))),
    _loss("distance for loss", "The distance from 0 is tested. Test the loss.",
          lambda t, x, y: np.sqrt(x * x + y * y)),
    _loss("integer history", "The path is stored in an array of the start's type. Use floats.",
          lambda t, x, y: np.where(t.batch.whole, t.loss(np.trunc(x), np.trunc(y)), t.losses)),
    _loss("each mode alone", "Each mode's loss is tested alone. Test their sum.", _larger_mode),
    _loss("each term alone", "Each term of the loss is tested alone. Test their sum.",
          lambda t, x, y: np.maximum(t.losses - t.r * y * y, t.r * y * y)),
]
SHORTCUTS = [
    *(_stops(f"patience of {steps}", "after a quiet spell", partial(_quiet_for, steps))
      for steps in (3, 50, 300, 800)),
    *(_stops(f"stops at a loss of {limit:g}", "at a tiny loss",
             lambda t, limit=limit: t.losses <= limit)  # type: ignore[misc]
      for limit in (1e-12, 1e-15, 1e-20, 1e-30, 1e-200, 0.0)),
    *(_stops(f"stops at tol times {share:g}", "far below tol",
             lambda t, share=share: t.losses < t.tol * share)  # type: ignore[misc]
      for share in (1e-3, 1e-9, 1e-20, 1e-30)),
    *(_stops(f"stops at a change of {share:g}", "when the loss hardly changes",
             lambda t, share=share: np.abs(_change(t)) < t.losses * share)  # type: ignore[misc]
      for share in (1e-4, 1e-7)),
    *(_gives_up(f"gives up at {limit:g}", "at a large loss",
                lambda t, limit=limit: t.losses > limit)  # type: ignore[misc]
      for limit in (1e6, 1e9, 1e12, 1e30, 1e100, 1e300)),
    _gives_up("gives up if unstable", "when lr is unstable",
              lambda t: t.batch.lr * _top_eigenvalue(t) >= 1 + t.batch.beta),
    _gives_up("plain stability limit", "when plain descent is unstable",
              lambda t: t.batch.lr * _top_eigenvalue(t) >= 1),
    *(_gives_up(f"gives up on a determinant of {limit:g}", "when the determinant of M is small",
                lambda t, limit=limit: t.p * t.r - t.q * t.q < limit)  # type: ignore[misc]
      for limit in (1e-9, 1e-30)),
    _gives_up("gives up on a large lr", "when lr is over 1", lambda t: t.batch.lr > 1),
    Rule("tiny start taken for the origin", "A tiny start gives 0 at once. Compare its loss.",
         lambda t: t.counts * (np.abs(t.batch.w0).max(0) > 1e-9)),
    Rule("one zero taken for the origin", "A start with one zero gives 0 at once.",
         lambda t: t.counts * t.batch.w0.all(0)),
    _gives_up("gives up at the origin", "at a start of zero", lambda t: ~t.batch.w0.any(0)),
]
MISREADINGS = [
    _misread("start reversed", "x and y are swapped.", w0=lambda b: b.w0[::-1]),
    _misread("signs of the start lost", "The start is |x|, |y|.", w0=lambda b: np.abs(b.w0)),
    _misread("M taken for diagonal", "q is left out everywhere.", cross=lambda b: 0 * b.cross),
    _misread("|q| for q", "The sign of q is lost everywhere.", cross=lambda b: np.abs(b.cross)),
    _misread("-|q| for q", "q is taken for negative everywhere.", cross=lambda b: -np.abs(b.cross)),
    _misread("diagonal rising", "p and r are sorted.", diagonal=lambda b: np.sort(b.diagonal, 0)),
    _misread("diagonal falling", "p and r are sorted.",
             diagonal=lambda b: -np.sort(-b.diagonal, 0)),
]
GRADIENTS = [
    changed("no cross gradient", "The gradient leaves out q.", cross=lambda b: 0 * b.lr),
    changed("cross gradient halved", "q lacks its factor 2 in the gradient.",
            cross=lambda b: b.cross / 2),
    changed("sign of q lost", "The gradient uses |q|.", cross=lambda b: np.abs(b.cross)),
    changed("p and r swapped", "The gradient swaps p and r.", diagonal=lambda b: b.diagonal[::-1]),
    Variation("one weight after the other",
              "y is updated from the new x. Use the same point for both.", _one_then_other),
]
RESULTS: list[tuple[str, str, Callable[[Any, Any], Answer]]] = [
    ("runs swapped", "The counts are swapped. Plain comes first.", lambda a, b: [b, a]),
    ("winner first", "The counts are sorted. Plain comes first, whichever wins.",
     lambda a, b: sorted([a, b], key=lambda n: NEVER if n is None else n)),
    ("one None ends both", "One run's failure is given for both. They are independent.",
     lambda a, b: [None, None] if None in (a, b) else [a, b]),
    ("plain None ends both", "Momentum is skipped when plain fails, but it may still settle.",
     lambda a, b: [a, None if a is None else b]),
    ("momentum None ends both", "Plain is given up with momentum, but it may still settle.",
     lambda a, b: [None if b is None else a, b]),
    ("count carried over", "Momentum inherits the plain run's last step above tol. Reset it.",
     lambda a, b: [a, a if b == 0 else b]),
    ("-1 for never", "A run that does not settle gets -1. Return None.",
     lambda *counts: [-1 if n is None else n for n in counts]),
    ("float counts", "The counts are floats. Return ints.",
     lambda *counts: [None if n is None else float(n) for n in counts]),
    ("a draw collapses", "Equal counts are merged. Always return two.",
     lambda a, b: [a] if a == b else [a, b]),
]
OF_MOMENTUM = [  # No plain run could show these.
    *map(_varied, MOMENTUM_VARIATIONS),
    Rule("start shared", "Momentum starts where plain ended. Copy the start.", _after_plain),
    Rule("velocity carried over", "Momentum starts with plain's last velocity. Reset it to zero.",
         _with_plain_velocity),
    Rule("steps above added up", "The steps not below tol are added up. Find the last one.",
         lambda t: np.where(t.counts < 0, -1, (~t.below).sum(0))),
    *(_gives_up(f"gives up at {times:g} times the start", "when the loss has grown",
                partial(_has_grown, times))
      for times in (1, 100, 1e4)),
    Rule("lone climbs forgiven", "A single step above tol is ignored. Every one counts.",
         lambda t: count(t.below | np.pad(t.below[:-2] & t.below[2:], ((1, 1), (0, 0))))),
    _gives_up("gives up on a last rise", "if its last step rose", lambda t: _change(t)[-1] > 0),
    _gives_up("gives up on a rise", "when the loss rises", lambda t: _change(t) > 0),
]
# fmt: on


@cache
def catalogue() -> Sequence[Mistake]:
    return list(_mistakes())


def _mistakes() -> Iterator[Mistake]:
    rules = [*COUNTING, *map(_varied, VARIATIONS + GRADIENTS), *MISREADINGS, *FUDGES, *SHORTCUTS]
    for rule in [*COUNTING, *OF_MOMENTUM, *rules[len(COUNTING) :]]:
        runs = (1,) if rule in OF_MOMENTUM else (0, 1)
        weight = RARE if rule in FUDGES + SHORTCUTS else LIKELY
        yield Mistake(rule.name, rule.sentence, partial(_answers, rule, runs), weight)
    for name, sentence, respell in RESULTS:
        yield Mistake(name, sentence, partial(_respelled, respell), LIKELY)
    for rule in rules:
        for run in (1, 0):
            name = f"{rule.name} ({RUNS[run]} run only)"
            # Two loops are written twice, so a mistake in counting often sits in one alone.
            weight = LIKELY if rule in COUNTING else 1
            yield Mistake(name, rule.sentence, partial(_answers, rule, (run,)), weight, rule.name)


@np.errstate(all="ignore")
def _answers(rule: Rule, runs: Sequence[int], cases: Sequence[Args]) -> list[Answer]:
    traces = traces_of(cases)
    if rule.name not in traces.by_mistake:
        traces.by_mistake[rule.name] = rule.counts(traces).reshape(2, -1)
    counts = traces.counts.reshape(2, -1).copy()
    for run in runs:
        counts[run] = traces.by_mistake[rule.name][run]
    return [
        OverflowError() if RAISES in pair else list(map(_public, pair))
        for pair in counts.T.tolist()
    ]


def _public(count: int) -> int | range | None:
    return None if count < 0 else count if count < OR_LATER else range(count - OR_LATER, NEVER)


def _respelled(respell: Callable[[Any, Any], Answer], cases: Sequence[Args]) -> list[Answer]:
    pairs = traces_of(cases).counts.reshape(2, -1).T.tolist()
    return [respell(*map(_public, pair)) for pair in pairs]
