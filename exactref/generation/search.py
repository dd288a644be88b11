"""Searching for the few inputs of a user's own exercise that tell it from its mutants."""

import ast
import re
from collections import Counter
from random import Random
from statistics import mean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactref.answers import agrees
from exactref.errors import InputError
from exactref.generation.cover import Coverage, best_rows
from exactref.generation.domain.places import Values
from exactref.generation.mutants import Mutant
from exactref.generation.mutants.edit import Fault
from exactref.generation.mutants.running import Crashed
from exactref.generation.pool import Found, Pool
from exactref.generation.screening import distance
from exactref.generation.tags import TagChoice
from exactref.generation.traits import Trait
from exactref.records import Answer, Draft, Mistake
from exactref.reference.guard import explained

_WORK = 3_000_000  # In lines run, with a call counted as so many more:
_CALL = 60
_POOL_SIZES = (40, 500)
_FIRST_LOOK = 10  # Inputs after which a mutant that most of them catch is not run again.
_WITNESSES = 24  # But so many such mutants are, to show how much of the work an input exercises.
_TELLING = 0.75  # Of the most witnesses that any input with a trait catches.
COST_OF_A_CHARACTER = 300  # Low, since a longer input shows more mistakes that nobody listed.
_COVERS, _COVER_SIZE = 6, 11
_ON_A_TIE = {Fault.STRICTNESS, Fault.TIE_BREAK, Fault.ROUNDING_DIRECTION}
_TESTS_A_SIZE = re.compile(r"^(not )?\w+$|\bnot \w+ (or|and)|\b(len|size|shape|n|count)\b")
_CAREFUL = {Fault.MISSING_TERM, Fault.ONE_PASS_VARIANCE}  # What a far offset may be needed for.


class Shortlist(NamedTuple):
    drafts: list[Draft]
    mutants: list[Mistake]  # Without those that only crash, and guesses that change nothing.
    differing: set[str]  # The names of those that some fair input tells from the reference.


