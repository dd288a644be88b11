"""Naming the known mistake behind a solution's answers, and the precision that they suggest."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import starmap
from statistics import median

import numpy as np

from exactref.answers import agrees, is_finite, leaves_of_each, rounded, same_shape
from exactref.auditing.judging import FAILING, Attempt
from exactref.numbers.rounding import FLOAT32
from exactref.records import Answer, Args, Mistake

# A mistake's floats come from another order of operations than a solution's, so they match
# when they are far closer to each other than to the right answer.
CLOSER = 1e-3
# Two float32 runs err by different amounts of one size, and part ways on knife-edge counts.
NOISE_RATIO, NOISE_SHARE = 100, 0.8
SPARED_SHARE = 0.25  # Cases that a solution may pass and its mistake fail, for each that both fail.
MOST_SECONDS = 30  # For the whole catalogue on an author's cases.

Match = Callable[[Sequence[Attempt], Sequence[Answer]], bool]


class Catalogue:
    """What known mistakes answer on one list of cases, each computed when first needed."""

    def __init__(self, mistakes: Sequence[Mistake], inputs: Sequence[Args]) -> None:
        self._mistakes = mistakes
        self._answers = cache(lambda mistake: mistake.answers(inputs))

    @cached_property
    def is_affordable(self) -> bool:
        """Tell from one mistake whether all can be run. A case may have a million steps."""
        start = time.process_time()
        self._answers(self._mistakes[0])
        return (time.process_time() - start) * len(self._mistakes) < MOST_SECONDS

    def explaining(
        self, attempts: Sequence[Attempt], among: Sequence[Mistake] | None = None
    ) -> Iterator[Mistake]:
        """Yield the mistakes that give these answers, an attempt a case, the likeliest first."""
        faults = {attempt.fault for attempt in attempts if attempt.verdict in FAILING}
        matches: list[tuple[Match, str]] = []
        if faults - {"container", "dtype"}:
            matches.append((_gives_all, ""))
        if "value" in faults:
            matches += [(_gives_all_wrong, ""), (_errs_alike, "float32")]
        for match, prefix in matches:
            for mistake in self._mistakes if among is None else among:
                if mistake.name.startswith(prefix) and match(attempts, self._answers(mistake)):
                    yield mistake


def precision_hint(attempts: Sequence[Attempt], explained: bool) -> str | None:
    """Say what the size and the digits of wrong floats suggest. If `explained`, guess nothing."""
    pairs = [
        (want, float(have))
        for attempt in attempts
        if attempt.has_wrong_value and _counts_agree(attempt)
        for want, have in leaves_of_each(attempt.result.expected, attempt.reply.value)
        if isinstance(want, float) and 0 < abs(want) < math.inf and is_finite(have)
        if not agrees(want, have, attempt.result.tolerance)
    ]
    if not pairs:
        return None
    error = median(abs(have / want - 1) for want, have in pairs)
    for decimals in range(1, 13):
        cut = (round(h, decimals) == h and abs(h - w) < 10**-decimals for w, h in pairs)
        if any(have for _, have in pairs) and all(cut):
            return f"Its results are the right ones, rounded to {decimals} decimals."
    size = f"Its wrong values are typically off by {error:.1e} of their size"
    with np.errstate(over="ignore"):
        for kind, most in [(np.float16, 0.2), (np.float32, 1e-3)]:
            if error < most and all(np.array(have, kind).item() == have for _, have in pairs):
                return f"{size}, and each fits in {kind.__name__}: it works in that precision."
    if explained and error < 1e-5:
        return f"{size}."
    if error < 1e-11:
        return f"{size}: float64, in a form that loses more digits than the plain update."
    if error < 1e-5:
        return f"{size}, which suggests an input or a step held in float32."
    return f"{size}, too much for float32 or float64 rounding."


def _counts_agree(attempt: Attempt) -> bool:
    """A run that took another path says nothing about precision."""
    pairs = leaves_of_each(attempt.result.expected, attempt.reply.value)
    return all(isinstance(want, float) or want == have for want, have in pairs)


def _gives_all(attempts: Sequence[Attempt], answers: Sequence[Answer]) -> bool:
    return all(map(_gives, attempts, answers))


def _gives_all_wrong(attempts: Sequence[Attempt], answers: Sequence[Answer]) -> bool:
    """Match a solution that also raises now and then, or skips its mistake in a special case."""
    returned = [
        (a, answer) for a, answer in zip(attempts, answers, strict=True) if not a.reply.failure
    ]
    wrong = [pair for pair in returned if pair[0].verdict == "wrong"]
    if 2 * len(returned) <= len(attempts) or not all(_gives(*pair) for pair in wrong):
        return False
    return sum(not _gives(*pair) for pair in returned) <= len(wrong) * SPARED_SHARE


def _gives(attempt: Attempt, answer: Answer) -> bool:
    result, reply = attempt.result, attempt.reply
    if attempt.verdict in ("rounding", "undecided"):
        return True  # Here the answer hangs on the order of operations, so it tells nothing.
    if isinstance(answer, BaseException) or reply.failure:
        return reply.exception_name == type(answer).__name__
    if not same_shape(answer, reply.value):
        return False
    if not same_shape(result.expected, answer):
        return all(_near(0.0, theirs, have) for theirs, have in leaves_of_each(answer, reply.value))
    answers = result.expected, rounded(answer, result.tolerance), attempt.got
    return all(
        agrees(want, theirs, result.tolerance)
        if agrees(want, have, result.tolerance)
        else _near(want, theirs, have)
        for want, theirs, have in leaves_of_each(*answers)
    )


def _near(want: Answer, theirs: Answer, have: Answer) -> bool:
    if isinstance(theirs, range):
        return type(have) is int and have in theirs
    if not (isinstance(theirs, float) and isinstance(want, float)):
        return type(theirs) is type(have) and bool(theirs == have)
    if type(have) not in (int, float):
        return False
    if not (is_finite(theirs) and is_finite(have)):
        return is_finite(theirs) == is_finite(have)
    return bool(abs(have - theirs) <= CLOSER * abs(theirs - want))


def _errs_alike(attempts: Sequence[Attempt], answers: Sequence[Answer]) -> bool:
    votes = [
        _is_like_noise(attempt, answer)
        for attempt, answer in zip(attempts, answers, strict=True)
        if attempt.has_wrong_value
    ]
    return sum(votes) >= NOISE_SHARE * len(votes)


def _is_like_noise(attempt: Attempt, answer: Answer) -> bool:
    """Tell whether `answer` is wrong too, by errors not far smaller than the attempt's."""

    def alike(want: Answer, theirs: Answer, have: Answer) -> bool:
        if not all(isinstance(x, float) and math.isfinite(x) for x in (want, theirs, have)):
            return _near(want, theirs, have)
        floor = abs(want) * FLOAT32.unit
        return bool(abs(have - want) <= NOISE_RATIO * max(abs(theirs - want), floor))

    expected = attempt.result.expected
    if not same_shape(expected, answer) or agrees(expected, answer, attempt.result.tolerance):
        return False
    return all(starmap(alike, leaves_of_each(expected, answer, attempt.reply.value)))
