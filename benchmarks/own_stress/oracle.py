"""Run a program on fractions, with mpmath for the rest, and list the steps that it takes."""

import ast
import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import partial, partialmethod, reduce
from types import SimpleNamespace
from typing import Any, NamedTuple

import mpmath
import numpy as np

from benchmarks.own_stress.rounding import FORMATS

FARTHEST_EXPONENT = 4000  # Far outside every format, and within a long double.


class Step:
    """A number in the run. Arithmetic on it adds steps, and comparing it adds a branch."""

    def __init__(
        self,
        trace: "Trace",
        name: str,
        operands: tuple["Step", ...],
        value: Fraction,
        is_data: bool,
    ) -> None:
        self.trace, self.name, self.operands = trace, name, operands
        self.value, self.is_data = value, is_data  # With 16 bits, only data is held in them.
        self.is_exact = all(operand.is_exact for operand in operands)
        self.place = len(trace.steps)
        trace.steps.append(self)

    def _arithmetic(self, name: str, other: Any, reflected: bool = False) -> Any:
        if isinstance(other, np.ndarray):
            return NotImplemented
        a, b = self.trace.alike([other, self] if reflected else [self, other], afresh=True)
        return self.trace.step(name, (a, b), getattr(operator, name)(a.value, b.value))

    __add__ = partialmethod(_arithmetic, "add")
    __sub__ = partialmethod(_arithmetic, "sub")
    __mul__ = partialmethod(_arithmetic, "mul")
    __truediv__ = partialmethod(_arithmetic, "truediv")
    __radd__ = partialmethod(_arithmetic, "add", reflected=True)
    __rsub__ = partialmethod(_arithmetic, "sub", reflected=True)
    __rmul__ = partialmethod(_arithmetic, "mul", reflected=True)
    __rtruediv__ = partialmethod(_arithmetic, "truediv", reflected=True)

    def _compare(self, relation: Callable[[Any, Any], Any], other: Any) -> bool:
        a, b = self.trace.alike([self, other])
        holds = relation(self.trace.cancelled(a.value - b.value, (a, b)), 0)
        self.trace.branches.append(Branch(relation, (a, b), holds))
        return holds

    __lt__ = partialmethod(_compare, operator.lt)
    __gt__ = partialmethod(_compare, operator.gt)
    __ge__ = partialmethod(_compare, operator.ge)
    __eq__ = partialmethod(_compare, operator.eq)

    def _function(self, name: str) -> "Step":
        if (name == "sqrt" and self.value < 0) or (name == "log" and self.value <= 0):
            raise ArithmeticError("outside the domain")
        if name in ("exp", "sin", "tanh") and abs(self.value) > FARTHEST_EXPONENT // 2:
            raise OverflowError
        return self.trace.inexact(name, (self,), getattr(mpmath, name))

    sqrt = partialmethod(_function, "sqrt")
    exp = partialmethod(_function, "exp")
    log = partialmethod(_function, "log")
    sin = partialmethod(_function, "sin")
    tanh = partialmethod(_function, "tanh")

    def __neg__(self) -> "Step":
        return self.trace.step("neg", (self,), -self.value)

    def __abs__(self) -> "Step":
        return self.trace.step("abs", (self,), abs(self.value))

    def __pow__(self, exponent: Any) -> "Step":
        if isinstance(exponent, Step) and exponent.value.denominator > 1:
            if not self.value:
                raise ArithmeticError("no logarithm")
            base, exponent = self.trace.alike([self, exponent])
            return base.sqrt() if exponent.value == 0.5 else (exponent * base.log()).exp()
        whole = int(exponent.value) if isinstance(exponent, Step) else exponent
        if whole == -2:
            return self.trace.step("inverse square", (self,), self.value**-2)
        return reduce(operator.mul, [self] * whole)

    def __mod__(self, other: Any) -> "Step":
        a, b = self.trace.alike([self, other])
        return self.trace.step("mod", (a, b), a.value % b.value)

    def _whole(self, exactly: Callable[[Fraction], int], on_floats: Any) -> int:
        nearest = Fraction(round(2 * self.value), 2)
        whole = exactly(nearest + self.trace.cancelled(self.value - nearest, (self,)))
        self.trace.branches.append(Branch(on_floats, (self,), whole))
        return whole

    __floor__ = partialmethod(_whole, math.floor, np.floor)
    __int__ = partialmethod(_whole, math.trunc, np.trunc)

    def __round__(self, decimals: int | None = None) -> Any:
        if decimals is None:
            return self._whole(round, np.rint)
        scaled = self.trace.step(
            "scale", (self, self.trace.constant(10**decimals)), self.value * 10**decimals
        )
        return self.trace.constant(Fraction(round(scaled), 10**decimals), self.is_data)


class Branch(NamedTuple):
    on_floats: Callable[..., Any]
    operands: tuple[Step, ...]
    outcome: bool | int


