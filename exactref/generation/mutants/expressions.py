"""Edits to operators, comparisons, constants and indices."""

import ast
from collections.abc import Iterator

from exactref.generation.mutants.edit import Edit, Fault, code

_OPERATORS: dict[type[ast.operator], list[tuple[str, Fault]]] = {
    ast.Add: [("{a} - {b}", Fault.WRONG_SIGN), ("np.maximum({a}, {b})", Fault.WRONG_OPERATION)],
    ast.Sub: [("{a} + {b}", Fault.WRONG_SIGN), ("{b} - {a}", Fault.SWAPPED_OPERANDS)],
    ast.Mult: [("{a} / {b}", Fault.WRONG_OPERATION), ("{a} + {b}", Fault.WRONG_OPERATION)],
    ast.Div: [("{a} * {b}", Fault.WRONG_OPERATION), ("{a} // {b}", Fault.FLOOR_DIVISION)],
    ast.FloorDiv: [
        ("{a} / {b}", Fault.FLOOR_DIVISION),
        ("-(-{a} // {b})", Fault.ROUNDING_DIRECTION),
        ("round({a} / {b})", Fault.ROUNDING_DIRECTION),
    ],
    ast.Mod: [("{a} // {b}", Fault.WRONG_OPERATION)],
    ast.Pow: [("{a} * {b}", Fault.WRONG_OPERATION)],
    ast.MatMult: [("{a} * {b}", Fault.WRONG_OPERATION), ("{b} @ {a}", Fault.SWAPPED_OPERANDS)],
    ast.BitAnd: [("{a} | {b}", Fault.WRONG_CONDITION)],
    ast.BitOr: [("{a} & {b}", Fault.WRONG_CONDITION), ("{a} ^ {b}", Fault.WRONG_CONDITION)],
}
_OPERATOR_GUESSES: dict[type[ast.operator], list[tuple[str, Fault]]] = {
    ast.Sub: [
        ("abs({a} - {b})", Fault.ABSOLUTE_VALUE),
        ("np.maximum({a} - {b}, 0)", Fault.ABSOLUTE_VALUE),
    ],
    ast.Div: [
        ("{a} / ({b} + 1e-12)", Fault.ADDED_EPSILON),
        ("{a} / ({b} + 1e-8)", Fault.ADDED_EPSILON),
        ("{a} / np.where(abs({b}) < 1e-8, 1e-8, {b})", Fault.ADDED_EPSILON),
        ("{a} / np.maximum({b}, 1)", Fault.CLIPPED_VALUE),
        ("{a} / abs({b})", Fault.ABSOLUTE_VALUE),
        ("{a} / ({b} - 1)", Fault.OFF_BY_ONE),
    ],
    ast.FloorDiv: [("int({a} / {b})", Fault.ROUNDING_DIRECTION)],
    ast.Mod: [("np.fmod({a}, {b})", Fault.WRONG_SIGN)],
    ast.Pow: [("abs({a}) ** {b}", Fault.ABSOLUTE_VALUE), ("abs({a})", Fault.MISSING_STEP)],
    ast.MatMult: [("{a}.T @ {b}", Fault.WRONG_AXIS), ("{a} @ {b}.T", Fault.WRONG_AXIS)],
}
# For each comparison: the one that differs on a tie, and others.
_COMPARISONS: dict[type[ast.cmpop], list[type[ast.cmpop]]] = {
    ast.Lt: [ast.LtE, ast.Gt, ast.NotEq],
    ast.LtE: [ast.Lt, ast.GtE, ast.Eq],
    ast.Gt: [ast.GtE, ast.Lt, ast.NotEq],
    ast.GtE: [ast.Gt, ast.LtE, ast.Eq],
    ast.Eq: [ast.LtE, ast.GtE],
    ast.NotEq: [ast.Lt, ast.Gt],
}


def expression_edits(node: ast.expr) -> Iterator[Edit]:
    match node:
        case ast.BinOp():
            yield from _arithmetic(node)
        case ast.Compare():
            yield from _comparison(node)
        case ast.BoolOp(op, values):
            word = " or " if isinstance(op, ast.And) else " and "
            yield Edit(node, word.join(map(code, values)), Fault.WRONG_CONDITION)
            for i in range(len(values)):
                rest = ast.BoolOp(op, values[:i] + values[i + 1 :])
                yield Edit(node, ast.unparse(rest), Fault.MISSING_CASE)
        case ast.UnaryOp(op, operand):
            fault = Fault.WRONG_SIGN if isinstance(op, ast.USub) else Fault.WRONG_CONDITION
            yield Edit(node, code(operand), fault)
        case ast.Constant(bool(value)):
            yield Edit(node, repr(not value), Fault.WRONG_CONSTANT)
        case ast.Constant(int(value)):
            yield Edit(node, repr(value + 1), Fault.OFF_BY_ONE)
            yield Edit(node, repr(value - 1), Fault.OFF_BY_ONE)
        case ast.Constant(float(value)):
            yield Edit(node, repr(value * 2 or 1.0), Fault.WRONG_CONSTANT)
            yield Edit(node, repr(0.0 if value else -1.0), Fault.WRONG_CONSTANT)
        case ast.Attribute(value, "T"):
            yield Edit(node, code(value), Fault.WRONG_AXIS)
        case ast.Attribute(_, "inf") | ast.Call(ast.Name("float"), [ast.Constant(str())]):
            yield Edit(node, "0.0", Fault.WRONG_CONSTANT)
            yield Edit(node, "999.0", Fault.WRONG_CONSTANT, guess=True)
        case ast.Subscript(value, index, ast.Load()):
            yield from _subscript(node, code(value), index)
        case ast.Tuple([first, second, *rest], ast.Load()):
            yield Edit(node, code(ast.Tuple([second, first, *rest])), Fault.SWAPPED_OPERANDS, True)


