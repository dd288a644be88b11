"""Judging one reply: each count or weight on its own, against the recomputed answer."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple

from exactref import verdicts
from exactref.answers import agrees, leaves, plain, rounded, same_shape
from exactref.auditing.protocol import Call, Reply, room_for, with_floats
from exactref.auditing.unfair_cases import excuse
from exactref.exercise import Exercise
from exactref.numbers.rounding import FORMATS
from exactref.records import FAIR, UNCLAIMED, Answer, Args, CaseResult, Settings

Verdict = Literal["pass", "rounding", "undecided", "timeout", "error", "wrong"]
VERDICTS: tuple[Verdict, ...] = ("pass", "rounding", "undecided", "timeout", "error", "wrong")
FAILING = VERDICTS[3:]
FEW_STEPS = 100  # Runs of up to so many count as equally quick.
Fault = Literal["value", "shape", "type", "container", "dtype"]


class Attempt(NamedTuple):
    """A call on a case, judged."""

    result: CaseResult
    call: Call
    reply: Reply
    verdict: Verdict
    fault: Fault | None = None
    witness: str | None = None  # For `rounding`: the faithful variant that gives the same.

    @property
    def got(self) -> Answer:
        """The reply as the grader compares it: rounded like the expected answer."""
        return rounded(self.reply.value, self.result.tolerance)

    @property
    def steps(self) -> int:
        """Guess at the length of the run from its largest int argument."""
        return max([FEW_STEPS, *(x for x in self.call.args.values() if type(x) is int)])

    @property
    def plainness(self) -> tuple[bool, bool, int, int]:
        """Rank first the failure that is best to start from: on a fair case, quick and short."""
        is_unfair = self.result.verdict not in FAIR
        return self.reply.skipped, is_unfair, self.steps, len(repr(self.call.args))


Ask = Callable[[Sequence[CaseResult]], list[Attempt]]  # Runs a solution on these, in a new process.


class Judge:
    def __init__(self, exercise: Exercise, settings: Settings) -> None:
        self.exercise, self.settings = exercise, settings
        self._variants: dict[str, dict[str, Answer]] = {}

    def calls(self, args: Args, result: CaseResult | None = None) -> list[Call]:
        """Call with lists, with arrays, or both ways, as the exercise allows."""
        call = Call(self.exercise.name, self.exercise.received(args))
        call = call._replace(room=room_for(result.expected)) if result else call
        forms = self.exercise.array_forms()
        return [call._replace(arrays=tuple(n for n in form if n in args)) for form in forms]

    def judge(self, result: CaseResult, call: Call, reply: Reply) -> Attempt:
        if reply.failure:
            return Attempt(result, call, reply, reply.failure)
        if not reply.from_python:
            reply = reply._replace(value=with_floats(reply.value, result.expected))
        verdict, fault, witness = self._compare(result, rounded(reply.value, result.tolerance))
        if verdict != "wrong" and (array_fault := self._array_fault(result.expected, reply)):
            return Attempt(result, call, reply, "wrong", array_fault)
        return Attempt(result, call, reply, verdict, fault, witness)

    def _compare(self, result: CaseResult, got: Answer) -> tuple[Verdict, Fault | None, str | None]:
        if agrees(result.expected, got, result.tolerance):
            return "pass", None, None
        fault: Fault = "value"
        if not same_shape(result.expected, got):
            fault = "shape"
        elif not all(map(_same_kind, leaves(result.expected), leaves(got))):
            return "wrong", "type", None
        if result.verdict in FAIR:
            return "wrong", fault, None
        found = excuse(result, got, self._variants_of(result), FORMATS[self.settings.precision])
        if found is None:
            return "wrong", fault, None
        claimed = result.case.claimed
        if claimed is not UNCLAIMED and agrees(plain(claimed), got, result.tolerance):
            return "pass", None, None  # The author asks for it, and rounding can give it.
        return found.verdict, fault, found.witness

    def _array_fault(self, expected: Answer, reply: Reply) -> Fault | None:
        if not (self.exercise.returns_array and isinstance(expected, list)):
            return None
        if reply.type:
            return "container"
        # The types of whole numbers, booleans and text were compared with their values.
        if not (reply.dtype and any(isinstance(leaf, float) for leaf in leaves(expected))):
            return None
        bits = re.fullmatch(r"b?float(\d+)", reply.dtype)
        return None if bits and int(bits[1]) >= int(self.settings.precision[-2:]) else "dtype"

    def _variants_of(self, result: CaseResult) -> dict[str, Answer]:
        key = repr(result.case.args)
        if key not in self._variants:
            ran = verdicts.float_answers(self.exercise, result.case.args, self.settings.precision)
            self._variants[key] = {**ran, **(result.floats or {})}
        return self._variants[key]


def worst(each: Iterable[Verdict]) -> Verdict:
    return max(each, key=VERDICTS.index)


def worst_attempt(attempts: Sequence[Attempt]) -> Attempt:
    """Choose the first of the worst. A call that was not made counts only if none was."""
    made = [attempt for attempt in attempts if not attempt.reply.skipped]
    return max(made or attempts, key=lambda attempt: VERDICTS.index(attempt.verdict))


def returns_nothing(attempts: Sequence[Attempt]) -> bool:
    """Tell whether None is the answer on most cases, and on all that fail."""
    failed = [attempt for attempt in attempts if attempt.verdict in FAILING]
    is_none = all(not a.reply.failure and a.reply.value is None for a in failed)
    return is_none and 2 * len(failed) > len(attempts)


def _same_kind(want: Any, have: Any) -> bool:
    if isinstance(want, float):
        return type(have) in (int, float)
    return have is None or type(have) is type(want) or (want is None and type(have) in (int, float))