class Trace:
    """One call of a program's f. Irrational and long values are kept to so many `bits`."""

    def __init__(
        self, source: str, args: dict[str, Any], reading: str, precision: str, bits: int
    ) -> None:
        self.steps: list[Step] = []
        self.branches: list[Branch] = []
        self._constants: dict[tuple[Fraction, bool], Step] = {}
        self._reading, self._bits = reading, bits
        namespace = self._library()
        tree = ast.fix_missing_locations(_ReadLiterals().visit(ast.parse(source)))
        exec(compile(tree, "<oracle>", "exec"), namespace)
        has_lists, is_16_bit = list in map(type, args.values()), FORMATS[precision].bits < 24
        taken = {
            name: np.array([self._read(x, is_16_bit) for x in value])
            if type(value) is list
            else self._read(value, is_16_bit and not has_lists)
            for name, value in args.items()
        }
        self.result = namespace["f"](**taken)

    def constant(self, value: Any, is_data: bool = False) -> Step:
        """Equal numbers round alike, and so do opposite ones."""
        if isinstance(value, Step):
            return value
        key = Fraction(int(value) if isinstance(value, np.integer) else value), is_data
        if key not in self._constants:
            operands = (self.constant(-value, is_data),) if value < 0 else ()
            self._constants[key] = Step(self, "neg" if operands else "constant", operands, *key)
        return self._constants[key]

    def alike(self, numbers: Any, afresh: bool = False) -> list[Step]:
        """Beside data a scalar becomes data. Arithmetic rounds a fraction `afresh` each time."""
        steps = [*map(self.constant, numbers)]
        return [self._as_data(x, afresh) for x in steps] if any(x.is_data for x in steps) else steps

    def step(self, name: str, operands: tuple[Step, ...], value: Fraction) -> Step:
        if name in ("add", "sub"):
            value = self.cancelled(value, operands)
        top, bottom = value.numerator.bit_length(), value.denominator.bit_length()
        if abs(top - bottom) > FARTHEST_EXPONENT:
            raise OverflowError
        step = Step(self, name, operands, value, operands[0].is_data)
        if min(top, bottom) > 4 * self._bits:
            scale = Fraction(2) ** (self._bits - top + bottom)
            step.value, step.is_exact = round(value * scale) / scale, False
        return step

    def inexact(self, name: str, operands: tuple[Step, ...], function: Any) -> Step:
        with mpmath.workprec(self._bits):
            x = operands[0].value
            value = function(mpmath.mpf(x.numerator) / x.denominator)
        step = self.step(name, operands, Fraction(*map(int, mpmath.libmp.to_rational(value._mpf_))))
        step.is_exact = False
        return step

    def cancelled(self, difference: Fraction, operands: tuple[Step, ...]) -> Fraction:
        """Take what is left of inexact numbers for zero, if it is within their own error."""
        if all(x.is_exact for x in operands):
            return difference
        noise = abs(operands[0].value) / 2 ** (self._bits - 100)
        return difference if abs(difference) > noise else Fraction(0)

    def _as_data(self, x: Step, afresh: bool) -> Step:
        if x.is_data:
            return x
        is_constant = (x.operands[0] if x.name == "neg" else x).name == "constant"
        if is_constant and not (afresh and x.value.denominator > 1):
            return self.constant(x.value, True)
        return Step(self, "cast", (x,), x.value, True)

    def _read(self, number: Any, is_data: bool = False) -> Step:
        is_stored = self._reading == "stored"
        return self.constant(Fraction(float(number) if is_stored else str(number)), is_data)

    def _ranked(self, rank: int, *numbers: Any) -> Step:
        """Pick from the sorted numbers, which is no branch."""
        steps = tuple(self.alike(numbers))
        return self.step(f"rank {rank}", steps, sorted(x.value for x in steps)[rank])

    def _library(self) -> dict[str, Any]:
        """On objects, NumPy calls their operators and methods. These are what it lacks."""
        largest, least = partial(self._ranked, -1), partial(self._ranked, 0)

        def in_order(numbers: Any) -> list[Step]:
            return [self._ranked(rank, *numbers) for rank in range(len(numbers))]

        def variance(xs: Any) -> Step:
            return np.mean((xs - np.mean(xs)) ** 2)

        arrays = vars(np) | {
            "max": lambda xs: largest(*xs),
            "maximum": np.frompyfunc(largest, 2, 1),
            "sort": lambda xs: np.array(in_order(xs)),
            "argmax": self._place_of_largest,
            "var": variance,
            "std": lambda xs: variance(xs).sqrt(),
            "linalg": SimpleNamespace(norm=lambda xs: (xs @ xs).sqrt()),
        }
        functions = {name: getattr(np, name) for name in ("sqrt", "exp", "log", "sin", "tanh")}
        return {
            "np": SimpleNamespace(**arrays),
            "math": SimpleNamespace(floor=math.floor, **functions),
            "literal": self._read,
            "float": self.constant,
            "max": largest,
            "min": least,
            "sorted": in_order,
        }

    def _place_of_largest(self, xs: Any) -> int:
        steps = tuple(self.alike(xs))
        best = max(x.value for x in steps)
        place = [self.cancelled(best - x.value, steps) for x in steps].index(0)
        self.branches.append(Branch(lambda *runs: np.argmax(runs, 0), steps, place))
        return place


class _ReadLiterals(ast.NodeTransformer):
    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        is_float = type(node.value) is float
        return ast.Call(ast.Name("literal", ast.Load()), [node], []) if is_float else node
