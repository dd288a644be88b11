"""Verdicts on races: the filter in batches, and slower proofs only for what it leaves open."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial

from exactref.errors import ExactrefError, InputError, located
from exactref.momentum.race import decisions
from exactref.momentum.race.answers import ExactRace
from exactref.momentum.race.exact import NEVER, public_count
from exactref.momentum.race.filter import enclose
from exactref.momentum.race.floats import float_counts
from exactref.momentum.race.fragility import cause_of, promising_changes
from exactref.momentum.race.inputs import RUNS, read_inputs, read_row, stored_row
from exactref.momentum.race.proof import Span, narrow_by_exact_steps, span_by_bands
from exactref.numbers.reading import OTHER_READING
from exactref.numbers.rounding import FLOAT64, FORMATS, to_fmpq
from exactref.numbers.text import float_if_it_fits
from exactref.records import Answer, Case, CaseResult, Doubt, Settings, case_place

BATCH = 64  # Cases a kernel call: enough to share its overhead, few enough to stay in cache.

_OPEN = "The error bound of a loss that decides the count reaches across tol."
_COUNTS = [public_count(count) for count in range(NEVER + 1)]
_ONLY = [(count, count) for count in _COUNTS]
_shared_float = cache(float)  # Results share what they can, since there may be millions.
_PLACES = [{"run": run, "step": step} for run in RUNS for step in range(NEVER)]


def prove(cases: Sequence[Case], settings: Settings) -> Iterator[CaseResult | Doubt]:
    for first in range(0, len(cases), BATCH):
        yield from _prove_batch(cases[first : first + BATCH], settings)


def _prove_batch(cases: Sequence[Case], settings: Settings) -> Iterator[CaseResult | Doubt]:
    case = cases[0]
    try:
        rows = [read_row((case := each).args) for each in cases]
    except ExactrefError:
        with located(case_place(case)):
            raise
    found = enclose(rows, FORMATS[settings.precision])
    least, most = decisions.exact_spans(found)
    # A narrower format widens the enclosures too far to give three digits of the margin.
    sharp = found if settings.precision == "float64" else enclose(rows, FLOAT64)
    faithful = decisions.faithful_least(found, least)
    columns = found.usable, faithful, most, *decisions.margin_bounds(sharp)

    for case, filtered, first, last, low, high, place in zip(
        cases, *(column.tolist() for column in columns), strict=True
    ):
        digits = f"{low:.2e}"
        if first == last and digits == f"{high:.2e}" and high < math.inf:
            margin, (plain, momentum) = _shared_float(digits), first
            expected, near = [_COUNTS[plain], _COUNTS[momentum]], margin < settings.near
            proved = _ONLY[plain], _ONLY[momentum]
            yield CaseResult(case, expected, "safe", margin, _PLACES[place], near, proved)
        else:
            with located(case_place(case)):
                spans = list(zip(first, last, strict=True))
                yield _prove_open(_exact_result(case, settings), spans, filtered, settings)


def _exact_result(case: Case, settings: Settings) -> CaseResult:
    race = ExactRace(read_inputs(case.args, settings.reading))
    result = CaseResult(case, race.counts(), "unproven")
    if not (closest := race.margin()):
        return result
    digits, (run, step) = closest
    margin = float_if_it_fits(digits)
    place = _PLACES[run * NEVER + step]
    return result._replace(margin=margin, margin_at=place, near=margin < settings.near)


def _prove_open(
    result: CaseResult, spans: list[Span], filtered: bool, settings: Settings
) -> CaseResult | Doubt:
    """Work on the spans that the filter left open, from the cheapest means to the dearest."""
    form, args = FORMATS[settings.precision], result.case.args
    inputs = read_inputs(args)
    runs, tol = inputs.runs(), to_fmpq(inputs.tol)

    def narrow(use_bands: bool) -> bool:
        for i, run in enumerate(runs):
            least, most = spans[i]
            if use_bands and least < most:
                first, last = span_by_bands(run, tol, form)
                least, most = max(least, first), min(most, last)
            spans[i] = narrow_by_exact_steps(run, tol, form, (least, most))
        return all(least == most for least, most in spans)

    def finished(is_safe: bool) -> CaseResult:
        proved = tuple((_COUNTS[least], _COUNTS[most]) for least, most in spans)
        if is_safe:
            return result._replace(verdict="safe", proved=proved)
        return result._replace(proved=proved, reason=_OPEN)

    def float_runs() -> Iterator[dict[str, Answer]]:
        floats = float_counts(stored_row(inputs), form.name, [most for _, most in spans])
        other = OTHER_READING[settings.reading]
        with suppress(InputError):  # No double stores some numbers.
            floats[f"the {other} reading"] = ExactRace(read_inputs(args, other)).counts()
        yield floats

    if narrow(use_bands=not filtered):
        return finished(True)
    return Doubt(
        finished(False),
        float_runs,
        partial(cause_of, args, result.expected, form),
        partial(promising_changes, args, form),
        lambda: finished(filtered and narrow(use_bands=True)),
    )
