"""A Real as text, with the digits that a float would show if it held the exact value."""

import math
import re
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING

from exactref.arithmetic import steps

if TYPE_CHECKING:
    from exactref.arithmetic.real import Real

_DIGITS_AND_STYLE = re.compile(r"(?:\.(\d*)[,_]?)?([eEfFgGn%]?)$")
_SURE_DIGITS = 15  # A double gives back any decimal of so many.


def formatted(x: "Real", spec: str, conversion: str = "") -> str:
    """The conversion "!s" gives a float32's own digits, where `format` gives a double's."""
    template = f"{{{conversion}:{{}}}}"
    if x.run.printing or not x.is_finite:
        return template.format(x.kind.type(x.estimate()), spec)
    if x.kind.is_whole:
        return format(steps.pinned_whole(x), spec)
    given, style = _DIGITS_AND_STYLE.search(spec).groups()  # type: ignore[union-attr]
    if not (given or style):
        near = x.kind.type(x.run.nearest(x))
        if not near:
            x.run.shown_sign(x)
        if math.isfinite(near):
            steps.pin_shortest_digits(x, Decimal(str(near)))
        return template.format(near, spec)
    digits = int(given or 6)
    if style in ("f", "F", "%"):
        decimals = digits + 2 * (style == "%")
        whole = steps.nearest_whole(x * Fraction(10) ** decimals)
    else:
        near = x.run.nearest(x)
        leading = Decimal(repr(near)).adjusted() if x.run.sign(x) else 0
        decimals = (digits if style in ("e", "E") else max(digits, 1) - 1) - leading
        whole = steps.significant_whole(x * Fraction(10) ** decimals, decimals + leading + 1)
    shown = Decimal(f"{whole}e{-decimals}")
    if not whole:  # It prints as -0.00 if x is negative.
        return format(math.copysign(0, x.run.shown_sign(x)), spec)
    is_long = abs(whole) >= 10**_SURE_DIGITS and style in ("f", "F", "%")
    return format(shown if is_long else float(shown), spec)
