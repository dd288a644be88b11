"""Rewriting source where operator overloading cannot see: literals, operators, attributes, calls.

`x / 2.5 + math.pi` becomes `add(divide(x, literal("2.5")), seen(math.pi))`, each a method of the
`Runtime` that the rewritten code finds under the name RUNTIME.
"""

import ast
import re
from collections.abc import Sequence
from typing import Any, cast

RUNTIME = "__exact__"
_OPERATORS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.Pow: "pow",
    ast.MatMult: "matmul",
    ast.LShift: "lshift",
    ast.Mod: "mod",
}
_LOGGERS = {"print", "pprint", "debug", "info", "warn", "warning", "error", "set_description"}
_UNTOUCHED = {"annotation", "returns", "pattern"}
_NAMES_AN_ERROR = re.compile(r"\s*except\b.*\bas\b")
_CAPTURES_PRINTS = re.compile(r"redirect_std|sys\.std(out|err) *=[^=]")


def prints(statement: ast.stmt) -> bool:
    if not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)):
        return False
    callee = statement.value.func
    name = getattr(callee, "id", getattr(callee, "attr", ""))
    return name in _LOGGERS or name.startswith("assert_")


def _is_new_axis(node: ast.expr) -> bool:
    if isinstance(node, ast.Constant):
        return node.value is None or node.value is ...
    return getattr(node, "attr", getattr(node, "id", None)) == "newaxis"


def runtime_call(name: str, *args: ast.expr) -> ast.Call:
    return ast.Call(_runtime(name), list(args), [])


def _runtime(name: str) -> ast.Attribute:
    return ast.Attribute(ast.Name(RUNTIME, ast.Load()), name, ast.Load())


class Rewriter(ast.NodeTransformer):
    """With no `file`, the code is a library's, and its steps count as its caller's line."""

    def __init__(self, lines: Sequence[str], file: str | None) -> None:
        self._lines, self._file = lines, file

    def visit(self, node: ast.AST) -> Any:
        new = super().visit(node)
        for each in new if isinstance(new, list) else [new]:
            if each is not node:
                ast.copy_location(each, node)
        return new

    def generic_visit(self, node: ast.AST) -> ast.AST:
        kept = {name: getattr(node, name) for name in _UNTOUCHED.intersection(node._fields)}
        vars(node).update(dict.fromkeys(kept))
        super().generic_visit(node)
        vars(node).update(kept)
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if isinstance(node.value, complex):
            return runtime_call("imaginary", ast.Constant(repr(node.value.imag)))
        if not isinstance(node.value, float):
            return node
        line = self._lines[node.lineno - 1].encode()
        text = line[node.col_offset : node.end_col_offset].decode(errors="replace")
        try:  # Before Python 3.12, a place inside an f-string can be off.
            is_its_text = float(text) == node.value
        except ValueError:
            is_its_text = False
        return runtime_call("literal", ast.Constant(text if is_its_text else repr(node.value)))

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        name = _OPERATORS.get(type(node.op))
        return runtime_call(name, node.left, node.right, self._site(node)) if name else node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST | list[ast.stmt]:
        self.generic_visit(node)
        if type(node.op) not in _OPERATORS:
            return node
        # The parts of the target are evaluated once, and before the value, as Python does it.
        before: list[ast.stmt] = []

        def held(name: str, value: ast.expr) -> ast.Name:
            before.append(ast.Assign([ast.Name(name, ast.Store())], value))
            return ast.Name(name, ast.Load())

        target = node.target
        if not isinstance(target, ast.Name):
            target.value = held("__exact_owner__", target.value)
        if isinstance(target, ast.Subscript):
            key = ast.Subscript(_runtime("key"), target.slice, ast.Load())
            target.slice = held("__exact_key__", key)
        old = cast(ast.expr, type(target)(**{**dict(ast.iter_fields(target)), "ctx": ast.Load()}))
        new = runtime_call(f"i{_OPERATORS[type(node.op)]}", old, node.value, self._site(node))
        return [*before, ast.Assign([target], new)]

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        may_wrap = isinstance(node.op, ast.USub) and not isinstance(node.operand, ast.Constant)
        return runtime_call("neg", node.operand) if may_wrap else node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        adds_axes = all(map(_is_new_axis, parts)) and isinstance(node.ctx, ast.Load)
        self.generic_visit(node)
        if adds_axes or isinstance(node.ctx, ast.Store):
            node.value = runtime_call("with_axes" if adds_axes else "assigned_to", node.value)
        return node

    def visit_Match(self, node: ast.Match) -> list[ast.stmt]:
        """A pattern such as `float()` must name its class, so a stand-in gets a name first."""
        before: list[ast.stmt] = []
        for pattern in (part for case in node.cases for part in ast.walk(case.pattern)):
            if isinstance(pattern, ast.MatchClass):
                name = f"__exact_class_{len(before)}__"
                stand_in = runtime_call("pattern_class", pattern.cls)
                before.append(ast.Assign([ast.Name(name, ast.Store())], stand_in))
                pattern.cls = ast.Name(name, ast.Load())
        self.generic_visit(node)
        return [*before, node]

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        self.generic_visit(node)
        return runtime_call("seen", node) if isinstance(node.ctx, ast.Load) else node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        # Only the callee is swapped, so that super() and locals() still see the caller's frame.
        node.func = ast.copy_location(runtime_call("callee", node.func, self._site(node)), node)
        return node

    def visit_Expr(self, node: ast.Expr | ast.Raise) -> ast.stmt:
        is_message = self._is_dropped(node)
        if is_message and isinstance(node, ast.Expr):
            call = cast(ast.Call, node.value)
            call.func = ast.copy_location(runtime_call("printer", call.func), call)
        self.generic_visit(node)
        return ast.With([ast.withitem(runtime_call("printing"))], [node]) if is_message else node

    visit_Raise = visit_Expr

    def _is_dropped(self, node: ast.Expr | ast.Raise) -> bool:
        """Tell whether the code cannot read this message back, from a buffer or a caught error."""
        if isinstance(node, ast.Raise):
            return self._file is None or not any(map(_NAMES_AN_ERROR.match, self._lines))
        files = [each.value for each in getattr(node.value, "keywords", ()) if each.arg == "file"]
        is_printed = prints(node) and all("std" in ast.unparse(file) for file in files)
        return is_printed and not any(map(_CAPTURES_PRINTS.search, self._lines))

    def _site(self, node: ast.expr | ast.stmt) -> ast.expr:
        if self._file is None:
            return _runtime("site")
        return ast.Tuple([ast.Constant(self._file), ast.Constant(node.lineno)], ast.Load())
