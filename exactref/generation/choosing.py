"""Choosing, from a pool of fair candidates, those that catch and show the most."""

from collections.abc import Set
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactref.exercise import Exercise
from exactref.files.json_text import json_text
from exactref.generation.candidates import Candidate
from exactref.generation.cover import Coverage, best_rows, fewest_rows
from exactref.generation.solutions import failures
from exactref.records import CaseResult, Mistake

MOST_BY_DEFAULT = 24
MOST_CONSTRUCTED = 60  # A larger suite is filled with random cases.
COST_OF_A_CHARACTER = 2500  # Shorter arguments outweigh catching a mistake twice, but not once.
WEIGHT_OF_AN_ASKED_TAG = 100  # Above any mistake's, so that the author gets such a case.


class Choice(NamedTuple):
    chosen: list[Candidate]
    caught: NDArray[np.bool_]  # Index by [case, mistake]; the kept cases come first.
    catchable: NDArray[np.bool_]  # For each mistake, whether anything in the pool catches it.
    unshown: list[str]  # Behaviours that some candidate has and no case does.


def choose(
    exercise: Exercise,
    pool: list[Candidate],
    kept: list[CaseResult],
    mistakes: list[Mistake],
    asked_tags: Set[str],
    room: int | None,
    rng: Random,
) -> Choice:
    """Choose up to `room` candidates to follow the kept cases, or else as few as will do."""
    behaviours = sorted({name for each in pool for name in each.draft.behaviours})
    tags = sorted(asked_tags)
    results = kept + [each.result for each in pool]
    by_kept, by_pool = np.split(failures(exercise, mistakes, results), [len(kept)])
    shows = _membership([each.draft.behaviours for each in pool], behaviours)
    # A kept case that the pool has too still shows its behaviours, and is not chosen again.
    twins = np.array([any(c.draft.args == k.case.args for k in kept) for c in pool], bool)
    free = np.flatnonzero(~twins)
    hits = np.hstack([by_pool, shows, _membership([each.draft.tags for each in pool], tags)])
    kept_tags = _membership([result.case.tags for result in kept], tags)
    weights = [mistake.weight for mistake in mistakes]
    weights += [1] * len(behaviours) + [WEIGHT_OF_AN_ASKED_TAG] * len(tags)
    lengths = np.array([len(json_text(each.draft.args)) for each in pool])
    table = Coverage(
        hits=hits[free].astype(float),
        weights=np.array(weights, int),
        costs=COST_OF_A_CHARACTER * np.minimum(lengths[free], 999),
        is_ordinary=np.array([each.draft.ordinary for each in pool], bool)[free],
        already=np.hstack([by_kept.sum(0), shows[twins].sum(0), kept_tags.sum(0)]),
        kept=len(kept),
    )
    if room is None:
        rows = free[fewest_rows(table, max(MOST_BY_DEFAULT - len(kept), 0), rng)]
    else:
        rows = free[best_rows(table, min(room, MOST_CONSTRUCTED), rng)]
    shown = shows[twins].any(0) | shows[rows].any(0)
    unshown = [name for name, is_shown in zip(behaviours, shown, strict=True) if not is_shown]
    caught = np.vstack([by_kept, by_pool[rows]])
    return Choice([pool[row] for row in rows], caught, by_pool.sum(0) > 0, unshown)


def _membership(sets: list[frozenset[str]], names: list[str]) -> NDArray[np.bool_]:
    table = np.array([[name in each for name in names] for each in sets], bool)
    return table.reshape(len(sets), len(names))
