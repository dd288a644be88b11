"""Numbers as text, at any length, without touching Python's limit on int digits."""

import reprlib
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, Context, Decimal
from fractions import Fraction

from flint import fmpq, fmpz


def fraction_text(value: Fraction | int) -> str:
    """Write every digit of `value`, as "7" or "-1/3"."""
    numerator = str(fmpz(value.numerator))
    return numerator if value.denominator == 1 else f"{numerator}/{fmpz(value.denominator)}"


def significant(value: Fraction | fmpq | int, digits: int) -> Decimal:
    """Round `value` to so many significant digits, ties to even."""
    if not value:
        return Decimal(0)
    top, bottom = abs(fmpz(value.numerator)), fmpz(value.denominator)
    # Keep a few digits more than asked, then a last digit that says whether any were dropped.
    shift = digits + 3 - (top.bit_length() - bottom.bit_length()) * 30102999566 // 10**11
    kept, dropped = divmod(top * fmpz(10) ** max(shift, 0), bottom * fmpz(10) ** max(-shift, 0))
    text = f"{'-' if value < 0 else ''}{kept}{int(dropped != 0)}e{-shift - 1}"
    return Context(prec=digits, Emin=MIN_EMIN, Emax=MAX_EMAX).normalize(Decimal(text))


def float_if_it_fits(value: Decimal) -> float | Decimal:
    """Keep a Decimal only where a float would be 0 or inf, or lose digits."""
    return float(value) if not value or abs(value.adjusted()) < 308 else value


def rounded_up(value: float, digits: int) -> float:
    """Shorten an upper bound so that it stays one."""
    return float(Context(digits, ROUND_CEILING).create_decimal(value))


def decimal_text(value: Fraction | fmpq | int, digits: int = 17) -> str:
    """Write `value` to at most so many significant digits, whatever its exponent."""
    rounded = significant(value, digits)
    return f"{rounded:f}" if -5 < rounded.adjusted() < digits else f"{rounded:e}"


class _Brief(reprlib.Repr):
    def repr_int(self, x: int | Fraction, level: int) -> str:
        short = max(x.numerator.bit_length(), x.denominator.bit_length()) < 130
        return fraction_text(x) if short else f"about {decimal_text(x)}"

    repr_Fraction = repr_int

    def repr_Decimal(self, x: Decimal, level: int) -> str:
        return self.repr_str(str(x), level).strip("'")


_BRIEF = _Brief()
_BRIEF.maxstring = _BRIEF.maxother = 60
_BRIEF.maxlevel = 3


def brief(value: object) -> str:
    """Quote any value for a message: on one line, and cut short if it is long."""
    return _BRIEF.repr(value).replace("\n", " ")
