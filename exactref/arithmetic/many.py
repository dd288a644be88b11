"""Operations on many Reals at once: sums, products of matrices, extremes, sorting, routines."""

import operator
from collections.abc import Sequence
from functools import cmp_to_key, reduce
from itertools import chain, groupby, pairwise

from flint import arb, arb_mat, fmpq, fmpq_mat

from exactref.arithmetic.functions import SQRT, apply, rational_root
from exactref.arithmetic.kinds import kind_of
from exactref.arithmetic.operations import (
    DOT,
    LIBRARY_ULPS,
    PICK,
    SUM,
    Blur,
    Output,
    Routine,
    Value,
)
from exactref.arithmetic.real import Real
from exactref.numbers.rounding import to_fraction

Vector = Sequence[Real]
_SAFE_SQUARES = fmpq(1, 2**40), 2**100


def total(terms: Vector) -> Real:
    """Add up one term or more, in no particular order."""
    run = terms[0].run
    if beyond := [term for term in terms if not term.is_finite]:
        return reduce(operator.add, beyond, terms[0])
    terms, kind = run.alike(terms)
    return run.record(SUM, terms, sum(term.value for term in terms), kind)


def exact_total(terms: Vector) -> Real:
    """Add up as `math.fsum` does. A bound for any order covers it, but a witness rounds once."""
    run = terms[0].run
    if run.is_float_run and all(term.is_finite for term in terms):
        value = to_fraction(sum(term.value for term in terms))
        terms = [run.threshold(value, run.alike(terms)[1])]
    return total(terms)


def dot_products(rows: Sequence[Vector], columns: Sequence[Vector]) -> list[Real]:
    """Multiply each row by each column. None is empty."""
    run, length = rows[0][0].run, len(rows[0])
    numbers, kind = run.alike([*chain(*rows, *columns)])
    if not all(number.is_finite for number in numbers):
        return [total([*map(operator.mul, row, column)]) for row in rows for column in columns]
    vectors = [numbers[start : start + length] for start in range(0, len(numbers), length)]
    left, right = vectors[: len(rows)], vectors[len(rows) :]
    values = iter((matrix(left, numbers) * matrix(right, numbers).transpose()).entries())
    return [run.record(DOT, row + column, next(values), kind) for row in left for column in right]


def length(sides: Vector) -> Real:
    """Give the root of the sum of squares. A library finds it with no overflow on the way."""
    if beyond := [abs(side) for side in sides if not side.is_finite]:
        return min(beyond, key=lambda side: side.is_nan)
    squares = sum(side.value * side.value for side in sides)
    if _SAFE_SQUARES[0] < squares < _SAFE_SQUARES[1]:
        return apply(SQRT, total([side * side for side in sides]))
    # Near zero a root has no bounded slope, but a length never moves by more than its sides do.
    root = rational_root(squares, 2) if type(squares) is fmpq else None
    root = arb(squares).nonnegative_part().sqrt() if root is None else root
    routine = Routine(lambda radii: [sum(radii) * (1 + 2.0**-20)])
    return blurred(routine_results("a length", routine, sides, [root]), LIBRARY_ULPS)[0]


def matrix(rows: Sequence[Vector], beside: Vector = ()) -> fmpq_mat | arb_mat:
    """Give FLINT's matrix of the values: of fractions if they, and all `beside`, are."""
    is_rational = all(type(number.value) is fmpq for number in chain(beside, *rows))
    return (fmpq_mat if is_rational else arb_mat)([[each.value for each in row] for row in rows])


def _as_data_if_any(numbers: Vector) -> Vector:
    """What is picked from among data depends on data, even if a scalar wins."""
    if not any(x.kind.is_data for x in numbers):
        return numbers
    return [x.run.cast(x, kind_of(x.kind.type, is_data=True)) for x in numbers]


