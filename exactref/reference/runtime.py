"""What rewritten code calls. One rule guards it: a finite float that appears is a leak."""

import math
import operator
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from types import FunctionType, MethodType
from typing import Any

import numpy as np
from flint import arb

from exactref.arithmetic.complexes import Complex
from exactref.arithmetic.kinds import FLOAT, INT, kind_of
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import Run
from exactref.arithmetic.stops import USER_CODE, NotExact, Site, Stop
from exactref.exercise import Home
from exactref.numbers.reading import as_stored, as_written
from exactref.reference import table
from exactref.reference.arguments import Spelled
from exactref.reference.arrays import as_array, refuse_overflow
from exactref.reference.real_array import RealArray
from exactref.reference.rewriting import RUNTIME
from exactref.reference.table.integers import NarrowInts
from exactref.reference.table.python import pattern_class, percent_format
from exactref.reference.table.ufuncs import call_ufunc
from exactref.reference.table.whole_arrays import ARITHMETIC
from exactref.reference.twins import Twins

Operator = Callable[["Runtime", Any, Any, Site], Any]
_NUMPY = (np.ndarray, np.number, np.bool_)
_SCALARS = {Real, int}
_OF_ARRAY_STEPS = {RealArray, *_SCALARS}
_WHOLE = (int, np.integer)
_IRRATIONALS = {
    math.pi: ("pi", arb.pi),
    math.e: ("E", arb.const_e),
    np.euler_gamma: ("EulerGamma", arb.const_euler),
}
_HUGE = 2**1000


def _operator(name: str, ufunc: np.ufunc) -> tuple[Operator, Operator]:
    """Make the plain and the in-place version. They step in where no Real would."""

    operation = ARITHMETIC.get(ufunc)

    def version(apply: Callable[[Any, Any], Any], in_place: bool) -> Operator:
        def method(self: "Runtime", a: Any, b: Any, site: Site) -> Any:
            run = self.run
            run.site = site
            if operation and type(b) is Real and type(a) in _SCALARS:  # Nearly every call.
                return run.binary(operation, a if type(a) is Real else run.constant(a, INT), b)
            if type(a) is Real and type(b) in _SCALARS:
                return apply(a, b)
            if RealArray in (types := {type(a), type(b)}) and types <= _OF_ARRAY_STEPS:
                return call_ufunc(ufunc, a, b, out=a if in_place and type(a) is RealArray else None)
            if isinstance(a, _NUMPY) or isinstance(b, _NUMPY):
                return _numpy_operator(apply, ufunc, a, b, in_place)
            if isinstance(a, int) and isinstance(b, int):
                if ufunc is np.divide or (ufunc is np.power and b < 0):
                    return self.fraction_of_ints(apply, a, b)
            elif ufunc is np.power and _is_fractional_power(a, b):
                a, b = run.lift(a), run.lift(b)
            elif ufunc is np.remainder and isinstance(a, str):
                return percent_format(a, b)
            result = apply(a, b)
            return run.lift(result) if type(result) is float else result

        return method

    return version(getattr(operator, name), False), version(getattr(operator, f"i{name}"), True)


def _is_fractional_power(a: Any, b: Any) -> bool:
    """Fractions compute these in floats."""
    is_whole = isinstance(b, int | Fraction) and b.denominator == 1
    return Fraction in (type(a), type(b)) and RealArray not in (type(a), type(b)) and not is_whole


def _numpy_operator(apply: Any, ufunc: np.ufunc, a: Any, b: Any, in_place: bool) -> Any:
    if isinstance(a, str):
        return percent_format(a, b) if ufunc is np.remainder else apply(a, b)
    if isinstance(a, _WHOLE) and isinstance(b, _WHOLE) and ufunc is not np.divide:
        result = apply(a, b)
        if ufunc is not np.remainder and result != apply(int(a), int(b)):
            refuse_overflow(result.dtype)
        return result
    has_array = isinstance(a, np.ndarray) or isinstance(b, np.ndarray)
    listed = (list, tuple, range) if has_array or ufunc is not np.multiply else ()
    if not all(isinstance(x, (*_NUMPY, int, Real, Complex, *listed)) for x in (a, b)):
        return apply(a, b)
    if in_place and isinstance(a, list):
        return apply(a, b)
    return call_ufunc(ufunc, a, b, out=a if in_place and isinstance(a, np.ndarray) else None)


