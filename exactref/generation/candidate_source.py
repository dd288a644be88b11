"""Where candidates come from: an exercise's drafts, less those that are unwanted or unfair."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from random import Random

from exactref.errors import InputError
from exactref.exercise import Exercise
from exactref.generation.candidates import Candidate, digest, failures
from exactref.generation.fairness import is_fair, judge_cases
from exactref.generation.tags import TagChoice
from exactref.numbers.rounding import Precision
from exactref.records import FAIR, Case, Draft, Mistake

PORTION = 500  # Drafts judged at once.
FRUITLESS_DRAWS = 1000  # In a row, before giving up.


class CandidateSource:
    def __init__(
        self,
        exercise: Exercise,
        draw: Callable[[Random], Draft | None],
        precision: Precision,
        decimals: int | None,
        tags: TagChoice,
        right_solutions: Sequence[Mistake],
    ) -> None:
        self.exercise, self.precision, self.decimals = exercise, precision, decimals
        self.draw, self.tags, self.right_solutions = draw, tags, right_solutions
        self.dropped_for: dict[str, int] = {}  # Fair cases that each right solution failed.
        self.first_refusal: str | None = None  # Why a case could not be run, or proved.
        self._seen: set[str] = set()

    def leave_out(self, cases: Sequence[Case]) -> None:
        self._seen.update(digest(case.args) for case in cases)

    def drawn(self, seed: object, wanted: int) -> Iterator[Candidate]:
        """Give each draw a seed of its own, so that asking for more moves no earlier one."""
        drafts = (self.draw(Random(f"{seed} draw {number}")) for number in count())
        fruitless = 0
        while wanted > 0:
            size = min(wanted + fruitless, PORTION)
            fair = self.fair(list(filter(None, islice(drafts, size))))[:wanted]
            fruitless = 0 if fair else fruitless + size
            if fruitless >= FRUITLESS_DRAWS:
                failing = "".join(f" {name} fails fair cases." for name in self.dropped_for)
                raise InputError(
                    f"{fruitless:,} draws in a row gave no new fair case, with {wanted:,} to go."
                    f"{failing} Ask for fewer cases, or allow more inputs."
                )
            wanted -= len(fair)
            yield from fair

    def fair(self, drafts: list[Draft]) -> list[Candidate]:
        """Keep those that are new, wanted, fair and passed by every right solution."""
        new = {digest(d.args): d for d in drafts if self.tags.allows(d.tags)}
        drafts = [draft for key, draft in new.items() if key not in self._seen]
        self._seen.update(new)
        cases = [Case("candidate", draft.args, draft.claimed, draft.tolerance) for draft in drafts]
        results = judge_cases(self.exercise, cases, self.precision, self.decimals)
        fair = [Candidate(d, r) for d, r in zip(drafts, results, strict=True) if is_fair(r)]
        reasons = (r.reason for r in results if r and r.reason and r.verdict not in FAIR)
        self.first_refusal = self.first_refusal or next(reasons, None)
        failed = failures(self.right_solutions, [each.result for each in fair])
        for solution, times in zip(self.right_solutions, failed.sum(0).tolist(), strict=True):
            if times:
                self.dropped_for[solution.name] = self.dropped_for.get(solution.name, 0) + times
        return [each for each, fails in zip(fair, failed.any(1), strict=True) if not fails]
