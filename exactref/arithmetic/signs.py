"""Which entries no run makes negative, such as a sum of squares, however large their errors."""

from collections.abc import Sequence

from exactref.arithmetic import operations as ops
from exactref.arithmetic.functions import EXP, SQRT
from exactref.arithmetic.real import Real
from exactref.arithmetic.rules import Rules

_KEEP_SIGNS = (ops.ADD, ops.SUM, ops.DIVIDE, ops.CAST, ops.PICK)


class Signs:
    """Rounding never changes a sign, so signs follow from the formula."""

    def __init__(self, tape: Sequence[Real], rules: Rules, partial_sums: set[int]) -> None:
        self._tape, self._rules, self._partial_sums = tape, rules, partial_sums
        self._known: list[bool] = []  # By index, as far as has been asked.

    def is_never_negative(self, x: Real) -> bool:
        for entry in self._tape[len(self._known) : x.index + 1]:
            self._known.append(self._by_size(entry) or self._by_formula(entry))
        return self._known[x.index]

    def _by_size(self, x: Real) -> bool:
        if x.operation is ops.CONSTANT:
            return bool(x.value >= 0)
        # A run may regroup such a sum, or scale its terms, and so never compute it.
        is_optional = x.operation is not ops.SUBTRACT and x.operation in ops.SUMS
        if is_optional or x.index in self._partial_sums or type(x.operation) is ops.Item:
            return False
        return self._rules.values[x.index] >= 2 * self._rules.radii[x.index]

    def _by_formula(self, x: Real) -> bool:
        operation, operands = x.operation, x.operands
        if operation in (ops.MULTIPLY, ops.DOT):
            return all(map(self._is_product, operands, operands[len(operands) // 2 :]))
        if operation in _KEEP_SIGNS:
            return all(self._known[operand.index] for operand in operands)
        if isinstance(operation, ops.Function) and operation.exponent is not None:
            return operation.exponent % 2 == 0 or self._known[operands[0].index]
        return operation in (ops.ABSOLUTE, SQRT, EXP)

    def _is_product(self, a: Real, b: Real) -> bool:
        """Tell whether a * b is never negative, as g * g and (0.1 * g) * g are."""
        if self._rules.same(a, b) or (self._known[a.index] and self._known[b.index]):
            return True
        if a.operation is not ops.MULTIPLY:
            return False
        factor, other = a.operands
        return self._known[factor.index] and self._rules.same(other, b)
