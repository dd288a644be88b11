"""Sums of monomials in random orders and groupings, evaluated on arrays of cases."""

from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import Any

import numpy as np
from ml_dtypes import bfloat16, finfo

Array = Any
Monomial = Sequence[str]  # The names of its factors.
Tree = Any  # A name, or an operator with its operands.

WIDER = {np.float64: np.longdouble} | dict.fromkeys((np.float32, np.float16, bfloat16), np.float64)


def group(monomials: Sequence[Monomial], dice: Random, eager: Sequence[str] = ()) -> Tree:
    """Pick one way to sum the monomials. Factors in `eager` are always pulled out first."""
    if len(monomials) == 1:
        factors = dice.sample(monomials[0], len(monomials[0])) or ["one"]
        tree = factors.pop()
        while factors:
            tree = ("*", tree, factors.pop())
        return tree
    names = sorted({name for monomial in monomials for name in monomial})
    chosen = [name for name in names if name in eager]
    if chosen or (names and dice.random() < 0.6):
        name = dice.choice(chosen or names)
        inside = [_without(monomial, name) for monomial in monomials if name in monomial]
        outside = [monomial for monomial in monomials if name not in monomial]
        product = ("*", name, group(inside, dice, eager))
        return ("+", product, group(outside, dice, eager)) if outside else product
    shuffled, cut = dice.sample(monomials, len(monomials)), dice.randrange(1, len(monomials))
    return ("+", group(shuffled[:cut], dice), group(shuffled[cut:], dice))


def _without(monomial: Monomial, name: str) -> Monomial:
    index = monomial.index(name)
    return [*monomial[:index], *monomial[index + 1 :]]


def evaluator(tree: Tree, constants: Mapping[str, Array], fused: bool) -> Callable[[Any], Array]:
    """Turn a tree into a function of the state. Its constant parts are computed once."""
    if isinstance(tree, str):
        return lambda state: constants[tree] if tree in constants else state[tree]
    operator, left, right = tree
    operation, operands = np.add if operator == "+" else np.multiply, (left, right)
    if fused and operator == "+" and left[0] == "*":
        operation, operands = fma, (*left[1:], right)
    parts = [evaluator(operand, constants, fused) for operand in operands]
    try:
        value = operation(*[part({}) for part in parts])
    except KeyError:
        return lambda state: operation(*[part(state) for part in parts])
    return lambda state: value


def fma(a: Array, b: Array, c: Array) -> Array:
    """Compute a*b + c with the product unrounded, by Dekker's product and Knuth's sum.

    Near the ends of the range, where those fail, it is not fused, which is faithful too.
    """
    product = a * b
    total = product + c
    limits = finfo(total.dtype)
    (a1, a2), (b1, b2) = _halves(a, limits), _halves(b, limits)
    lost = ((a1 * b1 - product) + a1 * b2 + a2 * b1) + a2 * b2
    added = total - product
    lost = lost + ((product - (total - added)) + (c - added))
    sound = np.isfinite(lost) & (np.abs(product) > float(limits.tiny) / float(limits.eps) ** 2)
    return np.where(sound, total + lost, total)


def _halves(value: Array, limits: Any) -> tuple[Array, Array]:
    spread = value * (2 ** (limits.nmant // 2 + 1) + 1)
    high = spread - (spread - value)
    return high, value - high
