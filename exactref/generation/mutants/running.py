"""Running an edited reference on floats, and stopping one whose loop no longer ends."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import count, repeat
from typing import Any

from exactref.arithmetic.stops import Stop
from exactref.exercise import Exercise
from exactref.generation.float_calls import leaving_no_trace, unguarded_answer
from exactref.generation.mutants.definitions import STEPS, TICK, Definition, rebuilt
from exactref.records import Answer, Args
from exactref.reference.modules import importing_from

_FREE_TURNS = 200  # Of `while` loops, before they are compared with the reference's.
_TIMES_THE_REFERENCE = 4
_SECONDS = 1.0  # For one call. Turns are counted so that few come this far, and runs repeat.


class Crashed(Exception):
    """A mutant's error that is an accident of the edit, and so matches no learner's."""


class Variant:
    """The reference, built again with other texts for some of its functions."""

    def __init__(
        self,
        exercise: Exercise,
        definitions: list[Definition],
        texts: Mapping[Definition, bytes] = {},
        original: "Variant | None" = None,
    ) -> None:
        self._exercise, self._definitions, self._texts = exercise, definitions, texts
        self._original = original
        self._turns: dict[str, int] = {}  # That its loops take, by input.
        self._is_hopeless = self._is_out_of_turns = False

    def answers(self, cases: Sequence[Args]) -> list[Answer]:
        with importing_from(self._exercise.home), leaving_no_trace(self._exercise):
            return [Crashed() if self._is_hopeless else self._answer(args) for args in cases]

    def turns(self, args: Args) -> int:
        if (key := repr(args)) not in self._turns:
            self._run(args, counter := count())
            self._turns[key] = next(counter)
        return self._turns[key]

    def _answer(self, args: Args) -> Answer:
        self._is_out_of_turns = False
        turns = self._allowed_turns(args, self._original) if self._original else count()
        answer = self._run(args, turns)
        timed_out = isinstance(answer, TimeoutError) and not self._is_out_of_turns
        self._is_hopeless = timed_out or isinstance(answer, SyntaxError | MemoryError)
        is_accident = isinstance(answer, Exception) and not isinstance(answer, ArithmeticError)
        return Crashed() if is_accident else answer

    def _allowed_turns(self, args: Args, original: "Variant") -> Iterator[None]:
        yield from repeat(None, _FREE_TURNS)
        yield from repeat(None, _TIMES_THE_REFERENCE * original.turns(args))
        self._is_out_of_turns = True
        raise Stop(TimeoutError())

    def _run(self, args: Args, turns: Iterator[object]) -> Answer:
        return unguarded_answer(self._exercise, partial(self._call, turns), args, _SECONDS)

    def _call(self, turns: Iterator[object], /, *positional: Any, **named: Any) -> Any:
        self._function.__globals__.update({TICK: turns.__next__, STEPS: count()})
        return self._function(*positional, **named)

    @cached_property
    def _function(self) -> Callable[..., Any]:
        return rebuilt(self._definitions, self._texts)
