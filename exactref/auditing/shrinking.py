"""Making a failing input small, while it stays fair and fails in the same way."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from exactref import verdicts
from exactref.auditing.judging import Attempt, Judge
from exactref.auditing.protocol import Call, Reply, as_json
from exactref.errors import ExactrefError
from exactref.files.json_text import json_text
from exactref.generation import simpler
from exactref.records import FAIR, Args, Case, CaseResult, Tolerance

BATCH = 12  # Candidates for one process.
MOST_BATCHES = 60
MOST_SECONDS = 5.0  # Only a slow solution meets this, so results repeat for the rest.

Run = Callable[[Sequence[Call]], list[Reply]]


def plainness(attempt: Attempt) -> tuple[bool, bool, int]:
    """Rank the failure that is best to start from first: on a fair case, and short."""
    is_unfair = attempt.result.verdict not in FAIR
    return attempt.reply.skipped, is_unfair, len(args_text(attempt.call.args))


def shrink(failure: Attempt, judge: Judge, run: Run, like: Sequence[Args]) -> Attempt:
    """Find a smaller failure that keeps whatever the inputs in `like` all share."""
    smallest, deadline = failure, time.monotonic() + MOST_SECONDS
    seen = {args_text(failure.result.case.args)}
    proposals = _unseen(judge, failure, seen, like)
    form = -1 if failure.call.arrays else 0  # Of `calls`, the one with arrays comes last.
    for _ in range(MOST_BATCHES):
        batch = list(islice(proposals, BATCH))
        if not batch or time.monotonic() > deadline:
            break
        results = _fair(judge, batch, failure.result.tolerance)
        calls = [judge.calls(result.case.args, result)[form] for result in results]
        for attempt in map(judge.judge, results, calls, run(calls)):
            if _fails_alike(failure, attempt):
                smallest, proposals = attempt, _unseen(judge, attempt, seen, like)
                break
            seen.add(args_text(attempt.result.case.args))
        seen.add(args_text(smallest.result.case.args))
    return smallest


def _unseen(judge: Judge, attempt: Attempt, seen: set[str], like: Sequence[Args]) -> Iterator[Args]:
    proposals = simpler(judge.exercise, attempt.result.case.args, like)
    return (args for args in proposals if args_text(args) not in seen)


def _fair(judge: Judge, inputs: Sequence[Args], tolerance: Tolerance | None) -> list[CaseResult]:
    """Keep the inputs that are valid, and fair at the tolerance of the failing case."""
    settings, results = judge.settings._replace(witnesses=False), []
    for args in inputs:
        with suppress(ExactrefError):
            case = Case("candidate", args, tolerance=tolerance)
            results += verdicts.assess(judge.exercise, [case], settings)
    return [result for result in results if result.verdict in FAIR]


def _fails_alike(first: Attempt, other: Attempt) -> bool:
    return len({(a.verdict, a.fault, a.reply.exception_name) for a in (first, other)}) == 1


def args_text(args: Args) -> str:
    return json_text(as_json(args))