def _arithmetic(node: ast.BinOp) -> Iterator[Edit]:
    a, b = code(node.left), code(node.right)
    for template, fault in _OPERATORS.get(type(node.op), ()):
        yield Edit(node, template.format(a=a, b=b), fault, guess=template.startswith("np."))
    for template, fault in _OPERATOR_GUESSES.get(type(node.op), ()):
        yield Edit(node, template.format(a=a, b=b), fault, guess=True)
    yield Edit(node, a, Fault.MISSING_TERM)
    if isinstance(node.op, ast.Add | ast.Mult | ast.BitAnd | ast.BitOr):
        yield Edit(node, b, Fault.MISSING_TERM)
    match node:
        case ast.BinOp(ast.BinOp(x, ast.Sub(), centre), ast.Pow(), ast.Constant(2)):
            if any(word in code(centre).lower() for word in ("mean", "mu", "avg", "bar", "m")):
                squares = f"{code(x)} ** 2 - {code(centre)} ** 2"
                yield Edit(node, squares, Fault.ONE_PASS_VARIANCE, guess=True)


def _comparison(node: ast.Compare) -> Iterator[Edit]:
    for i, op in enumerate(node.ops):
        for nth, other in enumerate(_COMPARISONS.get(type(op), ())):
            ops = [*node.ops[:i], other(), *node.ops[i + 1 :]]
            text = ast.unparse(ast.Compare(node.left, ops, node.comparators))
            is_equality = isinstance(op, ast.Eq | ast.NotEq)
            fault = Fault.WRONG_CONDITION if nth or is_equality else Fault.STRICTNESS
            yield Edit(node, text, fault, guess=is_equality or nth == 2)
    a, b = code(node.left), code(node.comparators[0])
    match node.ops:
        case [ast.Eq() | ast.NotEq() as op]:
            close = f"np.isclose({a}, {b})"
            yield Edit(node, "~" * isinstance(op, ast.NotEq) + close, Fault.ADDED_EPSILON, True)
        case [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as op]:
            sign = ast.unparse(ast.Compare(ast.Name(""), [op], [ast.Name("")]))
            yield Edit(node, f"abs({a}){sign}{b}", Fault.ABSOLUTE_VALUE, guess=True)
            # The limit moves towards the side that a tie does not take.
            way, back = "+-" if isinstance(op, ast.Gt | ast.LtE) else "-+"
            for limit in (f"{b} * 1.001", f"{b} * 0.999", f"{b} {way} 1e-8", f"{b} {back} 1e-8"):
                yield Edit(node, f"{a}{sign}{limit}", Fault.ADDED_EPSILON, guess=True)
        case [ast.Is() | ast.IsNot() as op] if b == "None":
            text = f"not {a}" if isinstance(op, ast.Is) else f"bool({a})"
            yield Edit(node, text, Fault.MISSING_CASE, guess=True)


def _subscript(node: ast.expr, whole: str, index: ast.expr) -> Iterator[Edit]:
    parts = index.elts if isinstance(index, ast.Tuple) else [index]
    for i, part in enumerate(parts):
        for text, fault in _indices(part):
            texts = [text if j == i else ast.unparse(each) for j, each in enumerate(parts)]
            yield Edit(node, f"{whole}[{', '.join(texts)}]", fault, guess=True)


def _indices(part: ast.expr) -> Iterator[tuple[str, Fault]]:
    if isinstance(part, ast.Slice):
        ends = [code(end) if end else "" for end in (part.lower, part.upper, part.step)]
        for i, end in enumerate(ends):
            for new in ("", f"{end} + 1", f"{end} - 1") if end else ():
                changed = ":".join([*ends[:i], new, *ends[i + 1 :]]).removesuffix(":")
                yield changed, Fault.OFF_BY_ONE if new else Fault.MISSING_STEP
    elif ast.unparse(part) in ("0", "-1"):
        yield str(-1 - int(ast.unparse(part))), Fault.WRONG_VARIABLE
    elif not isinstance(part, ast.Constant):
        yield "0", Fault.WRONG_VARIABLE
        yield f"{code(part)} - 1", Fault.OFF_BY_ONE
