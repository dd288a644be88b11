"""Building a suite: construct candidates, keep the fair ones, choose a cover, fill up."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactref import verdicts
from exactref.answers import rounded
from exactref.checking import check, open_cases
from exactref.errors import ExactrefError, InputError
from exactref.exercise import Exercise
from exactref.files.cases import CaseFile, case_file_text, save_cases
from exactref.files.checksums import with_checksum
from exactref.files.fields import MOST_DECIMALS
from exactref.files.json_text import json_text
from exactref.generation.candidates import PORTION, Candidate, Demands, digest
from exactref.generation.choosing import MOST_BY_DEFAULT, MOST_CONSTRUCTED, choose
from exactref.generation.domain.examples import Like, Valid
from exactref.generation.fairness import refuse_unfit
from exactref.generation.recorded import options_record, recorded_options, secret_seed, valid_record
from exactref.generation.solutions import Solutions, as_records, failures
from exactref.generation.sources import source_of
from exactref.generation.tags import EVERY_KIND, TagChoice
from exactref.limits import MAX_CASES
from exactref.lookup import ExerciseSpec, exercise_for, find_exercise
from exactref.numbers.reading import read_whole
from exactref.numbers.rounding import Precision
from exactref.progress import Progress, quiet
from exactref.records import UNCLAIMED, Case, CaseResult, Mistake

CATCHES_LISTED = 8


class GeneratedSuite(NamedTuple):
    exercise: Exercise
    file: CaseFile
    results: list[CaseResult]
    mistakes: Sequence[Mistake]  # The exercise's, then the author's.
    caught: NDArray[np.bool_]  # Index by [case, mistake].
    catchable: NDArray[np.bool_]  # For each mistake, whether any candidate catches it.
    unshown: list[str]  # Behaviours that some candidate has and no case does.
    spared: Mapping[str, int]  # Fair candidates left out because an author's right solution failed.
    assumed: Sequence[str]  # What the examples share, and so the new cases.

    @property
    def cases(self) -> Sequence[Case]:
        return self.file.cases

    @property
    def survivors(self) -> list[Mistake]:
        return [self.mistakes[i] for i in np.flatnonzero(~self.caught.any(0)).tolist()]

    def text(self) -> str:
        return with_checksum(case_file_text(self.file), "json")

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the case file. Only `force` replaces a file that someone wrote or edited."""
        save_cases(self.file, path, force=force)


def generate(
    exercise: ExerciseSpec,
    n: int | None = None,
    *,
    like: Like = (),
    valid: Valid | None = None,
    seed: int | None = None,
    precision: Precision | None = None,
    decimals: int | None = None,
    with_tags: Collection[str] = (),
    without: Collection[str] = (),
    keep: Iterable[Case | Mapping[str, Any]] | CaseFile | str | os.PathLike[str] = (),
    right: Solutions = (),
    wrong: Solutions = (),
    progress: Progress = quiet,
) -> GeneratedSuite:
    """Choose `n` fair cases, or without `n` the fewest that catch every known mistake.

    For your own exercise, `like` is a file or a list of example cases, and `valid` a function that
    gets a case's arguments by keyword and tells whether the task allows them.

    Without `seed`, one is drawn and recorded. `decimals` serves graders that round. `with_tags`
    adds kinds of extreme case, or "all", and no new case has a tag in `without`. The cases in
    `keep`, a list or a file, come first, unchanged, and count towards `n`; a file's own precision,
    rounding and tags hold unless given. `right` and `wrong` name float functions that every new
    case must pass, and that some case should catch.
    """
    found = find_exercise(exercise)
    if isinstance(keep, str | os.PathLike):
        keep = open_cases(keep, found)[1]
    old = keep if isinstance(keep, CaseFile) else CaseFile(None, list(keep), {})  # type: ignore[arg-type]
    found, recorded = exercise_for(old, found), recorded_options(old)
    seed = secret_seed() if seed is None else seed
    precision = precision or old.precision
    decimals = recorded.get("decimals") if decimals is None else decimals
    decimals = None if decimals is None else read_whole(decimals, "round", MOST_DECIMALS)
    earlier = TagChoice.of(recorded.get("with_tags", ()), recorded.get("without", ()))
    tags = TagChoice.of(with_tags, without).over(earlier)
    kept = check(found, old.cases, precision=precision)
    refuse_unfit(kept, "Such a case cannot be kept")
    n = None if n is None else _read_size(n, len(kept))
    room = None if n is None else n - len(kept)

    rng = Random(f"{found.name} {seed}")
    source = source_of(found, like, valid, Demands(precision, decimals, tags, right))
    found = source.exercise
    size = MOST_BY_DEFAULT if n is None else min(n, MOST_CONSTRUCTED)
    shortlist = source.shortlist(as_records(found, wrong), max(size, 2), rng)
    mistakes = shortlist.mistakes
    choice = choose(found, shortlist.candidates, kept, mistakes, tags.added, room, rng)

    chosen, caught = [_confirmed(found, each) for each in choice.chosen], [choice.caught]
    total = max(len(chosen), not kept) if room is None else room
    source.seen.update(digest(result.case.args) for result in kept)
    drawn = source.drawn(seed, total - len(chosen))
    while portion := list(islice(drawn, PORTION)):
        for each in portion:
            chosen.append(_confirmed(found, each))
            progress(len(chosen), total)
        caught.append(failures(found, mistakes, [each.result for each in portion]))

    table = np.vstack(caught)
    results = kept + list(map(_finished, chosen, _rarest_catches(mistakes, table)[len(kept) :]))
    header = {**old.header, "precision": precision}
    if not found.hooks:
        header["arrays"] = list(found.array_parameters)
    held_to = valid and valid_record(found, valid)
    header["generated"] = options_record(seed, n, decimals, tags, len(kept), held_to)
    file = CaseFile(found.name, [_claiming(result) for result in results], header, old.path)
    beyond = np.array([mistake.name in shortlist.catchable for mistake in mistakes], bool)
    catchable = choice.catchable | table.any(0) | beyond
    remarks = choice.unshown, dict(source.spared), shortlist.assumed
    return GeneratedSuite(found, file, results, mistakes, table, catchable, *remarks)


