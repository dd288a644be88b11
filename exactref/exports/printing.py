"""Short expressions that print alike for every right solution, for graders that compare text.

Right solutions differ in their last digits, and in giving tuples, arrays or NumPy scalars.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from exactref.answers import leaves
from exactref.exports.bundles import FairTest, literal
from exactref.records import Answer, Tolerance

# Rounding may be this much coarser than a float's tolerance, and must show five digits.
MOST_LOOSENING = 1000
COARSEST_UNIT = 1e-4
LONGEST_PRINTABLE_BITS = 14_000  # Python refuses to print an int of over 4,300 digits.


class _Rounding(NamedTuple):
    template: str  # Python, with {} for the float.
    apply: Callable[[float], float]
    unit: Callable[[float], float]  # The spacing of its results near a value.


class _TooIrregular(Exception):
    """No short expression prints this answer."""


def printed_expression(test: FairTest, call: str) -> str | None:
    """Wrap `call` so that printing it is fair, or give None if nothing short will do."""
    expected, tolerance = test.expected, Tolerance(*(test.tolerance or (0.0, 0.0)))
    values = list(leaves(expected))
    floats = [value for value in values if isinstance(value, float)]
    if not isinstance(expected, list | tuple | dict) and not floats and not _is_huge(expected):
        return call
    is_short_list = isinstance(expected, list | tuple) and 0 < len(expected) < 5
    if is_short_list and all(map(_is_count, expected)):
        return f"'[{', '.join(['%s'] * len(expected))}]' % tuple({call})"
    if template := _float_template([x for x in floats if math.isfinite(x)], tolerance):
        try:
            return _view(expected, call, template)
        except _TooIrregular:
            return None
    if len(floats) == len(values) and _is_rectangular(expected):
        return _snapped(expected, call, tolerance)
    return None


def _is_huge(value: Answer) -> bool:
    return type(value) is int and value.bit_length() > LONGEST_PRINTABLE_BITS


def _is_count(value: Answer) -> bool:
    return isinstance(value, int | None) and not _is_huge(value)


def _is_rectangular(answer: Answer) -> bool:
    try:
        return np.array(answer).dtype == float
    except ValueError:
        return False


def _view(answer: Answer, source: str, float_template: str) -> str:
    """Write Python that rebuilds, from built-in values, a result that is shaped like `answer`."""
    if isinstance(answer, float):
        return float_template.replace("{}", source)
    if isinstance(answer, list | tuple):
        views = {_view(item, "x", float_template) for item in answer} or {"x"}
        if len(views) == 1:
            return f"[{views.pop()} for x in {source}]"
        items = [_view(item, f"r[{n}]", float_template) for n, item in enumerate(answer)]
        return f"(lambda *r: [{', '.join(items)}, *r[{len(items)}:]])(*{source})"
    if isinstance(answer, dict):
        views = {_view(item, "x", float_template) for item in answer.values()} or {"x"}
        if len(views) == 1 and (kinds := set(map(type, answer))) in ({str}, {int}):
            key = f"{kinds.pop().__name__}(k)"
            return f"{{{key}: {views.pop()} for k, x in sorted({source}.items())}}"
        if not all(isinstance(key, str | int) for key in answer):
            raise _TooIrregular
        items = [
            f"{literal(key)}: {_view(item, f'r[{literal(key)}]', float_template)}"
            for key, item in answer.items()
        ]
        return f"(lambda r: {{{', '.join(items)}}} if len(r) == {len(items)} else r)({source})"
    return f"hex({source})" if _is_huge(answer) else f"np.array({source}).tolist()"


def _float_template(floats: Sequence[float], tolerance: Tolerance) -> str | None:
    """Choose the finest rounding under which all that the tolerance allows prints alike."""
    allowed = [_allowed(tolerance, value) for value in floats]
    if not any(allowed):
        return "float({}) + 0.0"
    if tolerance.decimals is not None and tolerance == Tolerance.of_rounding(tolerance.decimals):
        return _template(_to_decimals(tolerance.decimals), floats)
    coarsest = COARSEST_UNIT * max(map(abs, floats)) or math.inf
    pairs = list(zip(floats, allowed, strict=True))

    def loosening(rounding: _Rounding) -> float:
        worst = 0.0
        for value, room in pairs:
            unit = rounding.unit(value)
            if rounding.apply(value - room) != rounding.apply(value + room) or unit > coarsest:
                return math.inf
            worst = max(worst, unit / room if room else math.inf if unit else 0.0)
        return worst

    best = min([*map(_to_decimals, range(20)), *map(_to_digits, range(5, 17))], key=loosening)
    return _template(best, floats) if loosening(best) <= MOST_LOOSENING else None


def _allowed(tolerance: Tolerance, value: float) -> float:
    """A result that is rounded before it is compared may lie half a unit further off."""
    if tolerance.decimals is None:
        return tolerance.allowed(value)
    return tolerance.allowed(value) + Tolerance.of_rounding(tolerance.decimals).atol


def _template(rounding: _Rounding, floats: Sequence[float]) -> str:
    return rounding.template + " + 0.0" * (0 in map(rounding.apply, floats))  # Never -0.0.


def _to_decimals(count: int) -> _Rounding:
    return _Rounding(
        f"round(float({{}}), {count})", lambda x: round(x, count), lambda x: 0.1**count
    )


def _to_digits(count: int) -> _Rounding:
    def unit(x: float) -> float:
        return 10.0 ** (math.floor(math.log10(abs(x))) + 1 - count) if x else 0.0

    return _Rounding(f"float('%.{count}g' % {{}})", lambda x: float(f"{x:.{count}g}"), unit)


def _snapped(expected: Answer, call: str, tolerance: Tolerance) -> str:
    """Where no rounding will do, let each float within its tolerance print as the expected one."""
    result = f"np.array({call}, float)"
    if tolerance.decimals is not None:
        result += f".round({tolerance.decimals})"
    close = f"np.isclose(r, e, {tolerance.rtol}, {tolerance.atol}) & (r.shape == np.shape(e))"
    return f"(lambda r, e: np.where({close}, e, r).tolist())({result}, {literal(expected)})"
