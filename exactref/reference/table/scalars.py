"""Functions of one or two Reals that `math` and NumPy share. They give NaN where math raises."""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from exactref.arithmetic import functions as fn
from exactref.arithmetic import many
from exactref.arithmetic.functions import apply
from exactref.arithmetic.operations import LIBRARY_ULPS
from exactref.arithmetic.real import Real


def from_library(x: Real, scale: Real | None = None) -> Real:
    """Mark the end of a formula that stands for one library function."""
    return many.blurred([x], LIBRARY_ULPS, scale)[0] if x.is_finite else x


def whole_valued(step: Callable[[Real], int]) -> Callable[[Real], Real]:
    return lambda x: x.run.whole_step(x, step(x)) if x.is_finite else x


def sign(x: Real) -> Real:
    return x if x.is_nan else x.run.constant(int(x.run.sign(x)), x.kind)


def copysign(x: Real, y: Real) -> Real:
    return -abs(x) if y.run.shown_sign(y) < 0 else abs(x)


def fmod(x: Real, y: Real) -> Real:
    return copysign(abs(x) % abs(y), x)


def hypot(*sides: Real) -> Real:
    return many.length(sides)


def arctan2(y: Real, x: Real) -> Real:
    run, pi = x.run, fn.pi(x)
    if x.is_nan or y.is_nan:
        return x + y  # type: ignore[no-any-return]
    if not (x.is_finite or y.is_finite):
        x, y = sign(x), sign(y)
    # Where both ways apply they agree, so the choice between them needs no record.
    if not y.is_finite or (x.is_finite and abs(y.estimate()) > abs(x.estimate())):
        return from_library(copysign(pi / 2, y) - apply(fn.ATAN, x / y))
    if not (side := run.sign(x)) and not run.shown_sign(y):
        return run.constant(0, x.kind)
    angle = apply(fn.ATAN, y / x)
    return from_library(angle if side > 0 else angle + copysign(pi, y))


def log_add_exp(x: Real, y: Real) -> Real:
    high, low = many.extreme([x, y], largest=True), many.extreme([x, y], largest=False)
    if not (high.is_finite and low.is_finite):
        return high
    return high + apply(fn.LOG1P, apply(fn.EXP, low - high))  # type: ignore[no-any-return]


def log_add_exp2(x: Real, y: Real) -> Real:
    log_two = apply(fn.LOG, x.run.constant(2, x.kind))
    return log_add_exp(x * log_two, y * log_two) / log_two  # type: ignore[no-any-return]


def fraction_and_whole(x: Real) -> tuple[Real, Real]:
    whole = whole_valued(math.trunc)(x)
    return x.run.constant(0, x.kind) if is_infinite(x) else x - whole, whole


def mantissa_and_exponent(x: Real) -> tuple[Real, int]:
    if not (x.is_finite and x):
        return x, 0
    exponent = math.frexp(x.estimate())[1]
    exponent -= bool(abs(x) < Fraction(2) ** (exponent - 1))
    exponent += bool(abs(x) >= Fraction(2) ** exponent)
    return times_power_of_two(x, -exponent), exponent


def spacing(x: Real) -> Real:
    """Like an epsilon, this is a fact about the format. It is the same for all x in a binade."""
    if not (x.is_finite and x):
        return x.run.binary_value(np.spacing(x.kind.type(x.estimate())), x.kind)
    binade = x.kind.type(math.ldexp(0.5, mantissa_and_exponent(x)[1]))
    return copysign(x.run.binary_value(np.spacing(binade), x.kind), x)


def degrees(x: Real) -> Real:
    return x * (180 / fn.pi(x))  # type: ignore[no-any-return]


def radians(x: Real) -> Real:
    return x * (fn.pi(x) / 180)  # type: ignore[no-any-return]


def heaviside(x: Real, at_zero: Real) -> Real:
    side = x.run.sign(x)
    return x if math.isnan(side) else x.run.constant(int(side > 0), x.kind) if side else at_zero


def times_power_of_two(x: Real, exponent: int) -> Real:
    return x * Fraction(2) ** int(exponent)  # type: ignore[no-any-return]


def is_infinite(x: Real) -> bool:
    return not (x.is_finite or x.is_nan)
