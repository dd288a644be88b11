"""Runs a failing solution exactly, in a child process, and answers the audit's questions on it."""

import inspect
import linecache
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from exactref.arithmetic.blocks import AnswerRun
from exactref.diagnosing.losses import BothRuns, Cause, Loss
from exactref.errors import BudgetError, ExactrefError
from exactref.numbers.rounding import FORMATS
from exactref.records import Settings, Tolerance
from exactref.reference.arguments import Call
from exactref.reference.program import Program
from exactref.verdicts.exact_runs import run_exactly
from exactref.verdicts.witnesses import plain_answer

# Once floats are found to lose digits, further cases get this share of the time to show that the
# formula is wrong too.
AFTER_A_FINDING = 0.25
EXACT_SLOWDOWN = 100  # About how many times longer than on floats an exact run takes.


class Question(NamedTuple):
    """A call that failed. It holds no expected value."""

    call: Call  # With every argument named.
    tolerance: Tolerance | None
    settings: Settings
    fault: str | None  # Such as "value" or "dtype". None if it raised.
    seconds: float  # Of processor time, after which no further question is taken.
    text: str  # The source of a function that came as a pickle.


class Examiner:
    def __init__(
        self, function: Callable[..., Any], path: str, takes_names: Callable[[Any, Any], bool]
    ) -> None:
        self._program, self._path, self._takes_names = Program(function), path, takes_names
        if path.endswith(".pickle"):
            code = getattr(inspect.unwrap(getattr(function, "func", function)), "__code__", None)
            self._path = code.co_filename if code else path
        self._start, self._share = time.process_time(), 1.0
        module = sys.modules.get(getattr(function, "__module__", ""))
        if module and getattr(module, "__file__", None) == path and not path.endswith(".py"):
            module.__file__ = f"{path}.py"  # Or a notebook would be taken for a library.

    def __call__(self, question: Question) -> dict[str, Any] | None:
        """Give None once enough is known, or the time is up."""
        if self._seconds_left(question) <= 0:
            return None
        if (text := question.text) and not linecache.getlines(self._path):
            linecache.cache[self._path] = len(text), None, text.splitlines(True), self._path
        try:
            return self._examined(question)
        except ExactrefError as error:
            why = str(error).replace(f"{self._path}:", "line ")
            return {"refusal": why, "over_budget": type(error) is BudgetError}

    def _seconds_left(self, question: Question) -> float:
        return self._share * question.seconds - (time.process_time() - self._start)

    def _examined(self, question: Question) -> dict[str, Any] | None:
        program, call, start = self._program, self._fitted(question.call), time.process_time()
        floats = plain_answer(program, call, question.seconds)
        expected_seconds = EXACT_SLOWDOWN * (time.process_time() - start)
        if self._share < 1 and expected_seconds > self._seconds_left(question):
            return None
        precision = FORMATS[question.settings.precision]
        settings = question.settings._replace(precision="float64")
        for on_blocks in (AnswerRun, None):  # Only a loss or a cast is read from the whole tape.
            exact = run_exactly(program, call, settings, on_blocks=on_blocks)
            runs = BothRuns(program, call, exact, floats, question.tolerance, precision)
            if not (exact.run.has_blocks and (runs.differs or question.fault == "dtype")):
                break
        found = {"exact": exact.answer, "floats": floats}
        if not runs.differs:
            self._share = 0 if question.fault == "value" else self._share
            return found | {
                "cast": self._described(runs.cast() if question.fault == "dtype" else None)
            }
        loss = runs.loss()
        self._share = AFTER_A_FINDING / (2 if loss.cause is Cause.CAST else 1)
        return found | {"loss": self._described(loss)}

    def _fitted(self, call: Call) -> Call:
        if self._takes_names(self._program.function, call.named):
            return call
        places = tuple(place for place, name in enumerate(call.named) if name in call.arrays)
        return Call(tuple(call.named.values()), {}, places)

    def _described(self, loss: Loss | None) -> dict[str, Any] | None:
        if loss is None:
            return None
        file, line = loss.site
        file = "" if file == self._path else file.rpartition("/")[2]
        return {"cause": loss.cause.value, "format": loss.form, "file": file, "line": line}
