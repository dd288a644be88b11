"""Searching for the few inputs of a user's own exercise that tell it from its mutants.

The search runs on plain floats. Only inputs that would be chosen are then run exactly and proved.
"""

import ast
import re
from collections import Counter
from collections.abc import Callable
from random import Random
from statistics import mean

import numpy as np

from exactref.errors import InputError
from exactref.generation.candidates import Candidate, Source
from exactref.generation.domain.places import Values
from exactref.generation.mutants import Mutant
from exactref.generation.mutants.edit import Edit, Fault
from exactref.generation.search.pool import Found, Pool
from exactref.generation.search.scoreboard import Scoreboard
from exactref.generation.search.screening import distance
from exactref.records import Answer, Mistake
from exactref.reference.guard import explained

_WORK = 60_000_000  # The budget of the search, in lines of the reference and its mutants run.
_CALL = 600  # Lines that the overhead of one call counts for.
_POOL_SIZES = (40, 700)
_FIRST_LOOK = 10  # Inputs that all mutants are run on.
_ROUNDS_OF_PROOFS = 8
_ON_A_TIE = {Fault.STRICTNESS, Fault.TIE_BREAK, Fault.ROUNDING_DIRECTION}
_CARELESS = {Fault.MISSING_TERM, Fault.ONE_PASS_VARIANCE}  # These may only lose digits.
_TESTS_A_SIZE = re.compile(r"^(not )?\w+$|\bnot \w+ (or|and)|\b(len|size|shape|n|count)\b")