def fresh_cases(
    exercise: Exercise,
    n: int,
    seed: int,
    precision: Precision = "float64",
    like: Like = (),
    valid: Valid | None = None,
) -> list[CaseResult]:
    """Draw fair cases cheaply, with no eye on what they catch.

    For a user's own exercise, they keep to its ranges, and to `valid` or else what `like` shares.
    """
    like = () if exercise.hooks else like
    demands = Demands(precision, None, TagChoice() if like else EVERY_KIND)
    source = source_of(exercise, like, valid, demands, closely=True)
    return [_finished(each, []) for each in source.drawn(f"fresh {seed}", n)]


def _read_size(n: int, kept: int) -> int:
    n = read_whole(n, "n", MAX_CASES)
    if n < (least := max(kept, 1)):
        raise InputError(
            f"n is {n}, but must be at least {least}{', to hold the kept cases' * bool(kept)}."
        )
    return n


def _confirmed(exercise: Exercise, candidate: Candidate) -> Candidate:
    """Check a built-in's answer against a whole exact run, which shares nothing with its filter."""
    result = candidate.result
    if exercise.hooks:
        exact = rounded(verdicts.exact_answer(exercise, result.case.args), result.tolerance)
        if exact != result.expected:
            raise ExactrefError(
                f"internal fault: {json_text(result.case.args)} gave {result.expected} and {exact}."
                " Nothing was written. Please report this."
            )
    return candidate


def _rarest_catches(mistakes: Sequence[Mistake], caught: NDArray[np.bool_]) -> list[list[str]]:
    """For each case, name the kinds of mistake that it catches and the fewest others do."""
    kinds = [mistake.kind for mistake in mistakes]
    order = np.argsort(caught.sum(0), kind="stable")
    return [
        list(dict.fromkeys(kinds[column] for column in order[row[order]].tolist()))[:CATCHES_LISTED]
        for row in caught
    ]


def _finished(candidate: Candidate, catches: list[str]) -> CaseResult:
    draft, result = candidate
    notes = {"verdict": result.verdict, "purpose": draft.purpose, "tags": sorted(draft.tags)}
    name = f"{draft.name}-{digest(draft.args)}"
    case = Case(name, draft.args, result.expected, result.tolerance, notes | {"catches": catches})
    return result._replace(case=case)


def _claiming(result: CaseResult) -> Case:
    """Fill in what a kept case left out."""
    claimed = result.expected if result.case.claimed is UNCLAIMED else result.case.claimed
    return result.case._replace(claimed=claimed, tolerance=result.tolerance)
