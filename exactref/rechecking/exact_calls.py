"""One call that a test made: what it gave, its exact answer, and what floats may give instead."""

import time
from collections.abc import Iterator
from functools import cached_property
from random import Random
from typing import Any

from exactref.answers import error_of, is_finite, leaves, same_shape
from exactref.arithmetic.float_runs import Rounding, variants
from exactref.arithmetic.operations import CONSTANT
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import Run
from exactref.arithmetic.stops import NotExact
from exactref.errors import ExactrefError, InputError
from exactref.exercise import Home
from exactref.numbers.rounding import FLOAT64
from exactref.numbers.text import brief
from exactref.rechecking.digits import Digits
from exactref.rechecking.ties import hangs_on_unrounded_ties, unrounded_steps
from exactref.rechecking.values import FUNCTION, Opaque, merged, pairs
from exactref.rechecking.watched_calls import Outcome, WatchedCall, invoker
from exactref.records import Case, CaseResult, Settings
from exactref.reference.arguments import Call
from exactref.reference.program import Program
from exactref.verdicts.answer_bounds import LUCK, is_explained, narrowest_format, proved_errors
from exactref.verdicts.exact_runs import run_exactly
from exactref.verdicts.proofs import Proof
from exactref.verdicts.witnesses import PLAIN_RUN, FloatRuns

EXACT = "the exact answer"
_NOT_IN_PYTHON = {
    x.name for x in variants(FLOAT64) if x.fused or x.rounding is not Rounding.NEAREST
}
_OUTSIDE_A_DOMAIN = ("ValueError", "ZeroDivisionError", "TypeError")


def exact_call(made: WatchedCall, budget: int) -> "ExactCall":
    """Raises an ExactrefError if the call cannot be run exactly."""
    if isinstance(returned := made.outcome.get("returns"), Opaque):
        raise NotExact(f"it returns a {returned.strip('<>')}, which cannot be looked into.")
    try:
        fresh = ExactCall(made, made.watched.home, budget)
    except InputError as error:
        # A module that is executed afresh lacks what the test has set in it. Copy it as it is.
        try:
            return ExactCall(made, None, budget)
        except InputError:
            raise error from None
    if not fresh.is_stale:
        return fresh
    live = ExactCall(made, None, budget)
    if fresh.may_stray and not live.may_stray:  # A cache would hide the steps that round.
        raise NotExact("how it rounds depends on a patch or a cache in its module.")
    return live


