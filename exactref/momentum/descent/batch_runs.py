"""Array runs of many descents at once, for trying mistakes.

Short vectors are padded with zeros. Cases run in groups of like size, so that one long case
does not make the others long.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from exactref.momentum.forms import Array
from exactref.momentum.update_mistakes import Batch, Variation, heavy_ball, shared_by_mistakes, walk
from exactref.records import Args

LONGEST = 50_000  # Steps. Past it a varied update is not run, and counts as right.


class Group(NamedTuple):
    places: list[int]  # In the list of cases.
    batch: Batch
    steps: Array


@shared_by_mistakes
def groups_of(cases: Sequence[Args]) -> list[Group]:
    alike = defaultdict(list)
    for place, case in enumerate(cases):
        alike[len(case["w0"]) // 64, case["steps"] > 1000, case["steps"] > LONGEST].append(place)
    return [_group(places, [cases[place] for place in places]) for places in alike.values()]


def final_weights(group: Group, variation: Variation, steps: Array) -> Array:
    batch = variation.prepare(group.batch)
    if (batch.w0.dtype == float and variation.update is heavy_ball) or steps.max() > LONGEST:
        return _jump(batch, steps)
    final, path, reached = batch.w0.copy(), walk(batch, variation.update), 0
    for end in np.unique(steps).tolist():
        w = next(islice(path, end - reached, None))
        final[:, steps == end], reached = w[:, steps == end], end + 1
    return final


def as_answers(cases: Sequence[Args], finals: Iterator[tuple[Group, Array]]) -> list[list[float]]:
    answers: list[list[float]] = [[]] * len(cases)
    for group, final in finals:
        for place, column in zip(group.places, final.T.tolist(), strict=True):
            answers[place] = column[: len(cases[place]["w0"])]
    return answers


def _group(places: list[int], cases: list[Args]) -> Group:
    curvature, w0 = np.zeros((2, max(1, *(len(case["w0"]) for case in cases)), len(cases)))
    for i, case in enumerate(cases):
        curvature[: len(case["w0"]), i], w0[: len(case["w0"]), i] = case["curvature"], case["w0"]
    lr, beta, steps = (np.array([c[key] for c in cases], float) for key in ("lr", "beta", "steps"))
    whole = (
        np.array([all(type(number) is int for number in case[key]) for case in cases])
        for key in ("w0", "curvature")
    )
    return Group(places, Batch(curvature, None, w0, lr, beta, *whole), steps.astype(int))


def _jump(batch: Batch, steps: Array) -> Array:
    """Apply the right update `steps` times, by repeated squaring of [[a, b], [c, d]]."""
    c = -batch.lr * batch.diagonal
    a, b, d = 1 + c, batch.beta, batch.beta
    w, v = batch.w0, batch.push
    while steps.any():
        odd, steps = steps % 2 == 1, steps // 2
        w, v = np.where(odd, a * w + b * v, w), np.where(odd, c * w + d * v, v)
        a, b, c, d = a * a + b * c, b * (a + d), c * (a + d), d * d + b * c
    return w
