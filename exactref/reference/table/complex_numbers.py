"""Complex numbers on the way to an answer: `complex`, `cmath`, ufuncs and `numpy.fft`."""

import cmath
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from flint import fmpq

from exactref.arithmetic import functions as fn
from exactref.arithmetic import many
from exactref.arithmetic.complexes import Complex
from exactref.arithmetic.functions import apply
from exactref.arithmetic.operations import CONSTANT, LIBRARY_ULPS
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import current_run
from exactref.reference.arrays import as_array, as_real, each, like, shadow
from exactref.reference.table import scalars
from exactref.reference.table.registry import exact
from exactref.reference.table.ufuncs import ON_COMPLEX

_RATIONAL_COSINES = {0: 2, 2: 1, 3: 0, 4: -1, 6: -2, 8: -1, 9: 0, 10: 1}  # Twice, by twelfths.


@exact(complex)
def _complex(real: Any = 0, imag: Any = 0) -> Complex:
    if isinstance(real, str):
        current_run.get().refuse_callee(" on text")
    a, b = as_real(real, complex), as_real(imag, complex)
    if Complex not in (type(real), type(imag)):
        return Complex(a.real, b.real)
    return Complex(a.real - b.imag, a.imag + b.real)


def _from_library(real: Real, imag: Real) -> Complex:
    return Complex(*many.blurred([real, imag], LIBRARY_ULPS))


def _polar(length: Real, angle: Real) -> Complex:
    return Complex(length * apply(fn.COS, angle), length * apply(fn.SIN, angle))


def _exp(z: Complex) -> Complex:
    return _polar(apply(fn.EXP, z.real), z.imag)


def _phase(z: Complex) -> Real:
    return scalars.arctan2(z.imag, z.real)


def _log(z: Complex) -> Complex:
    return _from_library(apply(fn.LOG, abs(z)), _phase(z))


def _sqrt(z: Complex) -> Complex:
    if z.imag.operation is CONSTANT and z.imag.value == 0:  # Then one part is exactly zero.
        root = apply(fn.SQRT, abs(z.real))
        return Complex(root, z.imag) if z.real >= 0 else Complex(z.imag, root)
    if not z:
        return z
    larger = apply(fn.SQRT, (abs(z) + abs(z.real)) / 2)
    smaller = z.imag / (2 * larger)
    if z.real.value > 0 or z.real >= 0:
        return _from_library(larger, smaller)
    return _from_library(abs(smaller), scalars.copysign(larger, z.imag))


ON_COMPLEX |= {np.exp: _exp, np.log: _log, np.sqrt: _sqrt, np.conjugate: Complex.conjugate}
ON_COMPLEX |= {np.isnan: lambda z: False, np.isinf: lambda z: False, np.isfinite: lambda z: True}
ON_COMPLEX[np.float_power] = lambda z, w: _exp(w * _log(z))

_OF_CMATH: dict[Any, Callable[..., Any]] = {
    cmath.exp: _exp,
    cmath.log: _log,
    cmath.sqrt: _sqrt,
    cmath.phase: _phase,
    cmath.polar: lambda z: (abs(z), _phase(z)),
    cmath.rect: lambda length, angle: _polar(length.real, angle.real),
}


def _of_cmath(function: Callable[..., Any], *args: Any) -> Any:
    function(*shadow(args))  # For its errors.
    if function is cmath.log and len(args) > 1:
        return _of_cmath(function, args[0]) / _of_cmath(function, args[1])
    return _OF_CMATH[function](*(as_real(x, complex) for x in args))


for _function in _OF_CMATH:
    exact(_function)(partial(_of_cmath, _function))


def _part(name: str, val: Any) -> Any:
    return getattr(val if hasattr(val, name) else as_array(val), name)


exact(np.real)(partial(_part, "real"))
exact(np.imag)(partial(_part, "imag"))


def _cosine(turns: fmpq) -> Real:
    run, twelfths = current_run.get(), 12 * (turns - turns.floor())
    if twelfths.q == 1 and int(twelfths.p) in _RATIONAL_COSINES:
        return run.constant(fmpq(_RATIONAL_COSINES[int(twelfths.p)], 2))
    return apply(fn.COS, fn.pi(run.constant(0)) * run.constant(twelfths / 6))


def _fourier(
    function: Callable[..., Any], a: Any, n: Any = None, axis: int = -1, norm: Any = None
) -> Any:
    """Write the transform as a product with a matrix, and allow for the errors of a fast one."""
    plain, name = function(shadow(a), n, axis, norm), function.__name__
    rows = as_array(a, complex).swapaxes(axis, -1)
    n = plain.shape[axis] if name != "rfft" else n or rows.shape[-1]
    rows = rows[..., : n // 2 + 1 if name == "irfft" else n]
    sign, given = 1 if name[0] == "i" else -1, np.arange(rows.shape[-1])
    if name == "irfft":  # Each term but the first and the middle one stands for two.
        rows = rows * np.where((given == 0) | (2 * given == n), 1, 2)
    angles = (fmpq(sign * k, n) for k in range(n))
    roots = as_array([Complex(_cosine(t), _cosine(t - fmpq(1, 4))) for t in angles], complex)
    result = rows @ roots[np.outer(given, np.arange(plain.shape[axis])) % n]
    # Past 50 points it may use Bluestein's method, whose bound is only on the whole vector.
    ulps = 8 * (1 + math.log2(n)) * (1 if n < 50 else math.sqrt(n))
    mass = (abs(rows.real) + abs(rows.imag)).sum(-1, keepdims=True)
    items = each(
        lambda z, scale: Complex(*many.blurred([z.real, z.imag], ulps, scale)),
        result.items,
        mass.items,
    )
    result = as_array(items, complex).swapaxes(axis, -1)
    if norm == "ortho":
        result = result * (1 / np.sqrt(as_real(n, float)))
    elif (norm == "forward") != (sign > 0):
        result = result * (1 / as_real(n, float))
    return like(plain, result.real if name == "irfft" else result)


for _function in (np.fft.fft, np.fft.ifft, np.fft.rfft, np.fft.irfft):
    exact(_function)(partial(_fourier, _function))
