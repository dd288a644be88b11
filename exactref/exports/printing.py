"""Short expressions that print alike for every right solution, for graders that compare text.

Right solutions differ in their last digits, and in giving tuples, arrays or NumPy scalars. Rounding
would hide that only by being looser than the tolerance, so a float that passes prints as the
expected one. The names `_r` and `_e` hold the result and the expected value.
"""

import math

import numpy as np

from exactref.answers import leaves
from exactref.exports.bundles import FairTest, literal
from exactref.records import Answer, Tolerance

LONGEST_PRINTABLE_BITS = 14_000  # Python refuses to print an int of over 4,300 digits.


class _TooIrregular(Exception):
    """No short expression prints this answer."""


def printed_expression(test: FairTest, call: str) -> str | None:
    """Wrap `call` so that printing it is fair, or give None if nothing short will do."""
    expected, tolerance = test.expected, Tolerance(*(test.tolerance or (0.0, 0.0)))
    if test.array_bits is not None:
        if _needs_comparing(expected, tolerance):
            # An array of ints is wrong even where the floats are whole.
            is_whole = all(value % 1 == 0 for value in leaves(expected))
            return _compared(expected, call, tolerance, " and 'float' in str(_r.dtype)" * is_whole)
        call += ".tolist()"
    if not isinstance(expected, list | tuple | dict | float) and not _is_huge(expected):
        return call
    is_short_list = isinstance(expected, list | tuple) and 0 < len(expected) < 5
    if is_short_list and all(map(_is_count, expected)):
        return f"'[{', '.join(['%s'] * len(expected))}]' % tuple({call})"
    try:
        return _view(expected, call, tolerance)
    except _TooIrregular:
        return None


def _is_huge(value: Answer) -> bool:
    return type(value) is int and value.bit_length() > LONGEST_PRINTABLE_BITS


def _is_count(value: Answer) -> bool:
    return isinstance(value, int | None) and not _is_huge(value)


def _view(answer: Answer, source: str, tolerance: Tolerance) -> str:
    """Write Python that rebuilds, from built-in values, a result that is shaped like `answer`."""
    if _needs_comparing(answer, tolerance):
        return _compared(answer, f"np.array({source}, float)", tolerance)
    if isinstance(answer, float):
        decimals = tolerance.decimals
        number = f"float({source})" if decimals is None else f"round(float({source}), {decimals})"
        return f"{number} + 0.0"  # Never -0.0.
    if isinstance(answer, list | tuple):
        views = {_view(item, "x", tolerance) for item in answer} or {"x"}
        if len(views) == 1:
            return f"[{views.pop()} for x in {source}]"
        items = [_view(item, f"r[{n}]", tolerance) for n, item in enumerate(answer)]
        return f"(lambda *r: [{', '.join(items)}, *r[{len(items)}:]])(*{source})"
    if isinstance(answer, dict):
        views = {_view(item, "x", tolerance) for item in answer.values()} or {"x"}
        if len(views) == 1 and (kinds := set(map(type, answer))) in ({str}, {int}):
            key = f"{kinds.pop().__name__}(k)"
            return f"{{{key}: {views.pop()} for k, x in sorted({source}.items())}}"
        if not all(isinstance(key, str | int) for key in answer):
            raise _TooIrregular
        items = [
            f"{literal(key)}: {_view(item, f'r[{literal(key)}]', tolerance)}"
            for key, item in answer.items()
        ]
        return f"(lambda r: {{{', '.join(items)}}} if len(r) == {len(items)} else r)({source})"
    return f"hex({source})" if _is_huge(answer) else f"np.array({source}).tolist()"


def _needs_comparing(answer: Answer, tolerance: Tolerance) -> bool:
    """Tell whether it is a float or an array of them, whose tolerance is more than a rounding."""
    rtol, atol, decimals = tolerance
    if not (rtol or atol) or (
        decimals is not None and tolerance == Tolerance.of_rounding(decimals)
    ):
        return False
    try:
        return {*map(type, leaves(answer))} == {float} and np.array(answer).dtype == float
    except ValueError:  # Its rows differ in length.
        return False


def _compared(expected: Answer, array: str, tolerance: Tolerance, and_also: str = "") -> str:
    rtol, atol, decimals = tolerance
    array += "" if decimals is None else f".round({decimals})"
    nan = ", equal_nan=True" * any(map(math.isnan, leaves(expected)))
    close = f"np.allclose(_r := {array}, _e := {literal(expected)}, {rtol}, {atol or 0}{nan})"
    return f"_e if {close} and _r.shape == {np.shape(expected)}{and_also} else _r.tolist()"
