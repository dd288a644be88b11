"""Verdicts on races: the filter in batches, and slower means only for what it leaves open."""

import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from exactref.errors import ExactrefError, located
from exactref.momentum.intervals import Floats
from exactref.momentum.race.counting import NEVER, public_count
from exactref.momentum.race.exact_race import ExactRace
from exactref.momentum.race.filter import Filtered, filter_races
from exactref.momentum.race.inputs import RUNS, read_inputs, read_row
from exactref.momentum.race.open_cases import OpenRace
from exactref.numbers.rounding import FLOAT64, FORMATS, Format
from exactref.numbers.text import float_if_it_fits
from exactref.records import Case, CaseResult, Doubt, Settings, case_place

BATCH = 512  # Cases a filter call: enough to share its overhead, few enough to stay in cache.
REAL_ROUNDING = 4  # Bits by which real runs stay inside the bound, which is for the worst one.

# Results share what they can, since there may be millions.
_COUNTS = [public_count(count) for count in range(NEVER + 1)]
_ONLY = [(count, count) for count in _COUNTS]
_shared_float = cache(float)
_PLACES = [{"run": run, "step": step} for run in RUNS for step in range(NEVER)]


def prove(cases: Sequence[Case], settings: Settings) -> Iterator[CaseResult | Doubt]:
    for first in range(0, len(cases), BATCH):
        yield from _prove_batch(cases[first : first + BATCH], settings)


def _prove_batch(cases: Sequence[Case], settings: Settings) -> list[CaseResult | Doubt]:
    rows, form = _read_rows(cases), FORMATS[settings.precision]
    # A narrower format widens the enclosures too far to give three digits of the margin.
    sharp = filter_races(rows, FLOAT64)
    found = sharp if form == FLOAT64 else filter_races(rows, form, margins=False)
    results: list[CaseResult | Doubt] = []
    unlikely = _beyond_real_rounding(rows, found, form)
    answered = _sharp_results(cases, sharp, settings.near)
    for i, (result, proved) in enumerate(zip(answered, found.proved.tolist(), strict=True)):
        if result and proved:
            results.append(result)
            continue
        with located(case_place(cases[i])):
            race = OpenRace(result or _exact_result(cases[i], settings), settings, found, i)
            results.append(race.prove(witness_unlikely=i in unlikely))
    return results


def _read_rows(cases: Sequence[Case]) -> Floats:
    numbers: list[float] = []
    try:
        for case in cases:
            numbers += read_row(case.args)
    except ExactrefError:
        with located(case_place(case)):
            raise
    return np.array(numbers, float).reshape(len(cases), -1)


def _sharp_results(
    cases: Sequence[Case], sharp: Filtered, near: float
) -> Iterator[CaseResult | None]:
    """Yield a safe result where the filter has both counts and three digits of the margin."""
    known = sharp.proved & (sharp.margin_high < math.inf)
    columns = known, *sharp.least.T, sharp.margin_low, sharp.margin_high, sharp.margin_place
    for case, is_known, plain, momentum, low, high, place in zip(
        cases, *(column.tolist() for column in columns), strict=True
    ):
        if is_known and (digits := f"{low:.2e}") == f"{high:.2e}":
            margin, expected = _shared_float(digits), [_COUNTS[plain], _COUNTS[momentum]]
            proved = _ONLY[plain], _ONLY[momentum]
            yield CaseResult(case, expected, "safe", margin, _PLACES[place], margin < near, proved)
        else:
            yield None


def _beyond_real_rounding(rows: Floats, found: Filtered, form: Format) -> set[int]:
    """Find the open cases that a slightly wider format proves, so that no witness is likely."""
    if form == FLOAT64 or not len(left := np.flatnonzero(found.usable & ~found.proved)):
        return set()
    wider = form._replace(bits=form.bits + REAL_ROUNDING)
    return set(left[filter_races(rows[left], wider, margins=False).proved].tolist())


def _exact_result(case: Case, settings: Settings) -> CaseResult:
    race = ExactRace(read_inputs(case.args, settings.reading))
    result = CaseResult(case, race.counts(), "unproven")
    if not (closest := race.margin()):
        return result
    digits, (run, step) = closest
    margin = float_if_it_fits(digits)
    place = _PLACES[run * NEVER + step]
    return result._replace(margin=margin, margin_at=place, near=margin < settings.near)
