"""The default tolerance, the one that a case needs, and what to say of the one that it has."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from exactref.accuracy import spacing
from exactref.answers import error_of, is_finite, leaves, leaves_of_each, plain, same_shape
from exactref.numbers.rounding import FORMATS, SLACK, Format
from exactref.numbers.text import rounded_up
from exactref.records import UNCLAIMED, Answer, CaseResult, Settings, Tolerance

# One float32 slip in a float64 solution costs about 1e-8; honest rounding stays near 1e-15.
DEFAULT_RTOL = {"float64": 1e-10, "float32": 1e-4, "float16": 0.02, "bfloat16": 0.1}
LOOSEST_16_BIT = 0.25  # Of the largest entry. A proved error beyond it is no useful tolerance.
ROOM_OVER_RUNS = 4  # Times the errors of a few real runs, where they must stand in for a proof.
NOISE = 0.05  # Of the largest input: what may be left in an answer that is near zero.
FAR_TOO_LOOSE = 1e-3  # Of the largest entry, and over a thousand times what is needed.

Sized = Sequence[tuple[float, float]]  # For each float of an answer, its size and its error.


def default_tolerance(
    sizes: Sequence[float], form: Format, rtol: float | None, atol: float | None
) -> Tolerance:
    rtol = DEFAULT_RTOL[form.name] if rtol is None else rtol
    if atol is not None:
        return Tolerance(rtol, atol)
    # An entry that cancels to nothing is judged on the scale of the largest one.
    scale = max((size for size in sizes if 0 < size < math.inf), default=0.01)
    return Tolerance(rtol, float(f"{rtol * scale / (10 if form.is_16_bit else 100):.0e}"))


def from_errors(pairs: Sized, form: Format) -> Tolerance | None:
    """With 16 bits no one tolerance suits most cases, so the proved errors set it."""
    tolerance, scale = covering(pairs), max(size for size, _ in pairs)
    is_useful = tolerance.allowed(scale) <= LOOSEST_16_BIT * scale
    return tolerance._replace(rtol=max(tolerance.rtol, 2 * form.unit)) if is_useful else None


def from_runs(result: CaseResult, runs: Sequence[Answer]) -> Tolerance | None:
    """Widen atol to cover real runs with room, while it stays small beside the data."""
    errors = [
        error_of(want, have)
        for run in runs
        if same_shape(result.expected, run)
        for want, have in leaves_of_each(result.expected, run)
        if isinstance(want, float)
    ]
    lists = [value for value in result.case.args.values() if isinstance(value, list)]
    sizes = [abs(x) for x in leaves([result.expected, lists]) if is_finite(x)]
    answer = max((abs(x) for x in leaves(result.expected) if is_finite(x)), default=0)
    atol, tolerance = ROOM_OVER_RUNS * max(errors, default=0), result.tolerance
    if tolerance and tolerance.atol < atol <= max(
        LOOSEST_16_BIT * answer, NOISE * max([0, *sizes])
    ):
        return tolerance._replace(atol=rounded_up(atol, 1))
    return tolerance


@np.errstate(all="ignore")
def covering(pairs: Sized) -> Tolerance:
    """Find the rtol and atol, of two digits each, that cover the errors and allow least in all."""
    sizes, errors = np.array(pairs).T
    ratios = np.sort(errors[errors < sizes] / sizes[errors < sizes]).tolist()
    choices = {
        rounded_up(ratios[(len(ratios) - 1) * n // 8] * SLACK**2, 2) for n in range(9) if ratios
    }
    mean, errors = float(np.sum(sizes / len(pairs))), errors * SLACK**2

    def completed(rtol: float) -> Tolerance:
        rest = float((errors - rtol * sizes).max())
        return Tolerance(rtol, rounded_up(max(rest, 0), 2))

    # An rtol reads better, so it wins unless it is a good deal looser.
    options = map(completed, sorted({0.0, *choices}))
    return min(options, key=lambda each: each.rtol * mean + 1.2 * each.atol)


def sized_errors(result: CaseResult) -> Sized:
    pairs = zip(leaves(result.expected), result.proved or (), strict=False)
    return [(abs(x), error) for x, error in pairs if isinstance(x, float) and math.isfinite(x)]


def needed_tolerance(result: CaseResult) -> Tolerance | None:
    """Give the tolerance that the proved errors need, if there are any."""
    if result.tolerance is None or result.tolerance.decimals is not None:
        return None
    pairs = sized_errors(result)
    # A bound far beyond the answer itself is true, but no tolerance that anyone could use.
    scale = max([1.0, *(size for size, _ in pairs)])
    return covering(pairs) if pairs and all(error < scale for _, error in pairs) else None


def wider_tolerance(result: CaseResult) -> Tolerance | None:
    """Give the case's tolerance with enough atol, if that leaves it meaningful."""
    if result.tolerance is None or needed_tolerance(result) is None:
        return None
    sizes, errors = zip(*sized_errors(result), strict=True)
    if max(errors) >= FAR_TOO_LOOSE * (max(sizes) if max(sizes) > max(errors) else 1e-6):
        return None
    return result.tolerance._replace(atol=rounded_up(max(errors) * SLACK**2, 1))


def with_advice(result: CaseResult, settings: Settings) -> CaseResult:
    if result.tolerance is None:
        return result
    result = result._replace(needed=needed_tolerance(result))
    return result._replace(remarks=[*result.remarks, *_remarks(result, settings)])


def _remarks(result: CaseResult, settings: Settings) -> Iterator[str]:
    """Say if the tolerance is impossible or far too loose, or if the claim uses most of it."""
    tolerance, form = result.tolerance, FORMATS[settings.precision]
    if tolerance is None:
        return
    if share := _claims_share(result, tolerance):
        yield (
            f"The claimed value uses {share:.0%} of its tolerance, so a right solution that is "
            "judged against it may fail. Store the exact answer."
        )
    if result.case.tolerance is None or (needed := result.needed) is None:
        return
    pairs = sized_errors(result)
    need = f"It needs rtol {needed.rtol:g}, atol {needed.atol:g}."
    for size, error in pairs:
        gap = spacing(size, form)
        if size and tolerance.allowed(size) < min(gap, error):
            yield (
                f"The tolerance is impossible: it allows {tolerance.allowed(size):.2g} where "
                f"{form.name} values are {gap:.2g} apart. {need}"
            )
            return
    scale = max(size for size, _ in pairs)
    allowed = tolerance.allowed(scale)
    if scale and allowed >= max(FAR_TOO_LOOSE * scale, 1000 * needed.allowed(scale)):
        share_of_answer = f"{100 * allowed / scale:.2g}% of the answer"
        yield f"The tolerance is far too loose: it allows an error of {share_of_answer}. {need}"


def _claims_share(result: CaseResult, tolerance: Tolerance) -> float | None:
    claimed = result.case.claimed
    if claimed is UNCLAIMED or not same_shape(result.expected, claimed := plain(claimed)):
        return None
    shares = [
        error_of(want, have) / (tolerance.allowed(want) or math.ulp(0))
        for want, have in leaves_of_each(result.expected, claimed)
        if isinstance(want, float) and is_finite(want)
    ]
    return share if 0.5 < (share := max(shares, default=0)) <= 1 else None
