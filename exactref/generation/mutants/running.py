"""Running an edited reference on floats, and stopping one whose loop no longer ends."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import count
from typing import Any

from exactref.arithmetic.stops import Stop
from exactref.exercise import Exercise
from exactref.generation.float_calls import leaving_no_trace, unguarded_answer
from exactref.generation.mutants.definitions import TICK, Definition, rebuilt
from exactref.generation.mutants.walking import STEPS
from exactref.records import Answer, Args
from exactref.reference.modules import importing_from

_FREE_TURNS = 200  # Of `while` loops, before they are compared with the reference's.
_TIMES_THE_REFERENCE = 4
_SECONDS = 1.0  # For one call. Turns are counted so that few come this far, and runs repeat.


class Crashed(Exception):
    """A mutant's error that is an accident of the edit, and so matches no learner's."""


class Variant:
    def __init__(
        self,
        exercise: Exercise,
        definitions: list[Definition],
        texts: Mapping[Definition, bytes] = {},
        original: "Variant | None" = None,
    ) -> None:
        self._exercise, self._definitions, self._texts = exercise, definitions, texts
        self._original = original
        self._args: Args = {}
        self._turns, self._most_turns = 0, _FREE_TURNS
        self._is_hopeless = False

    def answers(self, cases: Sequence[Args]) -> list[Answer]:
        with importing_from(self._exercise.home), leaving_no_trace(self._exercise):
            return [self._answer(args) for args in cases]

    def _answer(self, args: Args) -> Answer:
        if self._is_hopeless:
            return Crashed()
        self._args, self._turns, self._most_turns = args, 0, _FREE_TURNS
        answer = unguarded_answer(self._exercise, self._call, args, _SECONDS)
        timed_out = isinstance(answer, TimeoutError) and self._turns <= self._most_turns
        self._is_hopeless = timed_out or isinstance(answer, SyntaxError | MemoryError)
        is_accident = isinstance(answer, Exception) and not isinstance(answer, ArithmeticError)
        return Crashed() if is_accident else answer

    @cached_property
    def _function(self) -> Callable[..., Any]:
        return rebuilt(self._definitions, self._texts, {TICK: self._tick})

    def _call(self, /, *positional: Any, **named: Any) -> Any:
        self._function.__globals__[STEPS] = count()
        return self._function(*positional, **named)

    def _tick(self) -> None:
        self._turns += 1
        if self._original and self._turns == _FREE_TURNS:
            self._original._answer(self._args)
            self._most_turns += _TIMES_THE_REFERENCE * self._original._turns
        if self._original and self._turns > self._most_turns:
            raise Stop(TimeoutError())
