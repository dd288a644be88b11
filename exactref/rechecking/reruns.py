"""Runs of one test in which its calls of the target give other results."""

import builtins
import copy
import io
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout
from functools import partial
from types import FrameType
from typing import Any, NamedTuple

import pytest

from exactref.arithmetic.stops import NotExact
from exactref.errors import ExactrefError
from exactref.limits import MAX_RECHECK_CALLS, MAX_RECHECK_SECONDS
from exactref.rechecking.exact_calls import ExactCall, exact_call
from exactref.rechecking.pytest_runs import Ending, PytestRunner, calling_line, off_the_clock
from exactref.rechecking.randomness import RandomState
from exactref.rechecking.targets import Watched
from exactref.rechecking.values import Replacer
from exactref.rechecking.watched_calls import Outcome, WatchedCall, opener_for, outcome_of
from exactref.rechecking.watching import Watch

Choice = Callable[[ExactCall], Outcome]  # What a call is to give.
_SLOW_RUNS = 4
_OUT_OF_TIME = "the test's time for exact runs is spent. Allow more with --budget."
_SAMPLE = MAX_RECHECK_CALLS // 20  # The calls to watch, in a test that makes more than the limit.


class Rerun(NamedTuple):
    ending: Ending
    made: list[WatchedCall]
    calls: list[ExactCall]  # Those that were run exactly, in order.
    changed: list[ExactCall]  # Those that gave something else than they do.
    refusals: list[str]

    @property
    def fails(self) -> bool:
        return bool(self.changed) and self.ending.kind in ("failed", "broken")


