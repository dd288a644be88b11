"""Ties that no ball can show, such as sqrt(2)*sqrt(2) == 2: prove them, or follow every way."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from flint import arb, ctx, fmpq

from exactref.arithmetic import operations as ops
from exactref.arithmetic.operations import Function, Operation, Value

if TYPE_CHECKING:
    from exactref.arithmetic.real import Real

SYMBOLIC_BITS = 1024  # Only a ball this fine that still holds zero is worth importing sympy for.
MOST_SYMBOLIC_STEPS = 300
_ANY_ORDER = (ops.ADD, ops.MULTIPLY, ops.SUM)


class Ties:
    """For one run. `guesses` are the sides to take at the ties that stay unproved, in order."""

    def __init__(self, guesses: Sequence[int] | None = None) -> None:
        self.guesses = None if guesses is None else list(guesses)
        self._guessed: dict[tuple[int, int], int] = {}
        self._shapes: list[int] = []  # By index. Equal for the same steps on the same values.
        self._shape_numbers: dict[object, int] = {}
        self._proved: dict[tuple[int, int], bool] = {}

    def are_alike(self, a: "Real", b: "Real") -> bool:
        """Tell whether two numbers come from the same steps on the same values."""
        return self._shape(a) == self._shape(b)

    def resolve(self, a: "Real", b: "Real", difference: arb) -> Value | None:
        """Give a stand-in for a - b, whose ball is too wide to trust, or None."""
        is_fine = ctx.prec >= SYMBOLIC_BITS
        if not (is_fine or _may_be_alike(arb(a.value), arb(b.value))):
            return None
        pair = self._shape(a), self._shape(b)
        if pair[0] == pair[1] or difference.is_zero():
            return fmpq(0)
        scale = max(abs(arb(a.value)).upper(), abs(arb(b.value)).upper(), arb(1))
        if not (is_fine and difference.rad() < scale * arb(2) ** (-ctx.prec // 2)):
            return None
        if pair not in self._proved:
            self._proved[pair] = 0 in difference and _is_identity(a, b)
        if self._proved[pair]:
            return fmpq(0)
        if self.guesses is None:
            return None
        turn = self._guessed.setdefault(pair, len(self._guessed))
        if turn == len(self.guesses):
            self.guesses.append(0)
        return fmpq(self.guesses[turn], 2**ctx.prec)

    def _shape(self, number: "Real") -> int:
        for entry in number.run.tape[len(self._shapes) : number.index + 1]:
            operands = [self._shapes[operand.index] for operand in entry.operands]
            key: object
            if type(entry.value) is fmpq:
                key = entry.value.p, entry.value.q
            elif operands and entry.value is entry.operands[0].value:
                self._shapes.append(operands[0])
                continue
            elif entry.operation is ops.PICK or type(entry.operation) is ops.Item:
                key = entry.index  # A min and a max look alike, and so do all items of a block.
            else:
                in_order = sorted(operands) if entry.operation in _ANY_ORDER else operands
                key = entry.operation, *in_order
            self._shapes.append(self._shape_numbers.setdefault(key, len(self._shape_numbers)))
        return self._shapes[number.index]


def _may_be_alike(a: arb, b: arb) -> bool:
    """The same steps give the same ball, or nearly. This spares a walk of the whole tape."""
    return bool(a.overlaps(b) and a.rad() <= 16 * b.rad() and b.rad() <= 16 * a.rad())


def _is_identity(a: "Real", b: "Real") -> bool:
    needed: dict[int, Real] = {}
    waiting = [a, b]
    while waiting:
        number = waiting.pop()
        if number.index not in needed:
            needed[number.index] = number
            waiting += () if type(number.value) is fmpq else number.operands
        if len(needed) > MOST_SYMBOLIC_STEPS:
            return False
    if not any(_is_irrational(number) for number in needed.values()):
        return False  # Longer fractions will tell.
    sizes: dict[int, int] = {}  # Written out, a few steps that share operands can be huge.
    for index, number in sorted(needed.items()):
        parts = () if type(number.value) is fmpq else number.operands
        sizes[index] = 1 + sum(sizes[part.index] for part in parts)
    if sizes[a.index] + sizes[b.index] > MOST_SYMBOLIC_STEPS:
        return False
    import sympy

    formulas: dict[int, Any] = {}
    for index in sorted(needed):
        formulas[index] = _formula(sympy, needed[index], formulas)
    difference = formulas[a.index] - formulas[b.index]
    if sympy.expand(difference) == 0 or sympy.simplify(difference) == 0:
        return True
    if difference.free_symbols:  # The next step would try just one value for each.
        return False
    unknown = sympy.Dummy()
    try:
        return bool(sympy.minimal_polynomial(difference, unknown) == unknown)
    except (sympy.polys.polyerrors.BasePolynomialError, NotImplementedError):
        return False


def _is_irrational(number: "Real") -> bool:
    operation = number.operation
    is_root = isinstance(operation, Function) and operation.exponent is None
    return type(number.value) is arb and (is_root or not number.operands)


def _formula(sympy: Any, number: "Real", formulas: dict[int, Any]) -> Any:
    if type(number.value) is fmpq:
        return sympy.Rational(int(number.value.p), int(number.value.q))
    operation, parts = number.operation, [formulas[each.index] for each in number.operands]
    if parts and number.value is number.operands[0].value:
        return parts[0]
    if isinstance(operation, ops.Arithmetic):
        return operation.apply(*parts)
    if isinstance(operation, Function):
        if operation.exponent is not None:
            return parts[0] ** operation.exponent
        return _sympy_function(sympy, operation.name)(*parts)
    if operation is ops.PICK:  # It is one of those that it overlaps.
        pairs = zip(parts, number.operands, strict=True)
        first, *rivals = (part for part, x in pairs if number.value.overlaps(arb(x.value)))
        if all(sympy.simplify(first - rival) == 0 for rival in rivals):
            return first
    if operation is ops.DOT:
        half = len(parts) // 2
        return sympy.Add(*(x * y for x, y in zip(parts[:half], parts[half:], strict=True)))
    simple = {ops.SUM: sympy.Add, ops.ABSOLUTE: sympy.Abs, ops.NEGATE: lambda x: -x}
    if operation in simple:
        return simple[operation](*parts)
    is_named_constant = type(operation) is Operation and not parts
    return getattr(sympy, operation.name) if is_named_constant else sympy.Dummy()


def _sympy_function(sympy: Any, name: str) -> Any:
    spelled_out = {
        "log2": lambda x: sympy.log(x, 2),
        "log10": lambda x: sympy.log(x, 10),
        "log1p": lambda x: sympy.log(1 + x),
        "expm1": lambda x: sympy.exp(x) - 1,
        "exp2": lambda x: 2**x,
        "cbrt": lambda x: sympy.real_root(x, 3),
    }
    return spelled_out.get(name) or getattr(sympy, name, None) or sympy.Function(name)
