"""Float runs of rewritten code: each step is computed exactly, then rounded as a variant says."""

import math
from collections.abc import Container, Sequence
from enum import Enum
from functools import reduce
from itertools import count
from random import Random
from typing import NamedTuple

from flint import arb, fmpq

from exactref.arithmetic import operations as ops
from exactref.arithmetic.kinds import Kind, format_of
from exactref.arithmetic.operations import Operation, Value
from exactref.arithmetic.real import Real
from exactref.arithmetic.run import Run
from exactref.numbers.rounding import Format

MAGNIFIED_ULPS = 8


class Rounding(Enum):
    NEAREST = "to nearest"
    UP = "up"
    DOWN = "down"
    RANDOM = "either way"
    MAGNIFIED = "by several floats"  # No honest run does: it tests for room to spare.


class Order(Enum):
    WRITTEN = "as written"
    REVERSED = "reversed"
    PAIRWISE = "pairwise"
    RISING = "smallest first"


class Variant(NamedTuple):
    name: str
    rounding: Rounding = Rounding.NEAREST
    order: Order = Order.WRITTEN
    reciprocal: bool = False  # x / y as x * (1 / y), and a mean as a weighted sum.
    fused: bool = False
    flips_choices: int = 0
    seed: int = 0


def variants(precision: Format) -> list[Variant]:
    """List runs that the model allows, those that real code is likeliest to make first."""
    real = [
        Variant(f"{precision.name}, to nearest"),
        Variant("sums reversed", order=Order.REVERSED),
        Variant("x / y as x * (1 / y), also in means", reciprocal=True),
        Variant("fused multiply-add", fused=True),
        Variant("sums pairwise", order=Order.PAIRWISE),
        Variant("sums smallest first", order=Order.RISING, reciprocal=True),
    ]
    directed = [
        Variant("rounding up", Rounding.UP, reciprocal=True),
        Variant("rounding down", Rounding.DOWN, reciprocal=True),
        *(
            Variant(f"random rounding, seed {n}", Rounding.RANDOM, order, n % 2 == 0, seed=n)
            for n, order in enumerate([*Order, *Order], 1)
        ),
    ]
    return real if precision.is_16_bit else real + directed


FLIPPED = [
    Variant("the other choice of sign or order", flips_choices=1),
    Variant("the other choice of every second sign", flips_choices=2),
]
MAGNIFIED = [Variant("magnified errors", Rounding.MAGNIFIED, seed=n) for n in range(4)]


