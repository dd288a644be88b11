"""x**y: by products for a whole power, and otherwise as exp(y*log(x))."""

import math
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from flint import fmpq

from exactref.arithmetic import steps
from exactref.arithmetic.functions import EXP, LOG, SQRT, apply, rational_root
from exactref.arithmetic.kinds import fractional, promoted
from exactref.arithmetic.operations import CONSTANT, LIBRARY_ULPS, Function, ball_power
from exactref.limits import MAX_OWN_BITS

if TYPE_CHECKING:
    from exactref.arithmetic.real import Real

_HALF = fmpq(1, 2)
_HIGHEST_ROOT = 1000


def power(x: "Real", y: "Real") -> "Real":
    run, kind = x.run, promoted(x.kind, y.kind)
    is_given = y.operation is CONSTANT and type(y.value) is fmpq
    if is_given and y.value.q == 1 and y.kind.is_whole:
        return _whole_power(run.cast(x, kind), int(y.value.p))
    x, y = run.cast(x, fractional(kind)), run.cast(y, fractional(kind))
    if not (x.is_finite and y.is_finite):
        return _beyond_range(x, y)
    if is_given and y.value.q == 1 and abs(y.value) <= 256:  # Any format holds it.
        return _whole_power(x, int(y.value.p))
    if not x.value > 0 and (side := run.sign(x)) <= 0:
        return _of_zero(x, y) if not side else _of_negative(x, y)
    if is_given and y.value == _HALF:
        return apply(SQRT, x)
    return apply(EXP, y * apply(LOG, x), _rational_power(x, y))


def _whole_power(x: "Real", n: int) -> "Real":
    if n == 0:
        return x.run.constant(1, x.kind)
    if n in (1, 2):
        return x if n == 1 else x * x
    if n < 0 and not (x.value > 0 or x.value < 0 or x.is_nan or x.run.sign(x)):
        return _of_zero(x, x.run.constant(n))
    result = apply(_power_function(n), x)
    return result.seen_as(x.kind) if n > 0 else result


@lru_cache(maxsize=4096)
def _power_function(n: int) -> Function:
    def rational(x: fmpq) -> fmpq | None:
        is_short = x.q == 1 and abs(x) <= 1
        return x**n if is_short or x.height_bits() * abs(n) <= MAX_OWN_BITS // 64 else None

    return Function(
        "power",
        lambda x: ball_power(x, n),
        lambda x: n * ball_power(x, n - 1),
        lambda x: x**n,
        rational,
        ulps=LIBRARY_ULPS + abs(n),  # By a library, or by repeated products.
        exponent=n,
    )


def _of_zero(x: "Real", y: "Real") -> "Real":
    side = x.run.sign(y)
    if side >= 0:
        return x.run.constant(int(not side), x.kind)
    if not x.kind.is_numpy:
        raise ZeroDivisionError("0.0 cannot be raised to a negative power")
    return x.run.non_finite(math.inf, x.kind)


def _of_negative(x: "Real", y: "Real") -> "Real":
    if steps.is_exactly(y, whole := steps.whole_estimate(y)):
        return _whole_power(x, whole)
    if not x.kind.is_numpy:
        return x.run.call(complex, x) ** y  # type: ignore[no-any-return]  # It is a Complex.
    return x.run.non_finite(math.nan, x.kind)


def _rational_power(x: "Real", y: "Real") -> fmpq | None:
    if type(x.value) is not fmpq or type(y.value) is not fmpq or y.value.q > _HIGHEST_ROOT:
        return None
    root = rational_root(x.value, int(y.value.q))
    return None if root is None else _power_function(int(y.value.p)).rational(root)


def _beyond_range(x: "Real", y: "Real") -> "Real":
    """Put a plain number of the same class in place of the finite one, and ask NumPy."""
    base, exponent = x.value, y.value
    if x.is_finite:
        base = 2.0 ** x.run.compare(abs(x), x.run.constant(1))
    if y.is_finite:
        is_odd = base < 0 and y % 2 == 1
        exponent = x.run.sign(y) * (1 if is_odd else 2)
    return x.run.binary_value(float(np.float64(base) ** exponent), x.kind)
