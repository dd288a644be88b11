"""`Complex`: a pair of Reals, which acts like Python's or NumPy's complex number."""

import operator
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from exactref.arithmetic import many
from exactref.arithmetic.kinds import fractional, promoted
from exactref.arithmetic.real import NUMBERS, Real

_TYPE_OF_PAIR: dict[type, type] = {float: complex, np.float32: np.complex64}
_DIVISION_ULPS = 8  # Libraries divide by Smith's method, which errs on the scale of the quotient.
Method = Callable[["Complex", Any], Any]


def _both(function: Callable[["Complex", "Complex"], Any], ufunc: np.ufunc) -> tuple[Method, ...]:
    def version(order: int) -> Method:
        def method(self: "Complex", other: Any) -> Any:
            if isinstance(other, NUMBERS):
                other = Complex.of(self.real.run.lift(other))
            if type(other) is Complex:
                return function(*(self, other)[::order])
            return ufunc(*(self, other)[::order]) if type(other) is np.ndarray else NotImplemented

        return method

    return version(1), version(-1)


def _product(a: "Complex", b: "Complex") -> "Complex":
    return Complex(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)


def _quotient(a: "Complex", b: "Complex") -> "Complex":
    top, size = a * b.conjugate(), b.real * b.real + b.imag * b.imag
    return Complex(*many.blurred([top.real / size, top.imag / size], _DIVISION_ULPS))


def _power(z: "Complex", w: "Complex") -> Any:
    run = z.real.run
    if w.imag or not w.real.is_integer() or abs(n := round(w.real)) > 100:
        result = run.exact_version(np.float_power)(z, w)
        return result.as_python() if z.type is w.type is complex else result
    result = Complex.of(run.constant(1, (z.real * w.real).kind))
    for bit in f"{abs(n):b}":
        result = result * result * z if bit == "1" else result * result
    return result if n >= 0 else 1 / result


def _ordering(relation: Callable[[Real, Real], Any], ufunc: np.ufunc) -> Method:
    """NumPy orders by the real parts first, and Python not at all."""

    def compare(a: "Complex", b: "Complex") -> Any:
        if a.type is b.type is complex:
            return NotImplemented
        return relation(a.imag, b.imag) if a.real == b.real else relation(a.real, b.real)

    return _both(compare, ufunc)[0]


class Complex:
    __slots__ = ("imag", "real")

    def __init__(self, real: Real, imag: Real) -> None:
        if not (real.is_finite and imag.is_finite):
            real.run.refuse("a complex number with inf or NaN in it cannot be run exactly.")
        kind = fractional(promoted(real.kind, imag.kind))
        self.real, self.imag = real.run.cast(real, kind), real.run.cast(imag, kind)

    @classmethod
    def of(cls, x: Real) -> "Complex":
        return cls(x, x.run.constant(0, x.kind))

    @property
    def type(self) -> Any:
        """The type that it has in the plain run."""
        return _TYPE_OF_PAIR.get(self.real.kind.type, np.complex128)

    __add__, __radd__ = _both(lambda a, b: Complex(a.real + b.real, a.imag + b.imag), np.add)
    __sub__, __rsub__ = _both(lambda a, b: Complex(a.real - b.real, a.imag - b.imag), np.subtract)
    __mul__, __rmul__ = _both(_product, np.multiply)
    __truediv__, __rtruediv__ = _both(_quotient, np.divide)
    __pow__, __rpow__ = _both(_power, np.power)
    __eq__ = _both(lambda a, b: a.real == b.real and a.imag == b.imag, np.equal)[0]
    __lt__, __le__ = _ordering(operator.lt, np.less), _ordering(operator.le, np.less_equal)
    __gt__, __ge__ = _ordering(operator.gt, np.greater), _ordering(operator.ge, np.greater_equal)

    def __neg__(self) -> "Complex":
        return Complex(-self.real, -self.imag)

    def __abs__(self) -> Real:
        return many.length([self.real, self.imag])

    def __bool__(self) -> bool:
        return bool(self.real or self.imag)

    def __hash__(self) -> int:
        return hash((self.real, self.imag)) if self.imag else hash(self.real)

    def __complex__(self) -> NoReturn:
        self.real.run.refuse_callee(" on complex numbers")

    def __format__(self, spec: str) -> str:
        if not self.real.run.printing:
            self.real.run.refuse("a complex number as text cannot be run exactly.")
        return format(self.estimate(), spec)

    def __repr__(self) -> str:
        return format(self)

    def __deepcopy__(self, *_: object) -> "Complex":
        return self

    __pos__ = __copy__ = __deepcopy__

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **kwargs: Any) -> Any:
        return self.real.__array_ufunc__(ufunc, method, *args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        self.__complex__()

    def conjugate(self) -> "Complex":
        return Complex(self.real, -self.imag)

    conj = conjugate

    def as_python(self) -> "Complex":
        return Complex(self.real.as_python(), self.imag.as_python())

    item = as_python

    def estimate(self) -> complex:
        return complex(self.real.estimate(), self.imag.estimate())
