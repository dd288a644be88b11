"""Making a failing input small, while it stays fair and fails in the same way."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from exactref.answers import agrees, rounded
from exactref.auditing.judging import Attempt, Judge
from exactref.auditing.protocol import Call, Reply, as_json
from exactref.files.json_text import json_text
from exactref.generation import fair_results, simpler
from exactref.records import FAIR, Args

BATCH = 12  # Candidates for one process.
MOST_BATCHES = 60
MOST_SECONDS = 5.0  # Only a slow solution meets this, so results repeat for the rest.

Run = Callable[[Sequence[Call]], list[Reply]]


def plainest(attempts: Sequence[Attempt]) -> Attempt:
    """Choose the failure that is best to start from: on a fair case, and short."""
    return min(
        attempts,
        key=lambda a: (a.reply.skipped, a.result.verdict not in FAIR, len(_text(a.call.args))),
    )


def shrink(failure: Attempt, judge: Judge, run: Run, like: Sequence[Args]) -> Attempt:
    """Find a smaller failure that keeps whatever the inputs in `like` all share."""
    smallest, deadline = failure, time.monotonic() + MOST_SECONDS
    seen = {_text(failure.result.case.args)}
    proposals = _unseen(judge, failure, seen, like)
    form = -1 if failure.call.arrays else 0  # Of `calls`, the one with arrays comes last.
    for _ in range(MOST_BATCHES):
        batch = list(islice(proposals, BATCH))
        if not batch or time.monotonic() > deadline:
            break
        results = fair_results(judge.exercise, batch, judge.precision)
        calls = [judge.calls(result.case.args, result)[form] for result in results]
        for attempt in map(judge.judge, results, calls, run(calls)):
            if _fails_alike(failure, attempt):
                smallest, proposals = attempt, _unseen(judge, attempt, seen, like)
                break
            seen.add(_text(attempt.result.case.args))
        seen.add(_text(smallest.result.case.args))
    return smallest


def _unseen(judge: Judge, attempt: Attempt, seen: set[str], like: Sequence[Args]) -> Iterator[Args]:
    proposals = simpler(judge.exercise, attempt.result.case.args, like)
    return (args for args in proposals if _text(args) not in seen)


def _fails_alike(first: Attempt, other: Attempt) -> bool:
    kinds = [(a.verdict, a.fault, a.reply.exception_name) for a in (first, other)]
    if kinds[0] != kinds[1] or other.fault != "value":
        return kinds[0] == kinds[1]
    # A candidate comes with a tight tolerance, and must fail the author's own as well.
    tolerance = first.result.tolerance
    expected, got = (rounded(x, tolerance) for x in (other.result.expected, other.reply.value))
    return not agrees(expected, got, tolerance)


def _text(args: Args) -> str:
    return json_text(as_json(args))