class Runtime:
    key = np.s_  # Gives back a subscript, slices included.
    pattern_class = staticmethod(pattern_class)

    def __init__(self, run: Run, home: Home | None) -> None:
        self.run, self.twins = run, Twins(self, home)
        self.excused: dict[str, Stop] = {}  # Why each global that is missing could not be made.
        self._not_finite: dict[int, tuple[float, Real]] = {}  # The float stays, and so its id.
        self._literals: dict[str, Real] = {}
        self._doubles: dict[float, Real] = {}
        self._exact = as_stored if run.stored else as_written
        run.exact_version = self.exact_version

    add, iadd = _operator("add", np.add)
    sub, isub = _operator("sub", np.subtract)
    mul, imul = _operator("mul", np.multiply)
    truediv, itruediv = _operator("truediv", np.divide)
    pow, ipow = _operator("pow", np.power)
    matmul, imatmul = _operator("matmul", np.matmul)
    lshift, ilshift = _operator("lshift", np.left_shift)
    mod, imod = _operator("mod", np.remainder)

    @property
    def site(self) -> Site:
        return self.run.site

    def fraction_of_ints(self, apply: Callable[[Any, Any], Any], a: int, b: int) -> Any:
        if b and apply in (operator.truediv, operator.itruediv) and max(abs(a), abs(b)) > _HUGE:
            return self.run.constant(Fraction(a, b))  # Python divides these before it rounds.
        return apply(self.run.constant(int(a)), self.run.lift(b))

    def neg(self, x: Any) -> Any:
        return call_ufunc(np.negative, x) if isinstance(x, np.ndarray | np.integer) else -x

    def with_axes(self, x: Any) -> Any:
        """A NumPy scalar takes a subscript such as `[..., None]`."""
        return as_array(x) if type(x) is Real and x.kind.is_numpy else x

    def assigned_to(self, x: Any) -> Any:
        is_narrow = type(x) is np.ndarray and x.dtype.kind in "iu" and x.dtype != np.int64
        return NarrowInts(x) if is_narrow else x

    def literal(self, text: str) -> Real:
        if text not in self._literals:
            self._literals[text] = table.parsed(text)
        return self._literals[text]

    def imaginary(self, text: str) -> Any:
        return self.exact_version(complex)(0, self.literal(text))

    def read(self, value: Any, is_data: bool = False) -> Real:
        """Take in an argument, or any other float that was made outside the run."""
        if type(value) is float and math.isfinite(value) and not is_data:  # Nearly every call.
            if value not in self._doubles:
                self._doubles[value] = self.run.constant(self._exact(value))
            return self._doubles[value]
        kind = kind_of(type(value) if isinstance(value, np.floating) else float, is_data)
        if not (isinstance(value, Spelled) or math.isfinite(value)):
            # Each object has one twin, so that `x is np.nan` holds where it would.
            twin = value, self.run.non_finite(value, kind)
            return self._not_finite.setdefault(id(value), twin)[1]
        spelled = value.exact if isinstance(value, Spelled) else value
        return self.run.constant(self._exact(spelled), kind)

    def seen(self, value: Any) -> Any:
        """Take in an attribute, which may be a library's constant."""
        if isinstance(value, complex | np.complexfloating):
            return Complex(self.seen(value.real), self.seen(value.imag))
        if not isinstance(value, float | np.floating):
            return table.STAND_INS.get(id(value), value)
        kind = kind_of(type(value)) if isinstance(value, np.floating) else FLOAT
        if float(value) in _IRRATIONALS:
            return self.run.irrational(*_IRRATIONALS[float(value)]).seen_as(kind)
        if value == math.tau:
            return 2 * self.seen(math.pi)
        is_limit = abs(math.frexp(value)[0]) == 0.5 or abs(value) == np.finfo(type(value)).max
        return self.run.binary_value(float(value), kind) if is_limit else self.read(value)

    def callee(self, function: Any, site: Site) -> Any:
        inner = function.__func__ if type(function) is MethodType else function
        if type(inner) is FunctionType and RUNTIME in inner.__globals__:
            return function
        self.run.site = site  # For an array's own methods, such as astype.
        version = self.exact_version(function)
        return function if version is function else partial(self._call, function, version, site)

    def _call(self, function: Any, version: Any, site: Site, /, *args: Any, **kwargs: Any) -> Any:
        self.run.site = site
        if USER_CODE not in sys._getframe(1).f_globals:
            return version(*args, **kwargs)
        outer, self.run.callee = self.run.callee, function  # A refusal names what the user called.
        try:
            return version(*args, **kwargs)
        finally:
            self.run.callee = outer

    def exact_version(self, function: Any) -> Any:
        return table.exact_version(function, self.twins)

    @contextmanager
    def printing(self) -> Iterator[None]:
        before, self.run.printing = self.run.printing, True
        try:
            yield
        finally:
            self.run.printing = before

    def printer(self, function: Any) -> Any:
        """A function of the user's may keep the text that it is given, whatever its name."""
        if self.twins.is_users(getattr(function, "__module__", None)):
            self.run.printing = False
        return function

    @contextmanager
    def excusing(self, *names: str) -> Iterator[None]:
        """Go on past a refused statement of a module, without the names that it assigns."""
        namespace = sys._getframe(2).f_globals
        try:
            yield
        except (Stop, Exception) as error:  # A library may have turned a Stop into its own error.
            missing = error.name if isinstance(error, NameError) else None
            stop = self.run.stopped or self.excused.get(missing or "")
            stop = error if isinstance(error, Stop) else stop
            if stop is None or not isinstance(stop.args[0], NotExact):
                raise
            self.run.stopped = None
            for name in names:
                self.excused[name] = stop
                namespace.pop(name, None)
