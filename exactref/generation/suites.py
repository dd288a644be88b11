"""Building a suite: construct candidates, keep the fair ones, choose a cover, fill up."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np

from exactref.checking import check, claim_is_wrong, is_finding, open_cases
from exactref.errors import InputError
from exactref.exercise import Exercise
from exactref.files.cases import CaseFile, case_file_text
from exactref.files.fields import MOST_DECIMALS
from exactref.files.json_text import json_text
from exactref.files.writing import write_text
from exactref.generation.candidates import (
    Candidate,
    as_solution,
    confirm,
    failures,
    rarest_catches,
)
from exactref.generation.cover import Coverage, best_rows, fewest_rows
from exactref.generation.inputs import known_mistakes, right_solutions
from exactref.generation.source import PORTION, Source
from exactref.limits import MAX_CASES
from exactref.lookup import ExerciseSpec, exercise_for, find_exercise
from exactref.numbers.reading import read_whole
from exactref.numbers.rounding import Precision
from exactref.progress import Progress, quiet
from exactref.records import UNCLAIMED, Answer, Case, CaseResult, Mistake, case_place

Array = Any
Solutions = Mapping[str, Callable[..., Answer]] | Sequence[Mistake]

MOST_BY_DEFAULT = 24
COST_OF_A_CHARACTER = 2500  # Plain numbers are worth a few spare hits, and never a first one.
MOST_CONSTRUCTED = 60  # A larger suite is filled with random cases.


class Suite(NamedTuple):
    file: CaseFile
    results: list[CaseResult]
    mistakes: Sequence[Mistake]  # The exercise's, then the author's.
    caught: Array  # Index by [case, mistake].
    unshown: list[str]  # Behaviours that some candidate has and no case does.
    spared: Mapping[str, int]  # Fair candidates left out because an author's right solution failed.

    @property
    def cases(self) -> Sequence[Case]:
        return self.file.cases

    @property
    def survivors(self) -> list[Mistake]:
        return [self.mistakes[i] for i in np.flatnonzero(~self.caught.any(0)).tolist()]

    def text(self) -> str:
        return case_file_text(self.file)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the golden file, atomically."""
        if Path(path).suffix.lower() in (".csv", ".tsv", ".jsonl"):
            raise InputError(f"{path}: a golden file is JSON. Give it a name that ends in .json.")
        write_text(path, self.text())


def generate(
    exercise: ExerciseSpec,
    n: int | None = None,
    *,
    seed: int = 0,
    precision: Precision | None = None,
    decimals: int | None = None,
    without: Collection[str] = (),
    keep: Iterable[Case | Mapping[str, Any]] | CaseFile | str | os.PathLike[str] = (),
    right: Solutions = (),
    wrong: Solutions = (),
    progress: Progress = quiet,
) -> Suite:
    """Choose `n` fair cases, or without `n` the fewest that catch every known mistake.

    `decimals` serves graders that round. No new case has a tag in `without`. The cases in `keep`,
    a list or a file, come first, unchanged, and count towards `n`; a file's own precision,
    rounding and left-out tags hold unless given. `right` and `wrong` name float functions that
    every new case must pass, and that some case should catch.
    """
    found = find_exercise(exercise)
    if isinstance(keep, str | os.PathLike):
        keep = open_cases(keep, found)[1]
    old = keep if isinstance(keep, CaseFile) else CaseFile(None, list(keep), {})  # type: ignore[arg-type]
    recorded = recipe_of(old)
    precision, without = precision or old.precision, without or recorded.get("without", ())
    decimals = recorded.get("decimals") if decimals is None else decimals
    kept = _kept(exercise_for(old, found), old.cases, precision)
    n = None if n is None else read_whole(n, "n", MAX_CASES)
    room = None if n is None else n - len(kept)
    if n is not None and n < (least := max(len(kept), 1)):
        raise InputError(
            f"n is {n}, but must be at least {least}{', to hold the kept cases' * bool(kept)}."
        )
    places = None if decimals is None else read_whole(decimals, "round", MOST_DECIMALS)
    mistakes, authors = (
        [*known_mistakes(found), *_solutions(found, wrong)],
        _solutions(found, right),
    )
    tags = [without] if isinstance(without, str) else without
    source = Source(
        found, precision, places, tags, _solutions(found, right_solutions(found)) + authors
    )

    rng = Random(f"{found.name} {seed}")
    chosen, caught, unshown = _cover(source.constructed(rng), kept, mistakes, room, rng)
    for each in chosen:
        confirm(found, each.result)
    total = max(len(chosen), not kept) if room is None else room
    source.leave_out([result.case for result in kept])
    drawn = source.drawn(seed, total - len(chosen))
    while portion := list(islice(drawn, PORTION)):
        for each in portion:
            confirm(found, each.result)
            chosen.append(each)
            progress(len(chosen), total)
        caught.append(failures(mistakes, [each.result for each in portion]))

    table = np.vstack(caught)
    results = kept + list(map(_finished, chosen, rarest_catches(mistakes, table)[len(kept) :]))
    recipe = {"n": n, "round": places, "without": sorted(tags) or None, "kept": len(kept) or None}
    generated = {"seed": seed} | {key: value for key, value in recipe.items() if value is not None}
    header = {**old.header, "precision": precision, "generated": generated}
    file = CaseFile(found.name, [_claiming(result) for result in results], header)
    spared = {s.name: source.dropped_for[s.name] for s in authors if s.name in source.dropped_for}
    return Suite(file, results, mistakes, table, unshown, spared)


