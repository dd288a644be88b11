"""What can be said of wrong floats from their digits and their size alone."""

import math
from collections.abc import Iterator, Sequence

from exactref.answers import agrees, error_of, is_finite, leaves, leaves_of_each
from exactref.auditing.judging import Attempt
from exactref.numbers.rounding import BFLOAT16, FLOAT16, FLOAT32, Format
from exactref.numbers.text import rounded_up
from exactref.records import Tolerance

FLOAT32_ERROR = Tolerance(1e-4, 0)
FEWEST_VALUES = 4  # Fewer may all fit a narrow format by chance.


def decimals_hint(attempts: Sequence[Attempt]) -> str | None:
    pairs = [(want, have) for attempt in attempts for _, want, have in _misses(attempt)]
    for decimals in range(1, 13) if any(have for _, have in pairs) else ():
        if all(round(h, decimals) == h and abs(h - w) < 10**-decimals for w, h in pairs):
            return f"Its results are the right ones, rounded to {decimals} decimals."
    return None


def narrow_format(attempts: Sequence[Attempt], precision: Format) -> Format | None:
    """Find a format under the precision that all results come in: by dtype, or by every bit."""
    replies = [attempt.reply for attempt in attempts if not attempt.reply.failure]
    dtypes = {reply.dtype for reply in replies}
    narrower = [form for form in (BFLOAT16, FLOAT16, FLOAT32) if form.bits < precision.bits]
    values = {x for reply in replies for x in leaves(reply.value) if isinstance(x, float)}
    values = set(filter(is_finite, values))
    misses = {have for attempt in attempts for _, _, have in _misses(attempt)}
    for form in narrower:
        if dtypes == {form.name}:
            return form
    for form in narrower if len(misses) >= FEWEST_VALUES else ():
        if all(form.round(x) == x for x in values):
            # What is left after a cancellation is short too, but not of one length.
            shorter = form._replace(bits=form.bits - 3)
            return form if 2 * sum(shorter.round(x) != x for x in misses) >= len(misses) else None
    return None


def errs_as_float32(attempts: Sequence[Attempt]) -> bool:
    """Tell whether the results are float32 arrays, most with no more error than that explains."""
    returned = [attempt for attempt in attempts if not attempt.reply.failure]
    near = sum(agrees(a.result.expected, a.reply.value, FLOAT32_ERROR) for a in returned)
    return {a.reply.dtype for a in returned} == {"float32"} and 2 * near > len(returned)


def size_hint(attempts: Sequence[Attempt], precision: Format) -> str | None:
    """Quote the error that is furthest past its proved bound, with that bound."""
    sizes = [
        (error_of(want, have), bound, attempt.result.id)
        for attempt in attempts
        for index, want, have in _misses(attempt)
        if (bound := (attempt.result.proved or {index: math.inf})[index]) < math.inf
    ]
    if not sizes:
        return None
    error, bound, case = max(sizes, key=lambda each: each[0] / (each[1] or math.inf))
    return (
        f"On case {case} its error is {error:.2g}. In {precision.name}, the "
        f"reference's formula errs there by at most {rounded_up(bound, 2):g}."
    )


def _misses(attempt: Attempt) -> Iterator[tuple[int, float, float]]:
    """Yield each finite wrong float. A run with a wrong count took another path, and has none."""
    if (attempt.verdict, attempt.fault) != ("wrong", "value"):
        return
    pairs = list(leaves_of_each(attempt.result.expected, attempt.reply.value))
    if all(isinstance(want, float) or want == have for want, have in pairs):
        for index, (want, have) in enumerate(pairs):
            is_number = isinstance(want, float) and is_finite(want) and is_finite(have)
            if is_number and not agrees(want, have, attempt.result.tolerance):
                yield index, want, float(have)
