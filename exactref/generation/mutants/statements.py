"""Edits to statements: dropped guards and steps, loops cut short, and inserted casts and clips."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from exactref.generation.mutants.edit import Edit, Fault, code

_STOPS = (2, 4, 8, 20, 100)  # Steps after which a loop may give up.
_VALUE_GUESSES = [
    ("0 * {x}", Fault.MISSING_TERM),
    ("abs({x})", Fault.ABSOLUTE_VALUE),
    ("np.maximum({x}, 0)", Fault.ABSOLUTE_VALUE),
    ("np.clip({x}, -100, 100)", Fault.CLIPPED_VALUE),
]
_RESULT_GUESSES = [
    ("each(abs, {x})", Fault.ABSOLUTE_VALUE),
    ("each(lambda v: max(v, 0.0), {x})", Fault.ABSOLUTE_VALUE),
    ("each(lambda v: min(v, 1.0), {x})", Fault.CLIPPED_VALUE),
    ("each(lambda v: round(v, 4), {x})", Fault.ROUNDED_RESULT),
    ("each(lambda v: round(v, 8), {x})", Fault.ROUNDED_RESULT),
    ("each(as_float32, {x})", Fault.FLOAT32),
    ("np.squeeze({x})", Fault.WRONG_SHAPE),
    ("sorted({x})", Fault.WRONG_SHAPE),
    ("{x} or None", Fault.MISSING_CASE),
]
_ARGUMENT_GUESSES = [
    ("each(abs, {x})", Fault.ABSOLUTE_VALUE),
    ("each(as_float32, {x})", Fault.FLOAT32),
    ("each(math.trunc, {x})", Fault.ALTERED_ARGUMENT),
    ("each(lambda v: min(v, 1.0), {x})", Fault.ALTERED_ARGUMENT),
    ("each(lambda v: max(min(v, 100.0), -100.0), {x})", Fault.ALTERED_ARGUMENT),
    ("each(lambda v: v * (abs(v) > 1e-7), {x})", Fault.ADDED_EPSILON),
]
_LIST_GUESSES = [
    ("as_given(sorted, {x})", Fault.ASSUMED_ORDER),
    ("{x}[::-1]", Fault.ASSUMED_ORDER),
    ("as_given(without_repeats, {x})", Fault.DROPPED_ENTRIES),
    ("as_given(lambda items: filter(np.any, items), {x})", Fault.DROPPED_ENTRIES),
    ("{x}[:-1]", Fault.DROPPED_ENTRIES),
    ("{x}[:8]", Fault.DROPPED_ENTRIES),
    ("as_given(lambda rows: map(list, zip(*rows)), {x})", Fault.WRONG_AXIS),
]


def statement_edits(node: ast.stmt, counter: str) -> Iterator[Edit]:
    match node:
        case ast.Assign(targets, value):
            yield Edit(node, "pass", Fault.MISSING_STEP, guess=True)
            if not isinstance(value, ast.Constant | ast.Tuple | ast.List | ast.Name):
                yield from _wrapped(value, _VALUE_GUESSES)
            if isinstance(targets[0], ast.Tuple) and isinstance(value, ast.Tuple):
                pairs = zip(targets[0].elts, value.elts, strict=False)
                steps = "; ".join(f"{ast.unparse(a)} = {ast.unparse(b)}" for a, b in pairs)
                yield Edit(node, steps, Fault.ORDER_OF_STEPS, guess=True)
        case ast.AugAssign(target, op, value):
            a, b = ast.unparse(target), ast.unparse(value)
            yield Edit(node, "pass", Fault.MISSING_STEP)
            yield Edit(node, f"{a} = {b}", Fault.MISSING_TERM)
            yield Edit(
                node, f"{a} {'-' if isinstance(op, ast.Add) else '+'}= {b}", Fault.WRONG_SIGN
            )
            yield from _wrapped(value, _VALUE_GUESSES)
        case ast.Expr(ast.Call()) | ast.Continue():
            yield Edit(node, "pass", Fault.MISSING_STEP, guess=isinstance(node, ast.Expr))
            yield Edit(node, "break", Fault.EARLY_STOP, guess=True)
        case ast.If(_, body, [otherwise, *_]) if not isinstance(otherwise, ast.If):
            for step in (each for each in body if isinstance(each, ast.Assign | ast.AugAssign)):
                yield Edit(otherwise, ast.unparse(step), Fault.WRONG_CONDITION, True, before=True)
        case ast.Break():
            yield Edit(node, "pass", Fault.MISSING_STEP)
        case ast.While(test):
            for most in (1, *_STOPS):
                text = f"{code(test)} and next({counter}) < {most}"
                yield Edit(test, text, Fault.EARLY_STOP, guess=True)


def loop_edits(items: ast.expr) -> Iterator[Edit]:
    for cut in ("1:", ":-1", "::-1", *(f":{most}" for most in _STOPS)):
        fault = Fault.ORDER_OF_STEPS if cut == "::-1" else Fault.EARLY_STOP
        yield Edit(items, f"some({ast.unparse(items)})[{cut}]", fault, guess=True)


def branch_edits(test: ast.expr) -> Iterator[Edit]:
    yield Edit(test, "False", Fault.MISSING_CASE, forces_branch=True)
    yield Edit(test, "True", Fault.WRONG_CONDITION, forces_branch=True)


def order_edits(block: Sequence[ast.stmt]) -> Iterator[Edit]:
    """Exchange two neighbours, where the second changes what the first reads."""
    for first, second in pairwise(block):
        if all(isinstance(each, ast.Assign | ast.AugAssign | ast.Expr) for each in (first, second)):
            both = ast.Pass(
                lineno=first.lineno,
                col_offset=first.col_offset,
                end_lineno=second.end_lineno or 0,
                end_col_offset=second.end_col_offset or 0,
            )
            text = f"{ast.unparse(second)}; {ast.unparse(first)}"
            yield Edit(both, text, Fault.ORDER_OF_STEPS, guess=True)


def result_edits(value: ast.expr, typical: Mapping[str, Any]) -> Iterator[Edit]:
    yield from _wrapped(value, _RESULT_GUESSES)
    for name in [name for name in typical if type(typical[name]) is float][:4]:
        limits = [(f"{f}({{x}}, {name})", Fault.CLIPPED_VALUE) for f in ("min", "max")]
        yield from _wrapped(value, limits)
    for name in [name for name in typical if isinstance(typical[name], list)]:
        yield Edit(value, f"with_dtype_of({name}, {code(value)})", Fault.INTEGER_RESULT, True)


def argument_edits(
    first: ast.stmt, typical: Mapping[str, Any], defaults: Mapping[str, Any]
) -> Iterator[Edit]:
    """Insert a statement that changes one argument. `typical` has a usual value for each."""
    counts = [name for name, value in typical.items() if type(value) is int]
    amounts = [name for name, value in typical.items() if type(value) is float]
    lists = [name for name, value in typical.items() if isinstance(value, list)]
    for name, value in typical.items():
        guesses = list(_ARGUMENT_GUESSES)
        if name in lists:
            guesses += _LIST_GUESSES
        elif isinstance(usual := defaults.get(name, value), int | float | str | None):
            guesses.append(
                (repr(usual).replace("{", "{{").replace("}", "}}"), Fault.IGNORED_ARGUMENT)
            )
            guesses.append(("{x} or 1", Fault.MISSING_CASE))
        if name in amounts:
            guesses += [(f"min({{x}}, {other})", Fault.ALTERED_ARGUMENT) for other in amounts[:4]]
        if name in counts:
            limits = [f"len({each})" for each in lists] + [n for n in counts if n != name]
            guesses += [(f"min({{x}}, {most})", Fault.ALTERED_ARGUMENT) for most in limits]
            guesses += [(f"min({{x}}, {most})", Fault.ALTERED_ARGUMENT) for most in _STOPS]
            guesses.append(("max({x}, 2)", Fault.ALTERED_ARGUMENT))
        for template, fault in guesses:
            text = f"{name} = {template.format(x=name)}"
            yield Edit(first, text, fault, guess=True, subject=name, before=True)


def _wrapped(value: ast.expr, guesses: Sequence[tuple[str, Fault]]) -> Iterator[Edit]:
    for template, fault in guesses:
        yield Edit(value, template.format(x=code(value)), fault, guess=True)
