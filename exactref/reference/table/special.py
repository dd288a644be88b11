"""The common functions of `scipy.special`. They are entered by name, so scipy is not required."""

import math
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from flint import arb

from exactref.arithmetic import functions as fn
from exactref.arithmetic import many
from exactref.arithmetic.functions import apply
from exactref.arithmetic.operations import Function, Routine
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import exactly
from exactref.reference.arrays import as_array, as_floats, each, scalar_or_array, shadow
from exactref.reference.table import reductions, scalars
from exactref.reference.table.reductions import Axes
from exactref.reference.table.registry import exact
from exactref.reference.table.ufuncs import OF_SCIPY


def _times_log(log: Function, x: Real, y: Real) -> Any:
    is_regular = y.is_finite and y.value > log.low  # Then a zero x needs no branch.
    return x if not is_regular and x == 0 and not y.is_nan else x * apply(log, y)


def _entropy(x: Real) -> Any:
    return -math.inf if x < 0 else -_times_log(fn.LOG, x, x)


def _relative_entropy(x: Real, y: Real) -> Any:
    if x.is_nan or y.is_nan:
        return math.nan
    if x > 0 and y > 0:
        return scalars.from_library(x * apply(fn.LOG, x / y))
    return 0 if x == 0 and y >= 0 else math.inf


def _off_poles(function: Function, x: Real) -> Real:
    if x.is_finite and not x.value > 0:
        if x <= 0 and x.is_integer():
            if function is not fn.LGAMMA:
                x.run.refuse_callee(" at a pole")
            return x.run.non_finite(math.inf, x.kind)
        x.run.outside_model(f"scipy's {function.name} of a negative number")
    return apply(function, x)


def _log_beta(a: Real, b: Real) -> Real:
    if not (a > 0 and b > 0):
        a.run.refuse_callee(" unless its arguments are positive")
    terms = [apply(fn.LGAMMA, a), apply(fn.LGAMMA, b), -apply(fn.LGAMMA, a + b)]
    return many.total(terms)


def _beta(a: Real, b: Real) -> Any:
    _log_beta(a, b)  # For its check.
    return apply(fn.GAMMA, a) * apply(fn.GAMMA, b) / apply(fn.GAMMA, a + b)


def _binomial(n: Real, k: Real) -> Any:
    if not (n.is_integer() and k.is_integer() and n >= 0):
        return 1 / ((n + 1) * _beta(n - k + 1, k + 1))
    whole = math.comb(int(n), int(k)) if k >= 0 else 0
    # For a small k it multiplies the factors. Otherwise it takes the exp of log-gammas.
    ulps = 4 * min(int(k), int(n - k)) + (0 if min(k, n - k) < 20 else 64 * int(n))
    result = n.run.constant(whole, n.kind)
    return result if whole < 2**24 and ulps < 80 else many.blurred([result], ulps)[0]


def _with_no_bound(name: str, ball: Callable[..., arb], *numbers: Real) -> Any:
    """For an incomplete integral, whose last argument is its upper end."""
    *shapes, end = numbers
    is_regular = all(x.is_finite for x in numbers) and all(x > 0 for x in shapes) and end >= 0
    if not is_regular or (name == "betainc" and end > 1):
        end.run.refuse_callee(" outside its domain")
    value = ball(*(arb(x.value) for x in numbers))
    return many.routine_results(name, Routine(None), numbers, [value])[0]


def _normal_cdf(x: Real) -> Any:
    return apply(fn.ERFC, -x / apply(fn.SQRT, x.run.constant(2, x.kind))) / 2


def _huber(delta: Real, r: Real) -> Any:
    inner = many.extreme([abs(r), delta], largest=False)
    return math.inf if delta < 0 else inner * (abs(r) - inner / 2)


_INTEGRALS: dict[str, Callable[..., arb]] = {
    "gammainc": lambda a, x: x.gamma_lower(a, regularized=1),
    "gammaincc": lambda a, x: x.gamma_upper(a, regularized=1),
    "betainc": lambda a, b, x: x.beta_lower(a, b, regularized=1),
}
OF_SCIPY.update(
    {name: partial(_with_no_bound, name, ball) for name, ball in _INTEGRALS.items()},
    **{
        name: partial(apply, getattr(fn, name.upper()))
        for name in ("erf", "erfc", "erfinv", "log1p", "expm1", "cbrt", "exp2")
    },
    expit=lambda x: 1 / (1 + apply(fn.EXP, -x)),
    logit=lambda p: apply(fn.LOG, p / (1 - p)),
    log_expit=lambda x: -scalars.log_add_exp(x.run.constant(0, x.kind), -x),
    xlogy=partial(_times_log, fn.LOG),
    xlog1py=partial(_times_log, fn.LOG1P),
    entr=_entropy,
    rel_entr=_relative_entropy,
    kl_div=lambda x, y: _relative_entropy(x, y) - x + y,
    huber=_huber,
    gamma=partial(_off_poles, fn.GAMMA),
    gammaln=partial(_off_poles, fn.LGAMMA),
    loggamma=lambda x: math.nan if x < 0 else _off_poles(fn.LGAMMA, x),
    psi=partial(_off_poles, fn.DIGAMMA),
    beta=_beta,
    betaln=_log_beta,
    binom=_binomial,
    ndtr=_normal_cdf,
    log_ndtr=lambda x: apply(fn.LOG, _normal_cdf(x)),
    ndtri=partial(apply, fn.NORMAL_QUANTILE),
    erfcinv=lambda x: -apply(fn.NORMAL_QUANTILE, x / 2) / apply(fn.SQRT, x.run.constant(2, x.kind)),
)


def _shift(x: Any, axis: Axes) -> Any:
    top = reductions.largest(x, axis, keepdims=True)
    return exactly(np.where, np.isfinite(top), top, 0)


@exact("scipy.special.softmax")
def _softmax(x: Any, axis: Axes = None) -> Any:
    x = as_floats(x)
    powers = np.exp(x - reductions.largest(x, axis, keepdims=True))
    return powers / reductions.total(powers, axis, keepdims=True)


@exact("scipy.special.log_softmax")
def _log_softmax(x: Any, axis: Axes = None) -> Any:
    x = as_floats(x)
    shifted = x - _shift(x, axis)
    return shifted - np.log(reductions.total(np.exp(shifted), axis, keepdims=True))


@exact("scipy.special.logsumexp")
def _logsumexp(a: Any, axis: Axes = None, b: Any = None, keepdims: bool = False) -> Any:
    a = as_floats(a)
    shift = _shift(a, axis)
    powers = np.exp(a - shift) if b is None else as_array(b) * np.exp(a - shift)
    result = as_array(np.log(reductions.total(powers, axis, keepdims=True)) + shift)
    return scalar_or_array(result if keepdims else result.squeeze(axis))


@exact("scipy.special.factorial")
def _factorial(n: Any, exact: bool = False) -> Any:
    if exact:
        return sys.modules["scipy.special"].factorial(shadow(n), exact=True)
    items = each(lambda x: 0 if x < 0 else apply(fn.GAMMA, x + 1), as_array(n, float).items)
    return scalar_or_array(as_array(items, float))
