"""Walking a function's syntax tree for all its edits."""

import ast
from collections.abc import Iterator, Mapping
from typing import Any

from exactref.generation.mutants.calls import call_edits
from exactref.generation.mutants.edit import Edit, Fault, code
from exactref.generation.mutants.expressions import expression_edits
from exactref.generation.mutants.statements import (
    argument_edits,
    branch_edits,
    loop_edits,
    order_edits,
    result_edits,
    statement_edits,
)


def body_edits(tree: ast.FunctionDef) -> Iterator[Edit]:
    nodes = [node for statement in tree.body for node in _working_nodes(statement)]
    for node in nodes:
        if isinstance(node, ast.expr):
            yield from expression_edits(node)
        if isinstance(node, ast.stmt):
            yield from statement_edits(node)
        match node:
            case ast.Call():
                yield from call_edits(node)
            case ast.If(test) | ast.IfExp(test):
                yield from branch_edits(test)
            case ast.For() | ast.While():
                yield from order_edits(node.body)
            case ast.comprehension():
                yield from (edit for test in node.ifs for edit in branch_edits(test))
        if isinstance(node, ast.For | ast.comprehension):
            yield from loop_edits(node.iter)
    yield from order_edits(tree.body)
    yield from _name_edits(tree, nodes)


def interface_edits(
    tree: ast.FunctionDef, typical: Mapping[str, Any], defaults: Mapping[str, Any]
) -> Iterator[Edit]:
    """Edit what goes into the reference and what comes out."""
    body = tree.body[1:] if ast.get_docstring(tree) and len(tree.body) > 1 else tree.body
    yield from argument_edits(body[0], typical, defaults)
    for statement in body:
        for node in _working_nodes(statement):
            if isinstance(node, ast.Return) and node.value:
                yield from result_edits(node.value, typical)
    arguments = tree.args
    named = [*arguments.posonlyargs, *arguments.args][::-1]
    pairs = [
        *zip(named, arguments.defaults[::-1], strict=False),
        *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
    ]
    for argument, default in pairs:
        if default and isinstance(value := defaults.get(argument.arg), int | float):
            other = (
                f"not {code(default)}" if isinstance(value, bool) else f"{code(default)} * 2 or 1"
            )
            yield Edit(default, other, Fault.WRONG_DEFAULT, guess=True, subject=argument.arg)


def _working_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Leave out what only turns down an input, since no case is invalid, and what is only text."""
    if isinstance(node, ast.Raise | ast.Assert | ast.JoinedStr | ast.arguments | ast.pattern):
        return
    if isinstance(node, ast.If) and isinstance(node.body[-1], ast.Raise):
        children: list[ast.AST] = list(node.orelse)
    else:
        yield node
        unread = [getattr(node, field, None) for field in ("annotation", "returns")]
        children = [child for child in ast.iter_child_nodes(node) if child not in unread]
    for child in children:
        yield from _working_nodes(child)


def _name_edits(tree: ast.FunctionDef, nodes: list[ast.AST]) -> Iterator[Edit]:
    """Replace a variable by those defined just before and after it, which are most like it."""
    uses = [node for node in nodes if isinstance(node, ast.Name)]
    stored = [node.id for node in uses if isinstance(node.ctx, ast.Store)]
    parameters = [node.arg for node in ast.walk(tree.args) if isinstance(node, ast.arg)]
    names = list(dict.fromkeys(parameters + stored))
    # A list that is extended by itself would double in each turn of a loop.
    growing = {
        (use, ast.unparse(target))
        for node in nodes
        if isinstance(node, ast.Assign | ast.AugAssign)
        for target in getattr(node, "targets", None) or [getattr(node, "target")]  # noqa: B009
        for use in ast.walk(node.value)
    }
    for use in uses:
        if isinstance(use.ctx, ast.Load) and use.id in names:
            at = names.index(use.id)
            for other in names[max(at - 1, 0) : at + 2]:
                if other != use.id and (use, other) not in growing:
                    yield Edit(use, other, Fault.WRONG_VARIABLE, guess=True)
