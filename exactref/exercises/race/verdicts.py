"""From arguments to counts and verdicts: the filter first, exact work only where it must."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cache, partial

from exactref.errors import ExactrefError, InputError, located
from exactref.exercises.race import decisions
from exactref.exercises.race.exact import NEVER, least_gap, public_count, settle
from exactref.exercises.race.filter import Enclosures, enclose
from exactref.exercises.race.floats import float_counts
from exactref.exercises.race.fragility import find_fragility
from exactref.exercises.race.inputs import RUNS, read_inputs, read_row, stored_row
from exactref.exercises.race.proof import Span, narrow_by_exact_steps, span_by_bands
from exactref.numbers.reading import OTHER_READING, Reading
from exactref.numbers.rounding import FLOAT64, FORMATS, to_fmpq
from exactref.records import Answer, Args, Case, CaseResult, Settings, case_place

BATCH = 64  # Cases a kernel call: enough to share its overhead, few enough to stay in cache.

_COUNTS = [public_count(count) for count in range(NEVER + 1)]
_ONLY = [(count, count) for count in _COUNTS]
_shared_float = cache(float)  # Results share what they can, since there may be millions.
_PLACES = [{"run": run, "step": step} for run in RUNS for step in range(NEVER)]


def exact_counts(args: Args, reading: Reading) -> list[int | None]:
    found = enclose([read_row(args)], FLOAT64)
    (least,), (most,) = (end.tolist() for end in decisions.exact_spans(found))
    return _counts(args, reading, found, 0, least, most)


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
    found = wide = enclose(rows, FLOAT64)
    exact = proved = decisions.exact_spans(found)
    if settings.precision != "float64":
        wide = enclose(rows, FORMATS[settings.precision])
        proved = decisions.exact_spans(wide)
    faithful = decisions.faithful_least(wide, proved[0]), proved[1]
    columns = *exact, *faithful, *decisions.margin_bounds(found)

    for index, (case, least, most, first, last, low, high, place) in enumerate(
        zip(cases, *(column.tolist() for column in columns), strict=True)
    ):
        margin: float | Decimal | None
        digits = f"{low:.2e}"
        if first == last and digits == f"{high:.2e}" and high < float("inf"):
            margin, (plain, momentum) = _shared_float(digits), first
            yield CaseResult(
                case,
                [_COUNTS[plain], _COUNTS[momentum]],
                "safe",
                margin,
                _PLACES[place],
                margin < settings.near,
                (_ONLY[plain], _ONLY[momentum]),
            )
            continue
        with located(case_place(case)):
            margin, margin_at = _margin(case.args, settings.reading, found, index, high)
            expected = _counts(case.args, settings.reading, found, index, least, most)
            near = margin is not None and margin < settings.near
            result = CaseResult(case, expected, "safe", margin, margin_at, near)
            other = OTHER_READING[settings.reading]
            yield _judge(
                result,
                list(zip(first, last, strict=True)),
                bool(wide.usable[index]),
                settings,
                partial(_counts, case.args, other, found, index, least, most),
            )


def _counts(
    args: Args, reading: Reading, found: Enclosures, index: int, least: list[int], most: list[int]
) -> list[int | None]:
    if least != most or reading != "written":
        inputs = read_inputs(args, reading)
        tol = to_fmpq(inputs.tol)
        least = [
            settle(run, tol, least[i], decisions.open_steps(found, index, i, least[i]))
            for i, run in enumerate(inputs.runs())
        ]
    return [_COUNTS[count] for count in least]


def _margin(
    args: Args, reading: Reading, found: Enclosures, index: int, most: float
) -> tuple[float | Decimal | None, Args | None]:
    inputs = read_inputs(args, reading)
    if not inputs.tol:  # A tol under the float range is stored as zero.
        return None, None
    places = decisions.closest_places(found, index, most)
    margin, (run, step) = least_gap(inputs.runs(), to_fmpq(inputs.tol), places)
    in_range = not margin or abs(margin.adjusted()) < 308
    return float(margin) if in_range else margin, _PLACES[run * NEVER + step]


def _judge(
    result: CaseResult,
    spans: list[Span],
    filtered: bool,
    settings: Settings,
    other_answer: Callable[[], Answer],
) -> CaseResult:
    """Work on the spans that the filter left open, from the cheapest means to the dearest."""
    form, inputs = FORMATS[settings.precision], read_inputs(result.case.args)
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
    if not (is_safe or settings.witnesses):
        is_safe = filtered and narrow(use_bands=True)
        result = result._replace(verdict="safe" if is_safe else "unproven")
    elif not is_safe:
        floats = float_counts(stored_row(inputs), form.name, [most for _, most in spans])
        with suppress(InputError):  # No double stores some numbers.
            floats[f"the {OTHER_READING[settings.reading]} reading"] = other_answer()
        fragility = find_fragility(result.case.args, result.expected, floats, form)
        if fragility:
            result = result._replace(verdict="fragile", fragility=fragility, floats=floats)
        elif not (filtered and narrow(use_bands=True)):
            result = result._replace(verdict="unproven", floats=floats)
    return result._replace(proved=tuple((_COUNTS[least], _COUNTS[most]) for least, most in spans))