class Search:
    def __init__(
        self,
        pool: Pool,
        mutants: list[Mutant],
        authors: list[Mistake],
        tags: TagChoice,
        rng: Random,
    ) -> None:
        self.pool, self.mutants, self.authors, self.tags, self.rng = (
            pool,
            mutants,
            authors,
            tags,
            rng,
        )
        self.mistakes = [mutant.mistake for mutant in mutants] + authors
        self.found: list[Found] = []
        self.caught = np.zeros((0, len(self.mistakes)), bool)  # Index by [input, mistake].
        self.running = list(range(len(self.mistakes)))
        self.witnesses: list[int] = []
        self.answering: set[int] = set()

    def shortlist(self) -> Shortlist:
        pool, rng = self.pool, self.rng
        first = pool.ordinary(_FIRST_LOOK, rng)
        first += pool.varied(_FIRST_LOOK - len(first), pool.domain.examples, rng)
        self._add(first)
        if not self.found:
            raise self._nothing_found()
        self._set_easy_ones_aside()
        cost = _CALL + mean(each.screened.lines for each in self.found)
        size = int(np.clip(_WORK / cost / (len(self.running) + 20), *_POOL_SIZES))
        self._add(pool.ordinary(size // 8, rng))
        starts = [each.args for each in self.found] + list(pool.domain.examples)
        self._add(pool.varied(size // 2, starts, rng))
        self._add(pool.beside_jumps(size // 20, starts, rng), most=size // 6)
        self._hunt_ties(3 * size, starts)
        for _ in range(2):  # A good input is made better by being special in one more way.
            best = [self.found[row].args for row in self._covers(2)]
            self._add(pool.varied(size // 6, best, rng))
        self._go_further(starts)
        return self._shortlist(_COVERS if size > 2 * _POOL_SIZES[0] else 2)

    def _hunt_ties(self, tries: int, starts: list[Values]) -> None:
        """Look further for the mutants that differ from the reference only on a tie."""
        edits = enumerate(mutant.edit for mutant in self.mutants)
        tying = [i for i, edit in edits if edit.fault in _ON_A_TIE or edit.forces_branch]
        missed = [i for i in tying if i in self.answering and self.caught[:, i].sum() < 3]

        def is_telling(args: Values, answer: Answer) -> bool:
            inputs = [self.pool.domain.as_given(args)]
            return any(distance(answer, *self.mistakes[i].answers(inputs)) > 1e-6 for i in missed)

        for found in self.pool.tying(tries * bool(missed), starts, is_telling, self.rng):
            self._add([found])
            missed[:] = [i for i in missed if self.caught[:, i].sum() < 3]
            if not missed:
                break

    def _go_further(self, starts: list[Values]) -> None:
        """Add inputs that a task may not mean, where the reference takes care of them."""
        pool, rng, domain = self.pool, self.rng, self.pool.domain
        guards = [i for i, m in enumerate(self.mutants) if m.edit.forces_branch]
        careful = [i for i, m in enumerate(self.mutants) if m.edit.fault in _CAREFUL]
        self._add_if_needed(pool.far(8, starts, rng), careful)
        if domain.is_from_ranges:
            return
        if domain.hints.speaks_of_empty:
            self._add(pool.empty(starts, rng))
        of_size = [
            i for i in guards if _TESTS_A_SIZE.search(ast.unparse(self.mutants[i].edit.node))
        ]
        self._add_if_needed(pool.empty(starts, rng), of_size)
        self._add_if_needed(pool.doubtful, guards)
        if not domain.valid and not self.caught[:, guards].any(0).all():
            self._add_if_needed(pool.breaking_a_rule(starts, rng), guards, each=1)

    def _add_if_needed(self, found: list[Found], columns: list[int], each: int = 3) -> None:
        """Keep the first few inputs that catch one of these mutants, which nothing else does."""
        found = self._wanted(found)
        missed = [column for column in columns if not self.caught[:, column].any()]
        table = self._failures(found, missed)
        rows = {
            row for column in missed for row in np.flatnonzero(table[:, column])[:each].tolist()
        }
        self._add([found[row] for row in sorted(rows)])

    def _wanted(self, found: list[Found]) -> list[Found]:
        return [each for each in self.pool.without_stray_ints(found) if self.tags.allows(each.tags)]

    def _add(self, found: list[Found], most: int | None = None) -> None:
        found = self._wanted(found)
        found = self.rng.sample(found, most) if most and len(found) > most else found
        self.found += found
        self.caught = np.vstack([self.caught, self._failures(found, self.running)])

    def _failures(self, found: list[Found], columns: list[int]) -> NDArray[np.bool_]:
        table = np.zeros((len(found), len(self.mistakes)), bool)
        inputs = [self.pool.domain.as_given(each.args) for each in found]
        for column in columns if found else ():
            answers = self.mistakes[column].answers(inputs)
            if not all(isinstance(answer, Crashed) for answer in answers):
                self.answering.add(column)
            table[:, column] = [
                not agrees(each.screened.answer, answer, each.screened.tolerance)
                for each, answer in zip(found, answers, strict=True)
            ]
        return table

    def _set_easy_ones_aside(self) -> None:
        shares = self.caught.mean(0)[: len(self.mutants)]
        easy = np.flatnonzero(shares >= 0.7).tolist()
        answering = [column for column in easy if column in self.answering]
        self.witnesses = self.rng.sample(answering, min(len(answering), _WITNESSES))
        self.running = sorted({*self.running} - {*easy} | {*self.witnesses})

    def _shown(self) -> list[set[Trait]]:
        """Credit a trait only where it can matter: with no steps to take, no rate does."""
        scores = self.caught[:, self.witnesses].sum(1).tolist()
        best: dict[Trait, int] = {}
        for each, score in zip(self.found, scores, strict=True):
            best |= {trait: score for trait in each.traits if score >= best.get(trait, 0)}
        return [
            {trait for trait in each.traits if score >= _TELLING * best[trait]}
            for each, score in zip(self.found, scores, strict=True)
        ]

    def _covers(self, count: int) -> list[int]:
        """Find several sets of inputs that catch and show the most, with no input in two."""
        shown = self._shown()
        traits = sorted(set().union(*shown))
        shows = np.array([[trait in each for trait in traits] for each in shown], bool)
        hits = np.hstack([self.caught[:, self.running], shows.reshape(len(shown), -1)]).astype(
            float
        )
        weights = np.array([self.mistakes[i].weight for i in self.running] + [1] * len(traits))
        costs = np.array([COST_OF_A_CHARACTER * len(repr(each.args)) for each in self.found])
        ordinary = np.array([each.is_ordinary for each in self.found])
        free, chosen = np.arange(len(self.found)), []
        for _ in range(count):
            if len(free):
                opening = min(2, int(ordinary[free].sum()))
                none = np.zeros(len(weights))
                table = Coverage(hits[free], none, weights, costs[free], ordinary[free], opening)
                rows = best_rows(table, _COVER_SIZE, self.rng, restarts=3)
                chosen += free[rows].tolist()
                free = np.delete(free, rows)
        return chosen

    def _shortlist(self, covers: int) -> Shortlist:
        rows = set(self._covers(covers))
        for column in np.flatnonzero(self.caught.any(0) & ~self.caught[sorted(rows)].any(0)):
            rows.update(np.flatnonzero(self.caught[:, column])[:2].tolist())
        for tag in sorted(self.tags.added):
            rows.update([row for row, each in enumerate(self.found) if tag in each.tags][:3])
        shown = self._shown()
        counts = Counter(trait for each in self.found for trait in each.traits)
        fit = self.pool.without_stray_ints([self.found[row] for row in sorted(rows)])
        drafts = [
            as_draft(self.found[row], self.pool, shown[row], counts)
            for row in sorted(rows)
            if self.found[row] in fit
        ]
        differs = (self.caught.sum(0) > 0).tolist()
        mutants = [
            mutant.mistake
            for column, mutant in enumerate(self.mutants)
            if column in self.answering and (differs[column] or not mutant.edit.guess)
        ]
        names = {m.name for m, is_caught in zip(self.mistakes, differs, strict=True) if is_caught}
        return Shortlist(drafts, mutants, names)

    def _nothing_found(self) -> InputError:
        errors, domain = self.pool.screen.errors, self.pool.domain
        where = "from the ranges" if domain.is_from_ranges else "like the examples"
        cause = f" {explained(errors[0])}" if errors else ""
        return InputError(f"no input {where} is valid and fair.{cause}")


def as_draft(found: Found, pool: Pool, shown: set[Trait], counts: Counter[Trait]) -> Draft:
    """Give a case its rarest traits as its purpose."""
    special = sorted((t for t in found.traits if t.name), key=lambda t: (counts[t], t))
    purpose = f"Here {'; '.join(trait.text for trait in special[:2])}."
    is_plain = found.is_ordinary or not special
    return Draft(
        pool.domain.as_given(found.args),
        "An ordinary input." if is_plain else purpose,
        found.tags,
        frozenset(trait.text for trait in shown),
        "ordinary" if is_plain else special[0].name,
        found.is_ordinary,
        found.screened.tolerance,
    )
