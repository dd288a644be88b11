"""Exact values with square roots in them, kept in sympy and safe at any length."""

from decimal import Decimal
from typing import Any, NamedTuple

import sympy
from flint import fmpq

from exactref.numbers.text import significant

Expr = Any
DIGITS = 12
_SHORT = 10**9  # A closed form with larger integers helps no reader, and is slow to simplify.
_CANCELLED_DIGITS = 10**6  # More than inputs within the limits can lose in one difference.


class Quantity(NamedTuple):
    value: Decimal  # To DIGITS significant digits.
    exact: str | None  # A closed form in sympy's spelling, if there is a short one.


class _LongRoot(sympy.Function):  # type: ignore[misc]
    """An irrational square root, left alone: sympy.sqrt would try to factor its argument."""

    def _eval_evalf(self, prec: int) -> Expr:
        return sympy.sqrt(_evaluated(self.args[0], prec // 3 + 3))

    def _eval_power(self, exponent: Expr) -> Expr:
        return self.args[0] if exponent == 2 else None


def rational(value: fmpq) -> Expr:
    return sympy.Rational(int(value.numerator), int(value.denominator))


def root(value: Expr) -> Expr:
    """Take the square root of a value that is not negative. A rational root stays rational."""
    if not value.is_Rational:
        return _LongRoot(value)
    if max(value.p, value.q) < _SHORT:
        return sympy.sqrt(value)
    (top, whole_top), (bottom, whole_bottom) = (
        sympy.integer_nthroot(n, 2) for n in (value.p, value.q)
    )
    return sympy.Rational(top, bottom) if whole_top and whole_bottom else _LongRoot(value)


def sign(value: Expr) -> int:
    """Give the sign of a polynomial in one root. Expanded, it is zero only if it is written 0."""
    return int(sympy.sign(_evaluated(sympy.expand(value))))


def quantity(value: Expr) -> Quantity:
    near = value if value.is_Rational else sympy.Rational(_evaluated(value))
    return Quantity(significant(fmpq(near.p, near.q), DIGITS), _closed_form(value))


def _evaluated(value: Expr, digits: int = 2 * DIGITS) -> Expr:
    return value.evalf(digits, maxn=_CANCELLED_DIGITS, strict=True)


def _closed_form(value: Expr) -> str | None:
    if value.has(_LongRoot) or any(
        max(abs(r.p), r.q) >= _SHORT for r in value.atoms(sympy.Rational)
    ):
        return None
    return str(value if value.is_Rational else sympy.together(sympy.expand(sympy.radsimp(value))))
