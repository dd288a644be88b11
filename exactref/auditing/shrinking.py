"""Making a failing input small, while it stays fair and fails in the same way."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, takewhile

from exactref import verdicts
from exactref.answers import is_finite, leaves
from exactref.auditing.case_sets import CaseSet
from exactref.auditing.judging import Ask, Attempt
from exactref.errors import ExactrefError
from exactref.records import FAIR, Args, Case, CaseResult, Tolerance

BATCH = 12  # Candidates for one process.
MOST_BATCHES = 60
MOST_SECONDS = (
    5.0  # Only a slow solution or a long case meets this, so results repeat for the rest.
)


def shrink(failure: Attempt, case_set: CaseSet, ask: Ask) -> Attempt:
    """Find a smaller failure that keeps whatever the audit's inputs all share."""
    seen = {repr(failure.call.args)}

    def unseen(attempt: Attempt) -> Iterator[Args]:
        proposals = case_set.simpler(attempt.result.case.args)
        return (args for args in proposals if repr(args) not in seen)

    smallest, proposals, deadline = failure, unseen(failure), time.monotonic() + MOST_SECONDS
    for _ in range(MOST_BATCHES):
        batch = list(islice(proposals, BATCH))
        if not batch or time.monotonic() > deadline:
            break
        in_time = takewhile(lambda _: time.monotonic() < deadline, batch)
        for attempt in ask(_fair(case_set, in_time, failure.result.tolerance)):
            seen.add(repr(attempt.call.args))
            if _fails_alike(failure, attempt):
                smallest, proposals = attempt, unseen(attempt)
                break
    return smallest


def _fair(
    case_set: CaseSet, batch: Iterable[Args], tolerance: Tolerance | None
) -> list[CaseResult]:
    """Keep the inputs that are valid, and fair at the tolerance of the failing case."""
    settings, results = case_set.settings._replace(witnesses=False), []
    for args in batch:
        with suppress(ExactrefError):
            case = Case("candidate", args, tolerance=tolerance)
            results += verdicts.assess(case_set.exercise, [case], settings)
    return [result for result in results if result.verdict in FAIR]


def _fails_alike(first: Attempt, other: Attempt) -> bool:
    return _symptoms(first) == _symptoms(other)


def _symptoms(attempt: Attempt) -> tuple[object, ...]:
    """A new NaN or infinity, on either side, shows a degenerate input and not the same bug."""
    answers = attempt.result.expected, attempt.reply.value
    finite = [all(is_finite(x) for x in leaves(each) if isinstance(x, float)) for each in answers]
    return attempt.verdict, attempt.fault, attempt.reply.exception_name, *finite
