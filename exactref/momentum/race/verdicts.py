"""Verdicts on races: the filter in batches, and slower means only for what it leaves open."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from exactref.collector import collector_paused
from exactref.errors import ExactrefError, located
from exactref.momentum.intervals import Floats
from exactref.momentum.race.filter import Filtered, filter_races
from exactref.momentum.race.fixes import Fixes
from exactref.momentum.race.inputs import NEVER, RUNS, public_count, read_row
from exactref.momentum.race.open_cases import OpenRace
from exactref.numbers.rounding import FLOAT64, FORMATS, Format
from exactref.records import Case, CaseResult, Doubt, Settings, case_place

BATCH = 1024  # Cases a filter call: enough to share its overhead, few enough to stay in cache.
REAL_ROUNDING = 4  # Bits by which real runs stay inside the bound, which is for the worst one.
_OUTWARD = 1 + 1e-14  # Covers the rounding of a power of ten and a quotient.

# Results share what they can, since there may be millions.
_COUNTS = [public_count(count) for count in range(NEVER + 1)]
_ONLY = [(count, count) for count in _COUNTS]
_PLACES = [{"run": run, "step": step} for run in RUNS for step in range(NEVER)]


def prove(cases: Sequence[Case], settings: Settings) -> Iterator[CaseResult | Doubt]:
    for first in range(0, len(cases), BATCH):
        yield from _prove_batch(cases[first : first + BATCH], settings)


@collector_paused()
def _prove_batch(cases: Sequence[Case], settings: Settings) -> list[CaseResult | Doubt]:
    rows, form = _read_rows(cases), FORMATS[settings.precision]
    # A narrower format widens the enclosures too far to give three digits of the margin.
    sharp = filter_races(rows, FLOAT64)
    found = sharp if form == FLOAT64 else filter_races(rows, form, margins=False)
    results: list[CaseResult | Doubt] = []
    unlikely, fixes = _beyond_real_rounding(rows, found, form), Fixes(form)
    answered = _sharp_results(cases, sharp, settings.near)
    for i, (result, proved) in enumerate(zip(answered, found.proved.tolist(), strict=True)):
        if result and proved:
            results.append(result)
            continue
        with located(case_place(cases[i])):
            race = OpenRace(cases[i], settings, found, i)
            results.append(race.prove(result or race.answer(sharp, i), fixes, i in unlikely))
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
    margins = _three_digits(sharp.margin_low, sharp.margin_high)
    columns = sharp.proved, *sharp.least.T, sharp.margin_place
    for case, margin, is_proved, plain, momentum, place in zip(
        cases, margins, *(column.tolist() for column in columns), strict=True
    ):
        if is_proved and margin:
            expected, proved = [_COUNTS[plain], _COUNTS[momentum]], (_ONLY[plain], _ONLY[momentum])
            yield CaseResult(case, expected, "safe", margin, _PLACES[place], margin < near, proved)
        else:
            yield None


@np.errstate(all="ignore")
def _three_digits(low: Floats, high: Floats) -> Iterator[float]:
    """Give what all numbers from `low` to `high` round to, or 0 if they differ."""
    power = np.floor(np.log10(low)) - 2
    unit = 10.0**power
    digits = np.rint(low / unit / _OUTWARD)
    is_known = digits == np.rint(high / unit * _OUTWARD)
    return map(_decimal, *np.where(is_known, [digits, power], 0).astype(int).tolist())


@cache
def _decimal(digits: int, power: int) -> float:
    return float(f"{digits}e{power}")


def _beyond_real_rounding(rows: Floats, found: Filtered, form: Format) -> set[int]:
    """Find the open cases that a slightly wider format proves, so that no witness is likely."""
    if form == FLOAT64 or not len(left := np.flatnonzero(found.usable & ~found.proved)):
        return set()
    wider = form._replace(bits=form.bits + REAL_ROUNDING)
    return set(left[filter_races(rows[left], wider, margins=False).proved].tolist())