def recipe_of(file: CaseFile) -> dict[str, Any]:
    """Give the arguments of `generate` that a golden file records."""
    recipe = file.header.get("generated")
    if not isinstance(recipe, dict):
        return {}
    kept = read_whole(recipe.get("kept", 0), "generated.kept", MAX_CASES)
    without = recipe.get("without", [])
    return {
        "n": recipe.get("n"),
        "seed": recipe.get("seed", 0),
        "precision": file.precision,
        "decimals": recipe.get("round"),
        "without": list(map(str, without if isinstance(without, list) else [without])),
        "keep": [case._replace(claimed=UNCLAIMED) for case in file.cases[:kept]],
    }


def fresh_cases(
    exercise: Exercise, n: int, seed: int, precision: Precision = "float64"
) -> list[CaseResult]:
    """Draw fair cases cheaply, with no eye on what they catch."""
    source = Source(exercise, precision, right=_solutions(exercise, right_solutions(exercise)))
    return [_finished(each, []) for each in source.drawn(f"fresh {seed}", n)]


def _cover(
    pool: list[Candidate],
    kept: list[CaseResult],
    mistakes: list[Mistake],
    room: int | None,
    rng: Random,
) -> tuple[list[Candidate], list[Array], list[str]]:
    """Choose from the pool. Also give what the kept and the chosen catch, and what none shows."""
    behaviours = sorted({name for each in pool for name in each.draft.behaviours})
    by_kept, by_pool = np.split(failures(mistakes, kept + [c.result for c in pool]), [len(kept)])
    shows = np.array([[name in c.draft.behaviours for name in behaviours] for c in pool], bool)
    hits = np.hstack([by_pool, shows.reshape(len(pool), len(behaviours))])
    already = np.pad(by_kept.sum(0), (0, len(behaviours)))
    # A kept case that the pool has too still shows its behaviours, and is not chosen again.
    twins = np.array([any(c.draft.args == k.case.args for k in kept) for c in pool], bool)
    already[len(mistakes) :] = hits[twins, len(mistakes) :].sum(0)
    free = np.flatnonzero(~twins)
    lengths = np.array([len(json_text(each.draft.args)) for each in pool])
    costs = COST_OF_A_CHARACTER * np.minimum(lengths[free], 999)
    weights = [mistake.weight for mistake in mistakes] + [1] * len(behaviours)
    table = Coverage(hits[free].astype(float), already, np.array(weights, int), costs)
    if room is None:
        rows = free[fewest_rows(table, max(MOST_BY_DEFAULT - len(kept), 0), rng)]
    else:
        rows = free[best_rows(table, min(room, MOST_CONSTRUCTED), rng)]
    shown = (already + hits[rows].sum(0))[len(mistakes) :]
    unshown = [name for name, times in zip(behaviours, shown, strict=True) if not times]
    return [pool[row] for row in rows], [by_kept, by_pool[rows]], unshown


def _solutions(exercise: Exercise, given: Solutions) -> list[Mistake]:
    if isinstance(given, Mapping):
        return [as_solution(exercise, name, function) for name, function in given.items()]
    return [s if isinstance(s, Mistake) else as_solution(exercise, s.__name__, s) for s in given]


def _kept(
    exercise: Exercise, cases: Iterable[Case | Mapping[str, Any]], precision: Precision
) -> list[CaseResult]:
    results = check(exercise, cases, precision=precision)
    for result in results:
        if is_finding(result):
            fault = "claims a wrong value" if claim_is_wrong(result) else f"is {result.verdict}"
            raise InputError(
                f"{case_place(result.case)} {fault}, so a golden file cannot keep it. "
                "Mend it with the help of `exactref check`, or take it out."
            )
    return results


def _finished(candidate: Candidate, catches: list[str]) -> CaseResult:
    draft, result = candidate
    notes = {"verdict": result.verdict, "purpose": draft.purpose, "tags": sorted(draft.tags)}
    case = Case(
        candidate.id, draft.args, result.expected, result.tolerance, notes | {"catches": catches}
    )
    return result._replace(case=case)


def _claiming(result: CaseResult) -> Case:
    """Fill in what a kept case left out."""
    claimed = result.expected if result.case.claimed is UNCLAIMED else result.case.claimed
    return result.case._replace(claimed=claimed, tolerance=result.tolerance)
