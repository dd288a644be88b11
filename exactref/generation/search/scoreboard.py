"""Which screened input catches which mistake on floats, and which few inputs do the most."""

from collections.abc import Collection
from random import Random

import numpy as np
from numpy.typing import NDArray

from exactref.answers import agrees
from exactref.generation.cover import Coverage, best_rows
from exactref.generation.mutants.running import Crashed
from exactref.generation.search.pool import Found
from exactref.generation.search.traits import Trait
from exactref.records import Mistake

_COST_OF_A_CHARACTER = 100  # Low, since a longer input shows more mistakes that nobody listed.
_EASY = 0.7  # A mutant that this share of the first inputs catch is not run again.
_GAUGES = 24  # Easy mutants that still run, to gauge how much of the reference an input exercises.
_TELLING = 0.75  # An input shows a trait if it catches this share of the gauges that the best does.


class Scoreboard:
    def __init__(self, mistakes: list[Mistake]) -> None:
        self.mistakes = mistakes
        self.found: list[Found] = []
        self.caught = np.zeros((0, len(mistakes)), bool)  # Index by [input, mistake].
        self.running = list(range(len(mistakes)))
        self.answering: set[int] = set()  # The mistakes that do more than crash.
        self._gauges: list[int] = []

    def add(self, found: list[Found]) -> None:
        self.found += found
        self.caught = np.vstack([self.caught, self.failures(found, self.running)])

    def failures(self, found: list[Found], columns: list[int]) -> NDArray[np.bool_]:
        table = np.zeros((len(found), len(self.mistakes)), bool)
        for column in columns if found else ():
            answers = self.mistakes[column].answers([each.given for each in found])
            if not all(isinstance(answer, Crashed) for answer in answers):
                self.answering.add(column)
            table[:, column] = [
                not agrees(each.screened.answer, answer, each.screened.tolerance)
                for each, answer in zip(found, answers, strict=True)
            ]
        return table

    def rarely_caught(self, columns: list[int], times: int = 1) -> list[int]:
        return [column for column in columns if self.caught[:, column].sum() < times]

    def set_easy_mutants_aside(self, rng: Random) -> None:
        shares = self.caught.mean(0)
        easy = [i for i, each in enumerate(self.mistakes) if each.mutation and shares[i] >= _EASY]
        answering = [column for column in easy if column in self.answering]
        self._gauges = rng.sample(answering, min(len(answering), _GAUGES))
        self.running = sorted({*self.running} - {*easy} | {*self._gauges})

    def shown(self) -> list[set[Trait]]:
        """Credit a trait only where it can matter: with no steps to take, no rate does."""
        scores = self.caught[:, self._gauges].sum(1).tolist()
        best: dict[Trait, int] = {}
        for each, score in zip(self.found, scores, strict=True):
            best |= {trait: score for trait in each.traits if score >= best.get(trait, 0)}
        return [
            {trait for trait in each.traits if score >= _TELLING * best[trait]}
            for each, score in zip(self.found, scores, strict=True)
        ]

    def best(self, size: int, rng: Random, but: Collection[int] = (), tries: int = 3) -> list[int]:
        """Give the rows of the inputs that together catch and show the most."""
        rows = [row for row in range(len(self.found)) if row not in but]
        if not rows:
            return []
        shown = self.shown()
        traits = sorted(set().union(*shown))
        shows = np.array([[trait in shown[row] for trait in traits] for row in rows], bool)
        weights = [self.mistakes[column].weight for column in self.running] + [1] * len(traits)
        table = Coverage(
            hits=np.hstack([self.caught[rows][:, self.running], shows]).astype(float),
            weights=np.array(weights),
            costs=_COST_OF_A_CHARACTER * np.array([len(repr(self.found[r].given)) for r in rows]),
            is_ordinary=np.array([self.found[row].is_ordinary for row in rows]),
        )
        return [rows[i] for i in best_rows(table, size, rng, tries)]
