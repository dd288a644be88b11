"""Library functions of one number: each as a ball, with its slope and its rational points."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from flint import arb, fmpq

from exactref.arithmetic.kinds import fractional
from exactref.arithmetic.operations import ABSOLUTE, ADD, DIVIDE, DOT, MULTIPLY, SUM, Function

if TYPE_CHECKING:
    from exactref.arithmetic.real import Real

Rational = Callable[[fmpq], fmpq | None]
_LARGEST_WHOLE_ARGUMENT = 10_000


def apply(function: Function, x: "Real", known: fmpq | None = None) -> "Real":
    """Apply it as NumPy does, with NaN outside the domain. `known` is the value, if rational."""
    run, kind = x.run, fractional(x.kind)
    if not x.is_finite:
        limit = function.plain(x.value)
        if abs(limit) == math.pi / 2:
            return (pi(x) / math.trunc(math.copysign(2, limit))).seen_as(kind)  # type: ignore[no-any-return]
        return run.binary_value(limit, kind)
    value = known
    if value is None and type(x.value) is fmpq:
        value = function.rational(x.value)
    if value is None and not (value := function.ball(arb(x.value))).is_finite():
        if function is not SQRT or not _is_of_squares(x):
            return _at_the_edge(function, x)
        value = x.value.nonnegative_part().sqrt()
    return run.record(function, (x,), value, kind)


def _is_of_squares(x: "Real", depth: int = 8) -> bool:
    """Tell a variance or a squared length, which is not negative even if its ball reaches below."""
    if x.value >= 0 or x.operation is ABSOLUTE:
        return True
    if x.operation in (MULTIPLY, DOT):
        pairs = zip(x.operands, x.operands[len(x.operands) // 2 :], strict=False)
        if all(a.index == b.index for a, b in pairs):
            return True
    keeps_signs = depth > 0 and x.operation in (ADD, SUM, MULTIPLY, DIVIDE)
    return keeps_signs and all(_is_of_squares(part, depth - 1) for part in x.operands)


def _at_the_edge(function: Function, x: "Real") -> "Real":
    run, kind = x.run, fractional(x.kind)
    for end, outward in ((function.low, -1), (function.high, 1)):
        if math.isfinite(end):
            edge = run.constant(int(end), kind)
            side = run.compare(x, edge)
            if side == outward:
                return run.non_finite(math.nan, kind)
            if not side:
                limit = function.plain(end)
                return (
                    apply(function, edge) if math.isfinite(limit) else run.non_finite(limit, kind)
                )
    if function is TAN and not apply(COS, x):
        run.refuse("the tangent of an odd multiple of pi / 2 has no exact value.")
    run.undecided(f"the value of {function.name}")


def pi(like: "Real") -> "Real":
    return like.run.cast(like.run.irrational("pi", arb.pi), fractional(like.kind))


def rational_root(x: fmpq, degree: int) -> fmpq | None:
    if x < 0:
        return None
    top, bottom = x.p.root(degree), x.q.root(degree)
    return fmpq(top, bottom) if top**degree == x.p and bottom**degree == x.q else None


def whole_logarithm(x: fmpq, base: fmpq) -> fmpq | None:
    if x <= 0 or base <= 0 or base == 1:
        return None
    guess = arb(x).log() / arb(base).log()
    if not abs(guess) <= x.height_bits():
        return None
    exponent = round(float(guess))
    return fmpq(exponent) if base**exponent == x else None


def point(x0: int, y0: int) -> Rational:
    """For a function that is irrational at every other rational point."""
    return lambda x: fmpq(y0) if x == x0 else None


def _at_whole(value: Callable[[int], fmpq], least: int) -> Rational:
    def rational(x: fmpq) -> fmpq | None:
        return value(int(x.p)) if x.q == 1 and least <= x <= _LARGEST_WHOLE_ARGUMENT else None

    return rational


def _cube_root(x: arb) -> arb:
    if 0 in x:
        return arb(0, x.abs_upper().root(3).upper())
    return x.sgn() * abs(x).root(3)


def _rational_cube_root(x: fmpq) -> fmpq | None:
    root = rational_root(abs(x), 3)
    return -root if root is not None and x < 0 else root


def _log_of_gamma(x: arb) -> arb:
    return x.lgamma() if x > 0 else abs(x.gamma()).log()


def _bell(x: arb) -> arb:
    return 2 * (-x * x).exp() / arb.const_sqrt_pi()


def _gamma_limit(x: float) -> float:
    return x if x > 0 else math.nan


def _normal_quantile(p: arb) -> arb:
    return -arb(2).sqrt() * (2 * p).erfcinv()


def _normal_quantile_slope(p: arb) -> arb:
    x = _normal_quantile(p)
    return (2 * arb.pi()).sqrt() * (x * x / 2).exp()


def _infinite_at(low: int, high: int) -> Callable[[float], float]:
    return lambda x: {low: -math.inf, high: math.inf}.get(x, math.nan)  # type: ignore[call-overload]


_ODD = point(0, 0)
# reference/table/ looks most of these up by name, so a search may find no use of one.
# fmt: off
SQRT = Function("sqrt", arb.sqrt, lambda x: x.rsqrt() / 2, np.sqrt,
                lambda x: rational_root(x, 2), low=0, ulps=1)
CBRT = Function("cbrt", _cube_root, lambda x: _cube_root(x) / (3 * x), np.cbrt, _rational_cube_root)
EXP = Function("exp", arb.exp, arb.exp, np.exp, point(0, 1))
EXP2 = Function("exp2", lambda x: 2**x, lambda x: 2**x * arb.const_log2(), np.exp2,
                _at_whole(lambda n: fmpq(2) ** n, -_LARGEST_WHOLE_ARGUMENT))
EXPM1 = Function("expm1", arb.expm1, arb.exp, np.expm1, _ODD)
LOG = Function("log", arb.log, lambda x: 1 / x, np.log, point(1, 0), low=0)
LOG2 = Function("log2", lambda x: x.log_base(2), lambda x: 1 / (x * arb.const_log2()), np.log2,
                lambda x: whole_logarithm(x, fmpq(2)), low=0)
LOG10 = Function("log10", lambda x: x.log_base(10), lambda x: 1 / (x * arb.const_log10()),
                 np.log10, lambda x: whole_logarithm(x, fmpq(10)), low=0)
LOG1P = Function("log1p", arb.log1p, lambda x: 1 / (1 + x), np.log1p, _ODD, low=-1)
SIN = Function("sin", arb.sin, arb.cos, np.sin, _ODD)
COS = Function("cos", arb.cos, lambda x: -x.sin(), np.cos, point(0, 1))
TAN = Function("tan", arb.tan, lambda x: x.sec() * x.sec(), np.tan, _ODD)
ASIN = Function("asin", arb.asin, lambda x: (1 - x * x).rsqrt(), np.arcsin, _ODD, -1, 1)
ACOS = Function("acos", arb.acos, lambda x: -(1 - x * x).rsqrt(), np.arccos, point(1, 0), -1, 1)
ATAN = Function("atan", arb.atan, lambda x: 1 / (1 + x * x), np.arctan, _ODD)
SINH = Function("sinh", arb.sinh, arb.cosh, np.sinh, _ODD)
COSH = Function("cosh", arb.cosh, arb.sinh, np.cosh, point(0, 1))
TANH = Function("tanh", arb.tanh, lambda x: x.sech() * x.sech(), np.tanh, _ODD)
ASINH = Function("asinh", arb.asinh, lambda x: (1 + x * x).rsqrt(), np.arcsinh, _ODD)
ACOSH = Function("acosh", arb.acosh, lambda x: (x * x - 1).rsqrt(), np.arccosh, point(1, 0), low=1)
ATANH = Function("atanh", arb.atanh, lambda x: 1 / (1 - x * x), np.arctanh, _ODD, -1, 1)
ERF = Function("erf", arb.erf, _bell, math.erf, _ODD, ulps=16)
ERFC = Function("erfc", arb.erfc, lambda x: -_bell(x), math.erfc, point(0, 1), ulps=1024)
GAMMA = Function("gamma", arb.gamma, lambda x: x.gamma() * x.digamma(), _gamma_limit,
                 _at_whole(lambda n: fmpq(math.factorial(n - 1)), 1), ulps=1024, floor=0)
LGAMMA = Function("lgamma", _log_of_gamma, arb.digamma, math.fabs,
                  lambda x: fmpq(0) if x in (1, 2) else None, ulps=16, floor=1)
DIGAMMA = Function("digamma", arb.digamma, lambda x: arb(2).zeta(x), _gamma_limit,
                   lambda x: None, ulps=16, floor=1)
ERFINV = Function("erfinv", arb.erfinv, lambda x: 1 / _bell(x.erfinv()), _infinite_at(-1, 1),
                  _ODD, -1, 1, ulps=16)
NORMAL_QUANTILE = Function("ndtri", _normal_quantile, _normal_quantile_slope, _infinite_at(0, 1),
                           lambda p: fmpq(0) if 2 * p == 1 else None, 0, 1, ulps=16)
# fmt: on
