"""Verdicts on races: the filter in batches, and slower proofs only for what it leaves open."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

from exactref.errors import ExactrefError, InputError, located
from exactref.exercises.race import decisions
from exactref.exercises.race.answers import ExactRace
from exactref.exercises.race.exact import NEVER, public_count
from exactref.exercises.race.filter import enclose
from exactref.exercises.race.floats import float_counts
from exactref.exercises.race.fragility import find_fragility
from exactref.exercises.race.inputs import RUNS, read_inputs, read_row, stored_row
from exactref.exercises.race.proof import Span, narrow_by_exact_steps, span_by_bands
from exactref.numbers.reading import OTHER_READING
from exactref.numbers.rounding import FLOAT64, FORMATS, to_fmpq
from exactref.numbers.text import float_if_it_fits
from exactref.records import Case, CaseResult, Settings, case_place

BATCH = 64  # Cases a kernel call: enough to share its overhead, few enough to stay in cache.

_COUNTS = [public_count(count) for count in range(NEVER + 1)]
_ONLY = [(count, count) for count in _COUNTS]
_shared_float = cache(float)  # Results share what they can, since there may be millions.
_PLACES = [{"run": run, "step": step} for run in RUNS for step in range(NEVER)]


def assess(cases: Sequence[Case], settings: Settings) -> list[CaseResult]:
    results: list[CaseResult] = []
    for first in range(0, len(cases), BATCH):
        results += _assess_batch(cases[first : first + BATCH], settings)
    return results


def _assess_batch(cases: Sequence[Case], settings: Settings) -> Iterator[CaseResult]:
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
                yield _judge(_exact_result(case, settings), spans, filtered, settings)


def _exact_result(case: Case, settings: Settings) -> CaseResult:
    race = ExactRace(read_inputs(case.args, settings.reading))
    result = CaseResult(case, race.counts(), "unproven")
    if not (closest := race.margin()):
        return result
    digits, (run, step) = closest
    margin = float_if_it_fits(digits)
    place = _PLACES[run * NEVER + step]
    return result._replace(margin=margin, margin_at=place, near=margin < settings.near)


def _judge(result: CaseResult, spans: list[Span], filtered: bool, settings: Settings) -> CaseResult:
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

    is_safe = narrow(use_bands=not filtered)
    if not is_safe and settings.witnesses:
        floats = float_counts(stored_row(inputs), form.name, [most for _, most in spans])
        other = OTHER_READING[settings.reading]
        with suppress(InputError):  # No double stores some numbers.
            floats[f"the {other} reading"] = ExactRace(read_inputs(args, other)).counts()
        fragility = find_fragility(args, result.expected, floats, form)
        result = result._replace(floats=floats, fragility=fragility)
    if result.fragility:
        result = result._replace(verdict="fragile")
    elif is_safe or (filtered and narrow(use_bands=True)):
        result = result._replace(verdict="safe")
    return result._replace(proved=tuple((_COUNTS[least], _COUNTS[most]) for least, most in spans))
