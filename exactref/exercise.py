"""`Exercise`: a frozen record of all that is particular to one problem."""

import inspect
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from pathlib import Path
from random import Random
from types import ModuleType
from typing import Any, NamedTuple

from exactref.errors import InputError
from exactref.numbers.reading import Reading, as_received
from exactref.numbers.rounding import Precision
from exactref.numbers.text import brief
from exactref.records import Answer, Args, Case, CaseResult, Doubt, Draft, Mistake, Settings
from exactref.signatures import Kind, Signature, read_signature
from exactref.table import Table

Function = Callable[..., Any]


class Pictures(NamedTuple):
    folder: Path  # Holds the template pictures.html, and what that includes.
    data: Mapping[str, Any]


class Insight(NamedTuple):
    """What a built-in exercise can show of one case, beyond its verdict."""

    tables: Sequence[Table]
    pictures: Callable[[], Pictures]  # Slow, and only for the page.
    data: Mapping[str, Any]  # The records behind the tables, by their keys in JSON.


class Hooks(NamedTuple):
    """What a built-in exercise brings in place of the general path."""

    statement: str
    # For each case, its finished result, or what the judge needs to finish it.
    prove: Callable[[Sequence[Case], Settings], Iterable[CaseResult | Doubt]]
    exact_answer: Callable[[Args, Reading], Answer]  # With no float filter in the way.
    float_answers: Callable[[Args, Precision], dict[str, Answer]]
    evidence: Callable[[CaseResult, Answer], list[str]]
    draw: Callable[[Random], Draft]  # One valid case, cheaply.
    construct: Callable[[Random], list[Draft]]  # A pool of pointed cases.
    simpler: Callable[[Args], Iterator[Args]]  # Inputs a step simpler, boldest first.
    mistakes: Callable[[], Sequence[Mistake]]
    right_solutions: Mapping[str, Function]  # Outside the proof's model.
    golden_file: Path  # Ready cases for an audit that is given none.
    explain: Callable[[CaseResult, Settings], Insight | None]
    returns_array: bool = False
    draw_unrounded: Callable[[Random], Draft] | None = None  # One that is fair in 16 bits.


class Home(NamedTuple):
    """The module that a function was loaded from. Each run executes it afresh."""

    module: ModuleType
    name: str | None = None  # Of the function, if no other global of the module will be used.
    folders: tuple[str, ...] = ()  # To import from while it runs, the outermost last.
    neighbours: dict[str, ModuleType] | None = None  # Those that it has imported from there.


@dataclass(frozen=True, eq=False)
class Exercise:
    """One problem: a plain reference function, and what is known about it.

    `ranges` gives each parameter `(low, high)`, a set of choices, a list of ranges, or a function
    of `(rng, args)`. `mistakes` are wrong float functions with the reference's parameters; the
    docstring of each is shown to a learner who made it. `rtol` and `atol` replace the default
    tolerance of float results. `arrays` names the parameters that take NumPy arrays.
    """

    reference: Function
    ranges: Mapping[str, Any] | None = None
    _: KW_ONLY
    mistakes: Iterable[Function] | Mapping[str, Function] = ()
    rtol: float | None = None
    atol: float | None = None
    arrays: Sequence[str] | None = None  # None until `verdicts.settled` has seen some cases.
    texts: Sequence[str] = ()  # Parameters whose strings are text even where they spell numbers.
    budget: int = 1  # Times the usual limits on the work for one case.
    home: Home | None = None  # Set where the function was loaded from a file or a module.
    hooks: Hooks | None = None

    def __post_init__(self) -> None:
        for name, value in (("rtol", self.rtol), ("atol", self.atol)):
            if value is not None and not (isinstance(value, int | float) and 0 <= value < math.inf):
                raise InputError(f"{name} is {value!r}, but must be a finite number, 0 or more.")
        if type(self.budget) is not int or self.budget < 1:
            raise InputError(f"budget is {brief(self.budget)}, but must be a whole number from 1.")
        if isinstance(self.arrays, str):
            raise InputError(f"arrays is {brief(self.arrays)}, but must be a list of names.")
        for name in set(self.arrays or ()) - set(self.parameters):
            raise InputError(
                f"arrays has {brief(name)}, but the parameters of {self.name} are "
                f"{', '.join(self.parameters)}."
            )

    @cached_property
    def signature(self) -> Signature:
        stated = read_signature(self.reference)
        texts = {name: stated.kinds[name] | Kind.TEXT for name in self.texts}
        return stated._replace(kinds={**stated.kinds, **texts})

    @property
    def name(self) -> str:
        """The name of the function that a solution defines."""
        function = getattr(self.reference, "func", self.reference)  # Inside a partial.
        return getattr(function, "__name__", type(function).__name__)

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        return tuple(self.signature.kinds)

    @property
    def optional_parameters(self) -> tuple[str, ...]:
        return tuple(self.signature.defaults)

    @property
    def array_parameters(self) -> tuple[str, ...]:
        named = self.arrays or ()
        kinds = self.signature.kinds.items()
        return tuple(n for n, kind in kinds if n in named or _is_array(kind))

    @property
    def returns_array(self) -> bool:
        """Whether a solution must return an array, and not a list."""
        returns = self.signature.returns
        return self.hooks.returns_array if self.hooks else returns & ~Kind.FLOAT == Kind.ARRAY

    @property
    def statement(self) -> str:
        """The task, for a learner, as plain text."""
        written = self.hooks.statement if self.hooks else inspect.getdoc(self.reference)
        return written or f"Write {self.name}({', '.join(self.parameters)})."

    def array_forms(self) -> list[tuple[str, ...]]:
        """List the calls to make of a solution, each as the parameters that it gets as arrays."""
        # A built-in takes both. Elsewhere a solution may rely on whatever the reference does.
        arrays = self.array_parameters
        return [(), arrays] if self.hooks and arrays else [arrays]

    def received(self, args: Args) -> dict[str, Any]:
        """Copy arguments as a solution gets them: floats and ints, in the parameters' order."""
        return {
            name: as_received(args[name], text=Kind.TEXT in kind)
            for name, kind in self.signature.kinds.items()
            if name in args
        }


def _is_array(kind: Kind) -> bool:
    return Kind.ARRAY in kind and not kind & (Kind.LIST | Kind.MAPPING)
