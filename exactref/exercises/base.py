"""`Exercise`: all that is particular to one problem. Other layers know only this interface."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any

from exactref.numbers.reading import Reading
from exactref.numbers.rounding import Precision
from exactref.records import Answer, Args, Case, CaseResult, Draft, Mistake, Settings


class Exercise:
    """One problem: a plain reference function, and what is known about it."""

    name: str  # Of the function that a solution defines.
    reference: Callable[..., Any]
    parameters: tuple[str, ...]
    optional_parameters: tuple[str, ...] = ()  # Those that a case may leave out.
    array_parameters: tuple[str, ...] = ()  # Those that may come as a list or as a NumPy array.
    returns_array: bool = False  # A solution must return a float array, not a list.
    statement: str  # The task, for a learner, as plain text.
    golden_file: Path | None = None  # Ready cases for an audit that is given none.
    mistakes: Sequence[Mistake] = ()
    # Right solutions beyond `variants`. A generated case must not fail them either.
    right_solutions: Mapping[str, Callable[..., Answer]] = {}

    def assess(self, cases: Sequence[Case], settings: Settings) -> list[CaseResult]:
        """Give each case its exact answer and verdict. The caller has checked parameter names.

        Raises an ExactrefError, located at `case_place(case)`, for the first invalid case.
        """
        raise NotImplementedError

    def exact_answer(self, args: Args, reading: Reading = "written") -> Answer:
        """Run in exact numbers, with no float filter in the way."""
        raise NotImplementedError

    def float_answers(self, args: Args, precision: Precision) -> dict[str, Answer]:
        """Run every named faithful float implementation."""
        raise NotImplementedError

    def draw(self, rng: Random) -> Draft:
        """Draw one valid case, cheaply. It may turn out fragile."""
        raise NotImplementedError

    def construct(self, rng: Random) -> list[Draft]:
        """Build a pool of a few hundred pointed cases, from which a small suite is chosen."""
        raise NotImplementedError

    def simpler(self, args: Args) -> Iterator[Args]:
        """Propose inputs a step simpler than `args`, boldest first. They may be invalid."""
        raise NotImplementedError

    def evidence(self, result: CaseResult, got: Answer) -> list[str]:
        """Say, in exact numbers, why the answer is `result.expected` and not `got`."""
        return []