def extreme(numbers: Vector, largest: bool) -> Real:
    """Give the first largest or smallest, or NaN if one is. It is no branch: a tie is harmless."""
    for number in numbers:
        if number.is_nan or (not number.is_finite and (number.value > 0) == largest):
            return next((other for other in numbers if other.is_nan), number)
    finite = [number for number in _as_data_if_any(numbers) if number.is_finite]
    if len(finite) < 2:
        return (finite or numbers)[0]
    if all(type(number.value) is fmpq for number in finite):
        best = (max if largest else min)(finite, key=operator.attrgetter("value"))
        return best.run.record(PICK, (best, *finite), best.value, best.kind)
    beats = operator.gt if largest else operator.lt
    best = reduce(lambda best, other: other if beats(other.value, best.value) else best, finite)
    value = best.value
    for other in finite:
        is_settled = other.value is best.value or other.value == value or beats(value, other.value)
        if not (is_settled or best.run.ties.are_alike(best, other)):
            # The balls overlap, so take one that holds whichever wins.
            value = (arb.max if largest else arb.min)(arb(value), arb(other.value))
    return best.run.record(PICK, (best, *finite), value, best.kind)


def place_of_extreme(numbers: Vector, largest: bool) -> int:
    """Find the first largest or smallest, or the first NaN. Only the winner's ties matter."""
    run, best = numbers[0].run, 0
    for place, number in enumerate(numbers):
        if number.is_nan:
            return place
        if run.peek(number, numbers[best]) == (1 if largest else -1):
            best = place
    for number in [*numbers[:best], *numbers[best + 1 :]]:
        run.compare(number, numbers[best])
    return best


def _ties_in_order(numbers: Vector) -> list[list[int]]:
    """Group the places of equal numbers, the least first and NaN last, off the record."""

    def side(i: int, j: int) -> int:
        return int(numbers[i].run.peek(numbers[i], numbers[j]))

    key = cmp_to_key(side)
    places = sorted((i for i, number in enumerate(numbers) if not number.is_nan), key=key)
    missing = [i for i, number in enumerate(numbers) if number.is_nan]
    return [list(group) for _, group in groupby(places, key)] + [missing] * bool(missing)


def ranks(numbers: Vector) -> list[int]:
    """Number the distinct values from the least, with NaN last."""
    groups, found = _ties_in_order(numbers), [0] * len(numbers)
    for i, j in pairwise(chain(*groups)):
        numbers[i].run.compare(numbers[i], numbers[j])
    for rank, group in enumerate(groups):
        for place in group:
            found[place] = rank
    return found


def ordered(numbers: Vector) -> list[Real]:
    """Sort, with NaN last. Equal numbers may change places, which moves no value by much."""
    result: list[Real] = []
    numbers = _as_data_if_any(numbers)
    for places in _ties_in_order(numbers):
        group = [numbers[place] for place in places]
        run, distinct = group[0].run, {number.index: number for number in group}
        if len(distinct) > 1:
            group = [run.record(PICK, (x, *distinct.values()), x.value, x.kind) for x in group]
        if result:
            run.compare(result[-1], group[0])
        result += group
    return result


def blurred(numbers: Vector, ulps: float, scale: Real | None = None) -> list[Real]:
    """Allow each number an error of so many ulps of `scale`, by default of the largest.

    Before an exact formula, this stands for the backward error of a library's routine. After
    one, it stands for the error of a library function that is written out here.
    """
    if scale is None:
        ends = (extreme(numbers, largest) for largest in (False, True))
        scale = extreme([*map(abs, ends)], largest=True)
    blur = Blur("blur", ulps)
    return [
        x.run.record(blur, (x, scale), x.value, x.kind) if x.is_finite and scale.is_finite else x
        for x in numbers
    ]


def routine_results(
    name: str, routine: Routine, inputs: Vector, values: Sequence[Value]
) -> list[Real]:
    """Put on the tape what a routine makes of finite `inputs`."""
    run = inputs[0].run
    if any(type(value) is arb and not value.is_finite() for value in values):
        run.undecided(name)
    inputs, kind = run.alike(inputs)
    return [
        run.record(Output(name, routine, i), () if i else inputs, value, kind)
        for i, value in enumerate(values)
    ]
