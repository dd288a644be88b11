"""Edits to statements: dropped guards and steps, loops cut short, and inserted casts and clips."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from exactref.generation.mutants.definitions import STEPS
from exactref.generation.mutants.edit import Edit, Fault, code

_STOPS = (2, 4, 8, 20, 100)  # Steps after which a loop may give up.


class _Guess(NamedTuple):
    template: str
    fault: Fault
    shown: str = ""  # As in `Edit`.


def _on_each_float(change: str, fault: Fault, shown: str) -> _Guess:
    return _Guess(f"each({change}, {{x}})", fault, shown)


def _on_items(change: str, fault: Fault, shown: str) -> _Guess:
    return _Guess(f"as_given({change}, {{x}})", fault, shown)


_ABSOLUTE = _on_each_float("abs", Fault.ABSOLUTE_VALUE, "np.abs({x})")
_FLOAT32 = _on_each_float("as_float32", Fault.FLOAT32, "np.float32({x})")
_VALUE_GUESSES = [
    _Guess("0 * {x}", Fault.MISSING_TERM),
    _Guess("abs({x})", Fault.ABSOLUTE_VALUE),
    _Guess("np.maximum({x}, 0)", Fault.ABSOLUTE_VALUE),
    _Guess("np.clip({x}, -100, 100)", Fault.CLIPPED_VALUE),
]
_RESULT_GUESSES = [
    _ABSOLUTE,
    _on_each_float("lambda v: max(v, 0.0)", Fault.ABSOLUTE_VALUE, "np.maximum({x}, 0.0)"),
    _on_each_float("lambda v: min(v, 1.0)", Fault.CLIPPED_VALUE, "np.minimum({x}, 1.0)"),
    _on_each_float("lambda v: round(v, 4)", Fault.ROUNDED_RESULT, "np.round({x}, 4)"),
    _on_each_float("lambda v: round(v, 8)", Fault.ROUNDED_RESULT, "np.round({x}, 8)"),
    _FLOAT32,
    _Guess("np.squeeze({x})", Fault.WRONG_SHAPE),
    _Guess("sorted({x})", Fault.WRONG_SHAPE),
    _Guess("{x} or None", Fault.MISSING_CASE),
]
_ARGUMENT_GUESSES = [
    _ABSOLUTE,
    _FLOAT32,
    _on_each_float("math.trunc", Fault.ALTERED_ARGUMENT, "np.trunc({x})"),
    _on_each_float("lambda v: min(v, 1.0)", Fault.ALTERED_ARGUMENT, "np.minimum({x}, 1.0)"),
    _on_each_float(
        "lambda v: max(min(v, 100.0), -100.0)", Fault.ALTERED_ARGUMENT, "np.clip({x}, -100, 100)"
    ),
    _on_each_float(
        "lambda v: v * (abs(v) > 1e-7)", Fault.ADDED_EPSILON, "np.where(np.abs({x}) > 1e-7, {x}, 0)"
    ),
]
_LIST_GUESSES = [
    _on_items("sorted", Fault.ASSUMED_ORDER, "sorted({x})"),
    _Guess("{x}[::-1]", Fault.ASSUMED_ORDER),
    _on_items(
        "without_repeats",
        Fault.DROPPED_ENTRIES,
        "[v for i, v in enumerate({x}) if v not in {x}[:i]]",
    ),
    _on_items(
        "lambda items: filter(np.any, items)",
        Fault.DROPPED_ENTRIES,
        "[v for v in {x} if np.any(v)]",
    ),
    _Guess("{x}[:-1]", Fault.DROPPED_ENTRIES),
    _Guess("{x}[:8]", Fault.DROPPED_ENTRIES),
    _on_items("lambda rows: map(list, zip(*rows))", Fault.WRONG_AXIS, "np.transpose({x})"),
]


def statement_edits(node: ast.stmt) -> Iterator[Edit]:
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
                text = f"{code(test)} and next({STEPS}) < {most}"
                remark = f"but it stops after turn {most}"
                yield Edit(
                    test, text, Fault.EARLY_STOP, True, shown=ast.unparse(test), remark=remark
                )


def loop_edits(items: ast.expr) -> Iterator[Edit]:
    for cut in ("1:", ":-1", "::-1", *(f":{most}" for most in _STOPS)):
        fault = Fault.ORDER_OF_STEPS if cut == "::-1" else Fault.EARLY_STOP
        text = f"({ast.unparse(items)})[{cut}]"
        yield Edit(items, f"some{text}", fault, guess=True, shown=f"list{text}")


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
        limits = [_Guess(f"{f}({{x}}, {name})", Fault.CLIPPED_VALUE) for f in ("min", "max")]
        yield from _wrapped(value, limits)
    for name in [name for name in typical if isinstance(typical[name], list)]:
        text = f"with_dtype_of({name}, {code(value)})"
        remark = f"but cut to whole numbers if {name} holds only ints"
        yield Edit(value, text, Fault.INTEGER_RESULT, True, shown=ast.unparse(value), remark=remark)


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
            constant = repr(usual).replace("{", "{{").replace("}", "}}")
            guesses.append(_Guess(constant, Fault.IGNORED_ARGUMENT))
            guesses.append(_Guess("{x} or 1", Fault.MISSING_CASE))
        if name in amounts:
            guesses += map(_at_most, amounts[:4])
        if name in counts:
            limits = [f"len({each})" for each in lists] + [n for n in counts if n != name]
            guesses += map(_at_most, [*limits, *_STOPS])
            guesses.append(_Guess("max({x}, 2)", Fault.ALTERED_ARGUMENT))
        for template, fault, shown in guesses:
            text, shown = (f"{name} = {t.format(x=name)}" for t in (template, shown or template))
            yield Edit(first, text, fault, guess=True, subject=name, before=True, shown=shown)


def _at_most(limit: object) -> _Guess:
    return _Guess(f"min({{x}}, {limit})", Fault.ALTERED_ARGUMENT)


def _wrapped(value: ast.expr, guesses: Sequence[_Guess]) -> Iterator[Edit]:
    x = code(value)
    for template, fault, shown in guesses:
        yield Edit(value, template.format(x=x), fault, guess=True, shown=shown.format(x=x))
