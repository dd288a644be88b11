"""Known mistakes in the descent, the likeliest first."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

import numpy as np

from exactref.momentum.closed_form import has_repeated_root
from exactref.momentum.descent.batch_runs import as_answers, final_weights, groups_of
from exactref.momentum.forms import Array
from exactref.momentum.update_mistakes import (
    MOMENTUM_VARIATIONS,
    UNCHANGED,
    VARIATIONS,
    Batch,
    Variation,
    changed,
    velocity,
    weights,
)
from exactref.records import Answer, Args, Mistake


class NoFloatArray(Exception):
    """Stands for a result of the wrong type, whatever its values."""


def _stops(name: str, sentence: str, when: Callable[[Batch, Array, Array], Array]) -> Variation:
    def update(b: Batch, w: Array, v: Array, t: int) -> tuple[Array, Array]:
        new, done = b.beta * v - b.pull(w), when(b, w, v) & (t > 0)
        return np.where(done, w, w + new), np.where(done, v, new)

    return Variation(name, f"The run stops {sentence}. Make every update.", update)


def _integer_buffer(like: str, is_whole: Callable[[Batch], Array]) -> Variation:
    def rule(b: Batch, w: Array, v: Array, t: int) -> Array:
        buffer = b.beta * v / b.lr - b.gradient(w)
        return b.lr * np.where(is_whole(b), np.trunc(buffer), buffer)

    sentence = f"zeros_like({like}) is an integer array if {like} is. Use floats."
    return velocity(f"velocity typed like {like}", sentence, rule)


def _curvature_floored(least: float) -> Variation:
    return changed(
        f"curvature floored at {least:g}",
        "Small curvatures are raised. Use them as given.",
        diagonal=lambda b: np.where(np.abs(b.diagonal) < least, least, b.diagonal),
    )


def _stops_above(limit: float) -> Variation:
    name = f"stops at a weight of {limit:g}"
    return _stops(name, "at large weights", lambda b, w, v: np.abs(w).max(0) > limit)


def _swings(args: Args, c: float) -> bool:
    return bool(abs(1 + args["beta"] - args["lr"] * c) < 2 * args["beta"] ** 0.5)


def _first_of_equals(b: Batch) -> Array:
    pairs = zip(b.diagonal.T, b.w0.T, strict=True)
    return np.array([w[_first_places(c)] for c, w in pairs]).T


def _first_places(values: Array) -> Array:
    _, first, inverse = np.unique(values, return_index=True, return_inverse=True)
    return first[inverse]


# fmt: off
UPDATES = [
    changed("sign of the curvature lost", "The gradient uses |c|. A curvature may be negative.",
            diagonal=lambda b: np.abs(b.diagonal)),
    *map(_curvature_floored, (1e-8, 1e-15)),
    changed("curvature squared", "The gradient is c*c*w. It is c*w.",
            diagonal=lambda b: b.diagonal**2),
    changed("first curvature for all", "Every weight gets the first curvature. Each has its own.",
            diagonal=lambda b: b.diagonal[:1] + 0 * b.diagonal),
    changed("equal curvatures merged", "Weights of equal curvature are merged. Keep each.",
            w0=_first_of_equals),
    changed("flat weights dropped", "A weight of zero curvature becomes 0. It stays as it is.",
            w0=lambda b: b.w0 * (b.diagonal != 0)),
    _integer_buffer("w0", lambda b: b.whole),
    _integer_buffer("curvature", lambda b: b.whole_diagonal),
    changed("curvature cast to the type of w0", "Integer w0 truncates the curvature. Use floats.",
            diagonal=lambda b: np.where(b.whole, np.trunc(b.diagonal), b.diagonal)),
    changed("w0 cast to the type of curvature", "Integer curvature truncates w0. Use floats.",
            w0=lambda b: np.where(b.whole_diagonal, np.trunc(b.w0), b.w0)),
    changed("zero curvature replaced", "A curvature of 0 is nudged. Use it as given.",
            diagonal=lambda b: np.where(b.diagonal == 0, 1e-9, b.diagonal)),
    velocity("short memory", "Old gradients are dropped from the velocity. Keep them all.",
             lambda b, w, v, t: b.beta * v * ((t % 1000 > 0) | (b.beta < 0.99)) - b.pull(w)),
    velocity("dot product", "The gradient is the dot product of c and w. Multiply entry by entry.",
             lambda b, w, v, t: b.beta * v - b.pull(w).sum(0)),
    velocity("one velocity for all", "The weights share a velocity. Each has its own.",
             lambda b, w, v, t: b.beta * v[:1] - b.pull(w)),
    weights("stops at zero", "A weight stops when it reaches 0. Its velocity carries it on.",
            lambda b, w, old, v: (w + v) * (w != 0)),
    _stops("stops at the minimum", "at the minimum", lambda b, w, v: ~w.any(0)),
    _stops("stops at rest", "when the velocity is zero", lambda b, w, v: ~v.any(0)),
    _stops("stops at a small gradient", "at a small gradient",
           lambda b, w, v: np.abs(b.gradient(w)).max(0) < 1e-40),
    _stops("stops at a small change", "when the weights hardly change",
           lambda b, w, v: (np.abs(b.pull(w)) + np.abs(v) <= 1e-8 * np.abs(w)).all(0)),
    _stops("stops at a small move", "when a move is tiny", lambda b, w, v: (abs(v) < 1e-30).all(0)),
    _stops("stops at a negative loss", "when the loss is small or negative",
           lambda b, w, v: (b.gradient(w) * w).sum(0) < 0),
    *map(_stops_above, (1e6, 1e12, 1e100, 1e200)),
]
STEP_COUNTS: list[tuple[str, str, Callable[[Array], Array]]] = [
    ("one update short", "There is one update too few.", lambda n: np.maximum(n - 1, 0)),
    ("one update extra", "There is one update too many.", lambda n: n + 1),
    ("at least one update", "steps = 0 makes an update. Return w0.", lambda n: np.maximum(n, 1)),
    ("steps of 0 replaced", "steps = 0 is taken for missing.", lambda n: n + 100 * (n == 0)),
    ("one update skipped", "steps = 1 makes no update.", lambda n: n * (n > 1)),
    ("updates in pairs", "An odd last update is lost.", lambda n: n - n % 2),
    *((f"at most {most} updates", "The updates are capped. Make them all.",
       partial(np.minimum, most)) for most in (100, 1000, 10_000)),
]
RESULTS: list[tuple[str, str, Callable[[Args, list[float]], Answer]]] = [
    *((f"rounded to {places} decimals", "The result is rounded. Return it as it is.",
       lambda args, w, places=places: [round(x, places) for x in w])
      for places in (4, 6, 8, 10, 12, 15)),
    ("result in float32", "The result is cast to float32. Keep float64.",
     lambda args, w: np.array(w, np.float32).tolist()),
    ("all zeros", "The result is the minimum. Return where the run is.",
     lambda args, w: [0.0] * len(w)),
    ("sign lost", "The result is |w|. Keep the signs.", lambda args, w: list(map(abs, w))),
    ("modulus for real part", "The closed form takes |z| of complex roots. Take the real part.",
     lambda args, w: [abs(x) if args["steps"] > 2 and _swings(args, c) else x
                      for c, x in zip(args["curvature"], w, strict=True)]),
    ("order lost", "The weights are reordered. Keep their order.",
     lambda args, w: [x for _, x in sorted(zip(args["curvature"], w, strict=True))]),
    ("two weights only", "Only two weights are handled.", lambda args, w: w[:2]),
    ("ten weights only", "Only the first few weights are handled.", lambda args, w: w[:10]),
    ("squeezed", "A single weight is returned as a scalar. Return a 1-D array.",
     lambda args, w: w[0] if len(w) == 1 else w),
    ("column", "The result is 2-D. Return a 1-D array.", lambda args, w: [[x] for x in w]),
    ("empty input fails", "Empty vectors raise. Return an empty array.",
     lambda args, w: w or ValueError()),
    ("curvature must be positive", "A curvature of 0 or less is refused, but it is valid.",
     lambda args, w: ValueError() if any(c <= 0 for c in args["curvature"]) else w),
    ("integers at steps = 0", "Integer w0 is returned as it came. Convert it to float.",
     lambda args, w: w if args["steps"] or int not in map(type, args["w0"]) else NoFloatArray()),
    ("repeated root", "The closed form divides by zero when its two roots are equal.",
     lambda args, w: ZeroDivisionError() if args["steps"] > 1 and args["beta"] and any(
         has_repeated_root(args["lr"] * c, args["beta"]) for c in args["curvature"]) else w),
]
# fmt: on


@cache
def catalogue() -> Sequence[Mistake]:
    return list(_mistakes())


def _mistakes() -> Iterator[Mistake]:
    for variation in MOMENTUM_VARIATIONS + VARIATIONS + UPDATES:
        yield Mistake(variation.name, variation.sentence, partial(_answers, variation, np.asarray))
    for name, sentence, steps in STEP_COUNTS:
        yield Mistake(name, sentence, partial(_answers, UNCHANGED, steps))
    for name, sentence, respell in RESULTS:
        yield Mistake(name, sentence, partial(_respelled, respell))


@np.errstate(all="ignore")
def _answers(
    variation: Variation, steps: Callable[[Array], Array], cases: Sequence[Args]
) -> list[Answer]:
    groups = groups_of(cases)
    return as_answers(cases, ((g, final_weights(g, variation, steps(g.steps))) for g in groups))


@np.errstate(all="ignore")
def _respelled(
    respell: Callable[[Args, list[float]], Answer], cases: Sequence[Args]
) -> list[Answer]:
    return list(map(respell, cases, _answers(UNCHANGED, np.asarray, cases)))