class Reruns:
    """A result that feeds a later call makes that a new call, which is run exactly in its turn."""

    def __init__(
        self, item: pytest.Item, runner: PytestRunner, watched: Sequence[Watched], budget: int
    ) -> None:
        self._item, self._runner, self._budget = item, runner, budget
        self.watch = Watch(watched, MAX_RECHECK_CALLS * budget)
        self.takes_new_calls = True  # If not, a call that is not known yet is left as it is.
        self._known: dict[tuple[object, ...], ExactCall | str] = {}
        self._slowest, self._start = 0.0, time.process_time()
        self.shares_fixtures, self.renews_fixtures = bool(runner.fixtures.renewable(item)), False

    def start_stage(self) -> None:
        self._start = time.process_time()

    @property
    def seconds(self) -> float:
        """A stage has a few seconds, and time for a few of the slowest calls or plain runs."""
        return (MAX_RECHECK_SECONDS + _SLOW_RUNS * self._slowest) * self._budget

    @property
    def is_spent(self) -> bool:
        return time.process_time() - self._start > self.seconds

    @property
    def modules_run(self) -> set[str]:
        calls = (call for call in self._known.values() if isinstance(call, ExactCall))
        return {call.made.watched.home.module.__name__ for call in calls}

    def run(self, choose: Choice | None = None) -> Rerun:
        """With no choice, the calls are only noted."""
        rerun = Rerun(Ending("passed"), [], [], [], [])
        if self.renews_fixtures:
            self._runner.fixtures.renew(self._item)
        else:
            self._runner.fixtures.restore()
        timer = nullcontext() if choose else self._timed()
        with timer, self.watch.calling(partial(self._call, rerun, choose)):
            ending = self._runner.run(self._item)
        # Such a test is judged in part in any case, and all those calls would take minutes.
        if self.watch.is_overrun and self.watch.most_calls > _SAMPLE * self._budget and not choose:
            self.watch.most_calls = _SAMPLE * self._budget
            return self.run()
        rerun.refusals.extend(filter(None, [self.watch.missed]))
        return rerun._replace(ending=ending)

    def only(self, call: ExactCall, outcome: Outcome) -> Rerun:
        return self.run(lambda each: outcome if each is call else each.real)

    def whole(self, name: str) -> Rerun | None:
        """Give every call its result in the run of that name, or None if the budget forbids it."""

        def choose(call: ExactCall) -> Outcome:
            if self.is_spent:
                raise NotExact(_OUT_OF_TIME)
            return call.answer(name, insists=True)

        before, self.takes_new_calls = self.takes_new_calls, True
        self.start_stage()
        rerun = self.run(choose)
        self.takes_new_calls = before
        is_late = any(refusal.endswith(_OUT_OF_TIME) for refusal in rerun.refusals)
        return None if is_late or self.watch.is_overrun else rerun

    def _call(
        self,
        rerun: Rerun,
        choose: Choice | None,
        watched: Watched,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        caller: FrameType,
    ) -> Any:
        function, name = watched.function, watched.function.__qualname__
        try:
            given, copies = (
                opener_for(watched).open([args, kwargs]),
                _copied(function, args, kwargs),
            )
        except Exception as error:
            why = str(error) if isinstance(error, NotExact) else "its arguments cannot be copied."
            rerun.refusals.append(f"{name}: {why}")
            given = None
        if given is None:
            return function(*args, **kwargs)
        state, line = RandomState.now(), calling_line(self._item, caller)
        returned, raised, printed = _tried(function, args, kwargs)
        try:
            real = {"raises": type(raised).__name__}
            real = real if raised else outcome_of(watched, [args, kwargs], returned, printed)
            rerun.made.append(made := WatchedCall(watched, *copies, given, state, real, line))
            if choose:
                with self._aside(caller.f_globals, watched):
                    call = self._exact(made)
                    wanted = choose(call)
                rerun.calls.append(call)
                if "raises" in wanted or raised:
                    returned, raised = _raising(wanted, raised)
                    rerun.changed.extend([call] * (wanted != real))
                else:
                    replacer = Replacer()
                    replacer.put([args, kwargs], real["arguments"], wanted["arguments"], True)
                    returned = replacer.put(returned, real["returns"], wanted["returns"])
                    rerun.changed.extend([call] * (replacer.changed or wanted["prints"] != printed))
                printed = wanted.get("prints", printed)
        except Exception as error:
            why = (
                str(error) if isinstance(error, ExactrefError) else "its result cannot be replaced."
            )
            rerun.refusals.append(f"{name}: {why}")
        sys.stdout.write(printed)
        if raised:
            raise raised
        return returned

    def _exact(self, made: WatchedCall) -> ExactCall:
        key = key_of(made)
        if key not in self._known:
            if self.is_spent or not self.takes_new_calls:
                raise NotExact(_OUT_OF_TIME)
            try:
                with self._timed():
                    self._known[key] = exact_call(made, self._budget)
            except ExactrefError as error:
                self._known[key] = str(error)
        if isinstance(found := self._known[key], str):
            raise NotExact(found)
        return found

    @contextmanager
    def _timed(self) -> Iterator[None]:
        """A refused call earns no time, or a test of many would wait for each."""
        start = time.process_time()
        yield
        self._slowest = max(self._slowest, time.process_time() - start)

    @contextmanager
    def _aside(self, names: dict[str, Any], watched: Watched) -> Iterator[None]:
        """Keep exact runs from the test's clock and its random numbers."""
        state, name = RandomState.now(), names.get("__name__")
        # A function of the test's is then read with the test's globals. A doctest's have the
        # name of its module, which an exact run would execute afresh in their place.
        if names is not vars(watched.home.module):
            names["__name__"] = "__main__"
        try:
            with off_the_clock():
                yield
        finally:
            names["__name__"] = name
            state.restore()


def key_of(made: WatchedCall) -> tuple[object, ...]:
    outcome = made.outcome
    told = outcome if outcome.get("returns") is None else {**outcome, "prints": ""}
    return made.watched.function, made.line, repr(made.given), repr(told)


def _copied(function: Any, args: Any, kwargs: Any) -> tuple[Any, Any]:
    # A class's own __deepcopy__ or __getattr__ counts on the fields that __init__ has yet to set.
    is_blank = function.__name__ == "__init__" and getattr(args[0], "__dict__", None) == {}
    if is_blank and all("__new__" not in vars(kind) for kind in type(args[0]).__mro__[:-1]):
        return copy.deepcopy((args, kwargs), {id(args[0]): object.__new__(type(args[0]))})
    return copy.deepcopy((args, kwargs))


def _tried(function: Any, args: Any, kwargs: Any) -> tuple[Any, Exception | None, str]:
    returned = raised = None
    with redirect_stdout(io.StringIO()) as output:
        try:
            returned = function(*args, **kwargs)
        except Exception as error:
            raised = error
    return returned, raised, output.getvalue()


def _raising(wanted: Outcome, raised: Exception | None) -> tuple[Any, Exception | None]:
    name = wanted.get("raises")
    if name is None:
        return wanted["returns"], None
    return None, raised if name == type(raised).__name__ else getattr(builtins, name, Exception)()