class Search:
    def __init__(
        self, pool: Pool, mutants: list[Mutant], authors: list[Mistake], source: Source, rng: Random
    ) -> None:
        self._pool, self._mutants, self._source, self._rng = pool, mutants, source, rng
        self._tags = source.demands.tags
        self.board = Scoreboard([mutant.mistake for mutant in mutants] + authors)
        self._unfit: set[int] = set()  # Rows of the board that turned out unfair.

    def candidates(self, size: int) -> list[Candidate]:
        """Give the best `size` inputs that can be proved fair, and some of each tag asked for."""
        self._fill_board()
        board = self.board
        shown = board.shown()
        counts = Counter(trait for each in board.found for trait in each.traits)
        unfit = self._unfit
        unfit.update(row for row, each in enumerate(board.found) if not self._pool.is_fit(each))
        proved: dict[int, Candidate] = {}
        tagged = [
            row
            for tag in sorted(self._tags.added)
            for row in [row for row, each in enumerate(board.found) if tag in each.tags][:3]
        ]
        for _ in range(_ROUNDS_OF_PROOFS):
            rows = tagged + board.best(size, self._rng, unfit, tries=8)
            new = [row for row in dict.fromkeys(rows) if row not in proved.keys() | unfit]
            drafts = [self._pool.draft(board.found[row], shown[row], counts) for row in new]
            row_of = {id(draft): row for draft, row in zip(drafts, new, strict=True)}
            proved |= {row_of[id(each.draft)]: each for each in self._source.fair(drafts)}
            # Evidence stands in for proof only where the function allows nothing better.
            if sum(each.result.verdict == "safe" for each in proved.values()) >= 2:
                proved = {row: c for row, c in proved.items() if c.result.verdict == "safe"}
            if not (failed := {*new} - proved.keys()):
                break
            unfit |= failed
        # Only if the last choice failed in part do those of earlier rounds stand in.
        return [proved[row] for row in sorted(proved) if failed or row in rows]

    def real_mutants(self) -> list[Mistake]:
        """Leave out those that only crash, and guesses that change nothing."""
        differing = self.differing()
        return [
            mistake
            for column, (mistake, edit) in enumerate(self._mutants)
            if column in self.board.answering and (mistake.name in differing or not edit.guess)
        ]

    def differing(self) -> set[str]:
        """Name the mistakes that some input, not known to be unfair, tells from the reference."""
        caught = np.delete(self.board.caught, sorted(self._unfit), axis=0).sum(0)
        return {mistake.name for mistake, n in zip(self.board.mistakes, caught, strict=True) if n}

    def _fill_board(self) -> None:
        pool, rng, board = self._pool, self._rng, self.board
        if not (first := self._wanted(pool.first(_FIRST_LOOK, rng))):
            raise self._nothing_found()
        cost = _CALL + mean(each.screened.lines for each in first)
        # A slow reference gets fewer mutants: the guesses go first.
        guesses = self._columns(lambda edit: edit.guess)
        others = self._columns(lambda edit: not edit.guess)
        order = rng.sample(others, len(others)) + rng.sample(guesses, len(guesses))
        board.running = sorted({*board.running} - {*order[max(int(_WORK / 12 / cost), 30) :]})
        board.add(first)
        board.set_easy_mutants_aside(rng)
        size = int(np.clip(_WORK / cost / (len(board.running) + 20), *_POOL_SIZES))
        self._add(pool.ordinary(size // 8, rng))
        starts = [each.args for each in board.found] + list(pool.domain.examples)
        self._add(pool.varied(size // 2, starts, rng))
        near = self._wanted(pool.beside_jumps(size // 20, starts, rng))
        board.add(rng.sample(near, min(len(near), size // 6)))
        self._add(pool.in_ints(size // 16, starts, rng))
        self._hunt_ties(3 * size, starts)
        for _ in range(2):  # A good input is made better by being special in one more way.
            best = board.best(12, rng)
            best += board.best(12, rng, best)
            self._add(pool.varied(size // 6, [board.found[row].args for row in best], rng))
        self._go_further(starts)

    def _hunt_ties(self, tries: int, starts: list[Values]) -> None:
        """Look further for the mutants that differ from the reference only on a tie."""
        board = self.board
        tying = self._columns(lambda edit: edit.fault in _ON_A_TIE or edit.forces_branch)
        missed = board.rarely_caught([column for column in tying if column in board.answering], 3)

        def is_telling(given: Values, answer: Answer) -> bool:
            return any(distance(answer, *board.mistakes[i].answers([given])) > 1e-6 for i in missed)

        for found in self._pool.tying(tries * bool(missed), starts, is_telling, self._rng):
            self._add([found])
            missed[:] = board.rarely_caught(missed, 3)
            if not missed:
                break

    def _go_further(self, starts: list[Values]) -> None:
        """Add inputs that a task may not mean, where the reference takes care of them."""
        pool, rng, domain = self._pool, self._rng, self._pool.domain
        careless = self._columns(lambda edit: edit.fault in _CARELESS)
        self._add_if_needed(pool.far(8, starts, rng), careless)
        if domain.is_from_ranges:
            return
        if domain.hints.speaks_of_empty:
            self._add(pool.empty(starts, rng))
        guards = self._columns(lambda edit: edit.forces_branch)
        of_size = self._columns(lambda edit: _TESTS_A_SIZE.search(ast.unparse(edit.node)))
        self._add_if_needed(pool.empty(starts, rng), sorted({*guards} & {*of_size}))
        self._add_if_needed(pool.doubtful, guards)
        if "extreme-scale" not in self._tags.removed:
            self._add_if_needed(pool.faint, sorted({*guards, *careless}))
        if not domain.valid and self.board.rarely_caught(guards):
            self._add_if_needed(pool.breaking_a_rule(starts, rng), guards, each=1)

    def _add_if_needed(self, found: list[Found], columns: list[int], each: int = 3) -> None:
        """Keep the first few inputs that catch one of these mutants, which nothing else does."""
        found, missed = self._wanted(found), self.board.rarely_caught(columns)
        table = self.board.failures(found, missed)
        rows = {int(row) for column in missed for row in np.flatnonzero(table[:, column])[:each]}
        self.board.add([found[row] for row in sorted(rows)])

    def _columns(self, test: Callable[[Edit], object]) -> list[int]:
        return [column for column, mutant in enumerate(self._mutants) if test(mutant.edit)]

    def _wanted(self, found: list[Found]) -> list[Found]:
        return [f for f in found if self._pool.is_fit(f) and self._tags.allows(f.tags)]

    def _add(self, found: list[Found]) -> None:
        self.board.add(self._wanted(found))

    def _nothing_found(self) -> InputError:
        error, domain = self._pool.screen.first_error, self._pool.domain
        where = "from the ranges" if domain.is_from_ranges else "like the examples"
        cause = explained(error) if error else "Each is an example, or hangs on rounding or chance."
        return InputError(f"no input {where} is valid and fair. {cause}")
