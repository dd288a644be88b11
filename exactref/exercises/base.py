"""`Exercise`: all that is particular to one problem. Other layers know only this interface."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any

from exactref.numbers.reading import Reading, as_received
from exactref.numbers.rounding import Precision
from exactref.records import Answer, Args, Case, CaseResult, Draft, Mistake, Settings


class Exercise:
    """One problem: a plain reference function, and what is known about it.

    `ranges` gives each parameter `(low, high)`, a set of choices, a list of ranges, or a function
    of `(rng, args)`. `mistakes` are wrong float functions with the reference's parameters; the
    docstring of each is shown to a learner who made it. `rtol` and `atol` replace the default
    tolerance of float results. docs/own-exercises.md has the rest.

    The built-in exercises are subclasses that override `assess` and every method after it.
    """

    name: str  # Of the function that a solution defines.
    reference: Callable[..., Any]
    parameters: tuple[str, ...]
    optional_parameters: tuple[str, ...] = ()  # Those that a case may leave out.
    array_parameters: tuple[str, ...] = ()  # Those that may come as a list or as a NumPy array.
    arrays_only: bool = False  # They come as arrays alone: never call a solution with lists.
    returns_array: bool = False  # A solution must return a float array, not a list.
    statement: str  # The task, for a learner, as plain text.
    golden_file: Path | None = None  # Ready cases for an audit that is given none.
    mistakes: Sequence[Mistake] = ()
    # Right solutions beyond `variants`. A generated case must not fail them either.
    right_solutions: Mapping[str, Callable[..., Answer]] = {}

    def __init__(
        self,
        reference: Callable[..., Any],
        ranges: Mapping[str, Any] | None = None,
        *,
        mistakes: Iterable[Callable[..., Any]] | Mapping[str, Callable[..., Any]] = (),
        rtol: float | None = None,
        atol: float | None = None,
    ) -> None:
        # Imported here, so that a run of a built-in exercise does not wait for them.
        from exactref.exercises.own.mistakes import as_mistakes
        from exactref.exercises.own.ranges import Ranges
        from exactref.exercises.own.reference import Reference
        from exactref.exercises.own.verdicts import Assessor

        function = Reference(reference)
        self.name = function.name
        self.reference = reference
        self.parameters = tuple(function.kinds)
        self.optional_parameters = tuple(function.defaults)
        self.array_parameters = function.array_parameters()
        self.arrays_only = True  # A solution may rely on whatever the reference relies on.
        self.returns_array = function.returns_array
        self.statement = function.statement
        self.mistakes = as_mistakes(function, mistakes)
        self._assessor = Assessor(function, rtol, atol)
        self._ranges = Ranges(function, ranges or {})

    def array_forms(self) -> list[tuple[str, ...]]:
        """List the calls to make of a solution, each as the parameters that it gets as arrays."""
        arrays = self.array_parameters
        return [arrays] if self.arrays_only or not arrays else [(), arrays]

    def received(self, args: Args) -> dict[str, Any]:
        """Copy arguments as a solution gets them: floats and ints, in the parameters' order."""
        return {name: as_received(args[name]) for name in self.parameters if name in args}

    def assess(self, cases: Sequence[Case], settings: Settings) -> list[CaseResult]:
        """Give each case its exact answer and verdict. The caller has checked parameter names.

        Raises an ExactrefError, located at `case_place(case)`, for the first invalid case.
        """
        results = [self._assessor.assess(case, settings) for case in cases]
        # Only a run shows that a reference treats an unannotated list as an array.
        self.array_parameters = self._assessor.reference.array_parameters()
        return results

    def exact_answer(self, args: Args, reading: Reading = "written") -> Answer:
        """Run in exact numbers, with no float filter in the way."""
        return self._assessor.exact_answer(args, reading)

    def float_answers(self, args: Args, precision: Precision) -> dict[str, Answer]:
        """Run every named faithful float implementation."""
        return self._assessor.float_answers(args, precision)

    def draw(self, rng: Random) -> Draft:
        """Draw one valid case, cheaply. It may turn out fragile."""
        return Draft(self._ranges.args(self._ranges.draw(rng)), "A random input.", name="random")

    def construct(self, rng: Random) -> list[Draft]:
        """Build a pool of a few hundred pointed cases, from which a small suite is chosen."""
        from exactref.exercises.own.search import Search

        return Search(self._ranges, rng).pool()

    def simpler(self, args: Args) -> Iterator[Args]:
        """Propose inputs a step simpler than `args`, boldest first. They may be invalid."""
        return self._ranges.simpler(args)

    def evidence(self, result: CaseResult, got: Answer) -> list[str]:
        """Say, in exact numbers, why the answer is `result.expected` and not `got`."""
        return self._assessor.evidence(result.case.args)