class FloatRun(Run):
    """`merged` numbers those sums and products, in turn, whose result only goes into a sum."""

    is_float_run = True

    def __init__(
        self, variant: Variant, precision: Format, merged: Container[int], budget: int
    ) -> None:
        super().__init__(precision, stored=True, fraction_bits=4096, budget=budget)
        self.flips_choices = variant.flips_choices
        self._variant, self._random = variant, Random(variant.seed)
        self._merged, self._turns = merged, count()
        self._terms: dict[int, list[Value]] = {}  # Of each sum, by index.
        self._unfinished: set[int] = set()
        self._outward: dict[float, int] = {}  # By size: 1 if it was rounded away from 0, or -1.

    def record(
        self, operation: Operation, operands: tuple[Real, ...], value: Value, kind: Kind
    ) -> Real:
        form = format_of(kind, self.precision)
        try:
            value = self._float_value(operation, operands, value, form)
        except OverflowError as overflow:
            return self.non_finite(overflow.args[0], kind)
        return super().record(operation, operands, value, kind)

    def _float_value(
        self, operation: Operation, operands: tuple[Real, ...], value: Value, form: Format
    ) -> Value:
        if operation in ops.SUMS:
            return self._sum(operation, operands, form)
        if operation is ops.MULTIPLY and next(self._turns) in self._merged and self._variant.fused:
            return value
        if operation in (ops.PICK, ops.NEGATE, ops.ABSOLUTE, ops.THRESHOLD):
            return value
        if not operands or operation is ops.CAST:
            return _round(value, form, 0)
        if operation is ops.DIVIDE and self._variant.reciprocal:
            a, b = operands
            weight = self._round(1 / b.value, form)
            if a.index in self._terms and is_mean(a, b):
                terms = [self._round(term * weight, form) for term in self._terms[a.index]]
                return self._add_up(terms, form)
            value = a.value * weight
        if isinstance(operation, ops.Blur) and self._variant.rounding is not Rounding.NEAREST:
            value += operands[1].value * fmpq(self._random.randint(-8, 8), 2 ** (form.bits + 3))
        return self._round(value, form)

    def _sum(self, operation: Operation, operands: tuple[Real, ...], form: Format) -> Value:
        index, is_partial = len(self.tape), next(self._turns) in self._merged
        if operation is ops.DOT:
            pairs = zip(operands, operands[len(operands) // 2 :], strict=False)
            products = (x.value * y.value for x, y in pairs)
            terms = [p if self._variant.fused else self._round(p, form) for p in products]
        else:
            terms, *others = map(self._terms_of, operands)
            for more in others:
                terms += [-term for term in more] if operation is ops.SUBTRACT else more
        self._terms[index] = terms
        if not is_partial:
            return self._add_up(terms, form)
        self._unfinished.add(index)
        if isinstance(operation, ops.Arithmetic):
            return self._round(operation.apply(*(x.value for x in operands)), form)
        return self._add_up(terms, form)

    def _terms_of(self, x: Real) -> list[Value]:
        if x.index in self._unfinished:
            self._unfinished.remove(x.index)
            return self._terms.pop(x.index)
        return [x.value]

    def _add_up(self, terms: Sequence[Value], form: Format) -> Value:
        order = self._variant.order
        if order is Order.PAIRWISE and len(terms) > 2:
            terms = [self._add_up(terms[start::2], form) for start in (0, 1)]
        elif order is not Order.WRITTEN:
            terms = terms[::-1] if order is Order.REVERSED else sorted(terms, key=abs)
        first = self._round(terms[0], form)
        return reduce(lambda so_far, term: self._round(so_far + term, form), terms[1:], first)

    def _round(self, value: Value, form: Format) -> Value:
        rounding = self._variant.rounding
        if rounding is Rounding.MAGNIFIED:
            near = _round(value, form, 0)
            kick = fmpq(int(MAGNIFIED_ULPS * (2 * self._random.random() - 1)), 2**form.bits)
            return near if near == value else _round(near * (1 + kick), form, 0)
        if rounding is Rounding.RANDOM:
            # Real code rounds equal values alike, so that log(x) - log(x) is 0.
            drawn = 1 if self._random.random() < 0.5 else -1
            near = ops.approximate(value)
            outward = self._outward.setdefault(abs(near), drawn)
            return _round(value, form, outward if near > 0 else -outward)
        return _round(value, form, (rounding is Rounding.UP) - (rounding is Rounding.DOWN))


def is_mean(total: Real, divisor: Real) -> bool:
    """Tell a sum over a count, which a solution may compute as a weighted sum."""
    is_count = divisor.operation is ops.CONSTANT and divisor.value.q == 1
    may_be_sum = total.operation in (ops.ADD, ops.SUM, ops.DOT) or type(total.operation) is ops.Item
    return is_count and may_be_sum


def _round(value: Value, form: Format, direction: int) -> Value:
    """Round up, down, or for 0 to nearest. Past the range, raise with the infinity."""
    near = form.round(ops.approximate(value))
    if math.isinf(near):
        raise OverflowError(near)
    exact = fmpq(*near.as_integer_ratio())
    direction *= bool(near)  # No library rounds exp(-1e9) away from zero, so that is no witness.
    if direction and ((value.mid() if type(value) is arb else value) - exact) * direction > 0:
        inward = math.nextafter(near, direction * math.inf)
        step = 2.0 ** max(math.frexp(inward)[1] - form.bits, form.least_exponent)
        return _round(inward if form.bits == 53 else near + direction * step, form, 0)
    return exact