class ExactCall:
    def __init__(self, made: WatchedCall, home: Home | None, budget: int) -> None:
        start = time.process_time()
        self.made, self.real, self._keeps_prints = made, made.outcome, False
        self._copies_globals = home is None
        self.is_left_out = False  # Of the search for a witness, in a test of many calls.
        program, settings = Program(invoker(made), home, not home), Settings(budget=budget)
        call = Call((made.watched.function, made.args, made.kwargs), seeded=True)
        self.run = run_exactly(program, call, settings, self._read)
        self.exact: Outcome = self.run.answer
        self.proof, self.form = Proof(self.run, budget), narrowest_format(self.run)
        self._digits = Digits(made.given, self.exact, self.form)
        self.is_near, tolerance = self._digits.are_near, self._digits.tolerance
        self.result = CaseResult(Case("", {}), self.exact, "unproven", tolerance=tolerance)
        if not self.proof.obstacle:
            proved = proved_errors(self.run, self.proof, self.exact, tolerance)
            self.result = self.result._replace(proved=proved)
        # What a function prints beside its result may be a timing. It is then left as it is.
        prints = (outcome.get("prints") for outcome in (self.real, self.exact))
        if self.real.get("returns") is not None and not self.is_near(*prints):
            self._keeps_prints, self.exact["prints"] = True, self.real["prints"]
        runs = FloatRuns(program, call, self.proof, settings, self._read)
        runs.plain = self.real
        self._runs, self._answers = runs.named(), {EXACT: self.exact}
        if any(is_finite(x) and y != y for x, y in pairs(self.real, self.exact)):
            raise NotExact("its exact answer is NaN, as from 0 / 0, which floats miss by rounding.")
        if not self._is_explained(runs):
            raise NotExact(
                f"it gives {brief(made.shown(self.real))} on floats and "
                f"{brief(made.shown(self.exact))} on exact numbers, and rounding is not why."
            )
        may_tie = home and (self.may_stray or self.run.run.comparisons)
        self.is_stale = bool(may_tie) and not self._is_as_live(call, settings)
        self.seconds = time.process_time() - start
        # Later the test's patches are undone, and the source of a doctest's functions is gone.
        if self._copies_globals or any(x is FUNCTION for x in leaves(made.given)):
            while self._run_another():
                pass

    def _is_as_live(self, call: Call, settings: Settings) -> bool:
        """A patch that only moves a tie does not show in the result. It shows in the steps."""
        try:
            live = run_exactly(Program(invoker(self.made), None, True), call, settings, self._read)
        except ExactrefError:
            return not self.may_stray
        seen, tie = _steps(live.run), self.proof.obstacle and self.proof.obstacle.comparison
        live.run.release()
        has_the_tie = not tie or (tie.a.estimate(), tie.b.estimate()) in seen
        return has_the_tie and seen <= _steps(self.run.run)

    def _read(self, outcome: Outcome, _: object) -> Outcome:
        keeps = self._keeps_prints and "prints" in outcome
        return {**outcome, "prints": self.real["prints"]} if keeps else outcome

    def _is_explained(self, runs: FloatRuns) -> bool:
        if self.is_near(self.real, self.exact):
            return True
        if not self.proof.obstacle:
            return is_explained(runs, self.result, self.exact)
        # With no bound, float runs must show it: the same branch, or errors of about that size.
        others = [*map(self.answer, self.witnesses())]
        if any(self.is_near(self.real, other) for other in others):
            return True
        alike = (other for other in others if same_shape(self.exact, other))
        return same_shape(self.exact, self.real) and all(
            self.is_near(real, exact)
            or (
                type(exact) is float
                and any(error_of(exact, real) <= LUCK * error_of(exact, x) for x in got)
            )
            for exact, real, *got in pairs(self.exact, self.real, *alike)
        )

    @property
    def has_floats(self) -> bool:
        return bool(self.run.run.tape)

    def witnesses(self) -> Iterator[str]:
        """Name the float runs that right code may match, the likeliest first."""
        known = 1
        while True:
            names = [*self._answers][known:]
            yield from names
            known += len(names)
            if known == len(self._answers) and (self.is_left_out or not self._run_another()):
                return

    def answer(self, name: str, insists: bool = False) -> Outcome:
        may_run = insists or not self.is_left_out
        while may_run and name not in self._answers and self._run_another():
            pass
        found: Outcome = self._answers.get(name, self.real)
        return found

    def _run_another(self) -> bool:
        if not self.has_floats or (runs := next(self._runs, None)) is None:
            return False
        for name, answer in runs.items():
            if name == PLAIN_RUN or not isinstance(answer, dict):
                continue
            # Python neither rounds upward nor fuses, so asin(x / x) and sqrt(x * x - x * x) hold.
            if name not in _NOT_IN_PYTHON or not _breaks_down(answer, self.real):
                self._answers[name] = self._spared(answer)
        return True

    def _spared(self, answer: Outcome) -> Outcome:
        """What the code computes with no rounding is the same on every machine, as 6 / 3 is."""
        unrounded, obstacle = self._unrounded, self.proof.obstacle
        if obstacle and not hangs_on_unrounded_ties(self.proof, unrounded):
            return answer

        def kept(exact: Any, real: Any, other: Any) -> Any:
            is_unrounded = type(exact) is Real and exact.index in unrounded
            return real if is_unrounded or (obstacle and not self.is_near(real, other)) else other

        spared: Outcome = merged(kept, self.run.result, self.real, answer)
        return spared

    @cached_property
    def _unrounded(self) -> set[int]:
        return unrounded_steps(self.run.run)

    @cached_property
    def errors(self) -> Outcome:
        """Bound each float that was computed. An argument, or a rounded result, has 0."""
        bounds = zip(leaves(self.run.result), self.result.proved or (), strict=False)
        errors = {x.index: error for x, error in bounds if _is_computed(x)}
        found: Outcome = merged(
            lambda x: errors.get(x.index, 0.0) if type(x) is Real else 0.0, self.run.result
        )
        return found

    def at_bounds(self, side: int) -> Outcome:
        """Move each float by its whole error bound: up, down, or for 0 each its own way."""
        random = Random(repr(self.made.given) + self.made.watched.function.__name__)

        def moved(exact: Any, error: float) -> Any:
            return exact + (side or random.choice((-1, 1))) * error if error else exact

        found: Outcome = merged(moved, self.exact, self.errors)
        return found

    @cached_property
    def may_stray(self) -> bool:
        """Tell whether floats may miss the exact answer by more than its last digits."""
        return bool(self.proof.obstacle) or not self.is_near(self.at_bounds(1), self.exact)

    def strays(self, answer: Outcome) -> Outcome:
        """Give the real outcome, but for the parts of `answer` beyond its last digits."""

        def chosen(real: Any, new: Any, exact: Any) -> Any:
            if all(isinstance(x, list) for x in (real, new, exact)):  # One loop took more steps.
                shared = [merged(chosen, *each) for each in zip(real, new, exact, strict=False)]
                return shared + new[len(shared) :]
            is_near = self.is_near(real, exact) and self.is_near(new, exact)
            return real if is_near or self.is_near(real, new) else new

        found: Outcome = merged(chosen, self.real, answer, self.exact)
        return found

    @property
    def has_rounded_data(self) -> bool:
        """A cast counts too: rounding to float32 may be the very thing that is tested."""
        is_narrow = self.form is not FLOAT64
        return self._copies_globals or is_narrow or bool(self._digits.rounded_argument)

    def scaled(self, factor: float) -> Outcome:
        """Scale the floats that it returns, and those that it computes in its arguments."""
        if all(isinstance(leaf, int) for leaf in leaves(self.real.get("returns"))):
            return self.real  # Beside a count, floats left in the arguments are scratch work.

        def scale(real: Any, exact: Any, error: Any) -> Any:
            is_noise = type(real) is not float or type(exact) is not Real or abs(real) <= error
            return real if is_noise or not exact.estimate() else real * factor

        def scale_computed(real: Any, exact: Any, error: Any) -> Any:
            return scale(real, exact, error) if _is_computed(exact) else real

        parts = {"returns": scale, "arguments": scale_computed}
        return self.real | {
            part: merged(how, self.real[part], self.run.result[part], self.errors[part])
            for part, how in parts.items()
            if part in self.real and part in self.exact
        }


def _steps(run: Run) -> set[object]:
    compared = ((each.a.estimate(), each.b.estimate()) for each in run.comparisons)
    return {*map(Real.estimate, run.tape), *compared}


def _breaks_down(answer: Outcome, real: Outcome) -> bool:
    is_new_nan = any(x != x and is_finite(y) for x, y in pairs(answer, real))
    return is_new_nan or answer.get("raises") in _OUTSIDE_A_DOMAIN


def _is_computed(leaf: Any) -> bool:
    return type(leaf) is Real and leaf.operation is not CONSTANT
