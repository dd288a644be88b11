"""Candidates for a suite: an exercise's drafts, less those that are unwanted or unfair."""

import hashlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from itertools import count, islice
from random import Random
from typing import NamedTuple

from exactref.errors import InputError
from exactref.exercise import Exercise
from exactref.files.json_text import json_text
from exactref.generation.fairness import is_fair, judge_cases
from exactref.generation.solutions import Solutions, as_records, failures
from exactref.generation.tags import TagChoice
from exactref.numbers.rounding import Precision
from exactref.records import FAIR, Args, Case, CaseResult, Draft, Mistake

PORTION = 500  # Drafts judged at once.
FRUITLESS_DRAWS = 1000  # In a row, before giving up.


class Candidate(NamedTuple):
    draft: Draft
    result: CaseResult


def digest(args: Args) -> str:
    """Name a case by its arguments alone, so that no other case can move its id."""
    return hashlib.sha256(json_text(args).encode()).hexdigest()[:8]


class Shortlist(NamedTuple):
    """Fair candidates from which a small suite is chosen, and what it should catch."""

    candidates: list[Candidate]
    mistakes: list[Mistake]
    catchable: Set[str] = frozenset()  # Names of mistakes that inputs beyond these can catch.
    assumed: Sequence[str] = ()  # What the examples share, and so the candidates.


class Demands(NamedTuple):
    """What an author asks of every new case."""

    precision: Precision
    decimals: int | None
    tags: TagChoice
    right: Solutions = ()


class Source(ABC):
    def __init__(self, exercise: Exercise, demands: Demands) -> None:
        self.exercise, self.demands = exercise, demands
        self.spared: Counter[str] = Counter()  # Fair cases that each of `demands.right` failed.
        self.first_refusal: str | None = None  # Why a case could not be run, or proved.
        self.seen: set[str] = set()  # The digests of inputs that may not come again.
        self._authors = as_records(exercise, demands.right)
        self._ours = as_records(exercise, exercise.hooks.right_solutions if exercise.hooks else ())

    @abstractmethod
    def draw(self, rng: Random) -> Draft | None:
        """Try for one valid case, cheaply. It may turn out fragile."""

    @abstractmethod
    def shortlist(self, wrong: list[Mistake], size: int, rng: Random) -> Shortlist:
        """Find pointed candidates, enough for a suite of `size`."""

    def drawn(self, seed: object, wanted: int) -> Iterator[Candidate]:
        """Give each draw a seed of its own, so that asking for more moves no earlier one."""
        drafts = (self.draw(Random(f"{seed} draw {number}")) for number in count())
        fruitless = 0
        while wanted > 0:
            size = min(wanted + fruitless, PORTION)
            fair = self.fair(list(filter(None, islice(drafts, size))))[:wanted]
            fruitless = 0 if fair else fruitless + size
            if fruitless >= FRUITLESS_DRAWS:
                failing = "".join(f" {name} fails fair cases." for name in self.spared)
                raise InputError(
                    f"{fruitless:,} draws in a row gave no new fair case, with {wanted:,} to go."
                    f"{failing} Ask for fewer cases, or allow more inputs."
                )
            wanted -= len(fair)
            yield from fair

    def fair(self, drafts: list[Draft]) -> list[Candidate]:
        """Keep those that are new, wanted, fair and passed by every right solution."""
        precision, decimals, tags, _ = self.demands
        new = {digest(draft.args): draft for draft in drafts if tags.allows(draft.tags)}
        drafts = [draft for key, draft in new.items() if key not in self.seen]
        self.seen.update(new)
        cases = [Case("candidate", draft.args, draft.claimed, draft.tolerance) for draft in drafts]
        results = judge_cases(self.exercise, cases, precision, decimals)
        fair = [Candidate(d, r) for d, r in zip(drafts, results, strict=True) if is_fair(r)]
        reasons = (r.reason for r in results if r and r.reason and r.verdict not in FAIR)
        self.first_refusal = self.first_refusal or next(reasons, None)
        failed = failures(self.exercise, self._authors + self._ours, [each.result for each in fair])
        names = (solution.name for solution in self._authors)
        self.spared += Counter(dict(zip(names, failed.sum(0).tolist(), strict=False)))
        return [each for each, fails in zip(fair, failed, strict=True) if not fails.any()]
