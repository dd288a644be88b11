"""The source of a reference and of its helper functions, and building it again with an edit."""

import __future__

import ast
import dis
import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from types import CodeType, FunctionType
from typing import Any

from exactref.arithmetic.stops import NotExact
from exactref.generation.mutants.edit import Edit
from exactref.generation.mutants.helpers import HELPERS
from exactref.reference.sources import definition_of

TICK = "__tick__"  # Called in each turn of a `while` loop, to stop one that no longer ends.
STEPS = "steps_taken"  # A counter that starts at 0 in each call of a mutant.
_ATOM = re.compile(r"[\w.]+(\([^()]*\)|\[[^][]*\])?")  # Such as x, f(x) or x[i].
_TICK_CALL = ast.parse(f"{TICK}()").body[0]


@dataclass(frozen=True, eq=False)
class Definition:
    function: FunctionType
    text: bytes  # From the line before the `def`. The offsets of syntax trees count bytes.
    first_line: int  # Of that text, in its file.

    @cached_property
    def tree(self) -> ast.FunctionDef:
        nodes = ast.walk(ast.parse(self.text))
        return next(node for node in nodes if isinstance(node, ast.FunctionDef))

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(i + 1 for i, byte in enumerate(self.text) if byte == ord("\n"))]

    def edited(self, edit: Edit) -> bytes:
        node = edit.node
        start = self._starts[node.lineno - 1] + node.col_offset
        end = self._starts[(node.end_lineno or 0) - 1] + (node.end_col_offset or 0)
        if edit.before:
            indent = self.text[self._starts[node.lineno - 1] : start]
            new = edit.text.encode() + (b"; " if indent.strip() else b"\n" + indent)
            return self.text[:start] + new + self.text[start:]
        has_brackets = self.text[start - 1 : start] + self.text[end : end + 1] == b"()"
        text = f"({edit.text})" if self._needs_brackets(edit) and not has_brackets else edit.text
        return self.text[:start] + text.encode() + self.text[end:]

    def _needs_brackets(self, edit: Edit) -> bool:
        if isinstance(edit.node, ast.stmt):
            return False
        if isinstance(edit.node, ast.GeneratorExp):  # Its own brackets may be those of a call.
            return True
        return edit.node in self._operands and not _ATOM.fullmatch(edit.text)

    @cached_property
    def _operands(self) -> set[ast.AST]:
        binding = ast.BinOp | ast.UnaryOp | ast.Compare | ast.BoolOp | ast.Attribute | ast.Starred
        nodes = list(ast.walk(self.tree))
        found = {
            c for node in nodes if isinstance(node, binding) for c in ast.iter_child_nodes(node)
        }
        return found | {node.value for node in nodes if isinstance(node, ast.Subscript)}

    def place(self, edit: Edit) -> int:
        return self.first_line + edit.node.lineno - 1

    def line(self, edit: Edit) -> str:
        """Give the edited line as the author reads it. Where a statement is gone, say which."""
        edited = self.edited(edit._replace(text=edit.shown or edit.text))
        old, new = (text.split(b"\n")[edit.node.lineno - 1] for text in (self.text, edited))
        is_gone = edit.text in ("pass", "True", "False")
        remark = f"was: {old.decode().strip()}" if is_gone else edit.remark
        return new.decode().strip() + (remark and f"  # {remark}")


def definitions_of(reference: Callable[..., Any]) -> list[Definition]:
    """Find the reference, then the functions of its file that it calls. It may have no source."""
    found: list[Definition] = []
    waiting = [inspect.unwrap(reference)]
    while waiting:
        function = waiting.pop(0)
        known = any(function is each.function for each in found)
        if not known and (definition := _definition(function)):
            found.append(definition)
            waiting += _called(definition)
    return found


def _definition(function: Any) -> Definition | None:
    if not isinstance(function, FunctionType):
        return None
    try:
        source, node = definition_of(function)
    except NotExact:
        return None
    if not isinstance(node, ast.FunctionDef):
        return None
    opening = "if True:" if node.col_offset else ""
    lines = [opening, *source.text.split("\n")[node.lineno - 1 : node.end_lineno], ""]
    return Definition(function, "\n".join(lines).encode(), node.lineno - 1)


def _called(definition: Definition) -> Iterator[Any]:
    scope, file = _scope(definition.function), definition.function.__code__.co_filename
    code, defaults = definition.function.__code__, ast.walk(definition.tree.args)
    outer = {*_global_names(code), *code.co_freevars, *(getattr(n, "id", "") for n in defaults)}
    for name in (node.id for node in ast.walk(definition.tree) if isinstance(node, ast.Name)):
        if name in outer and isinstance(scope.get(name), FunctionType):
            function = inspect.unwrap(scope[name])
            if function.__code__.co_filename == file and function.__name__ == name:
                yield function


def _global_names(code: CodeType) -> Iterator[str]:
    """A parameter or a local variable hides a function of the same name."""
    for step in dis.get_instructions(code):
        if isinstance(step.argval, CodeType):
            yield from _global_names(step.argval)
        elif step.opname == "LOAD_GLOBAL":
            yield step.argval


def _scope(function: FunctionType) -> dict[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return function.__globals__ | {name: cell.cell_contents for name, cell in cells}


def rebuilt(definitions: list[Definition], texts: Mapping[Definition, bytes]) -> Callable[..., Any]:
    """Define all the functions again, some from other texts, and give the first."""
    scope: dict[str, Any] = dict(HELPERS)
    for definition in reversed(definitions):
        scope |= _scope(definition.function)
    for definition in definitions:
        source = texts.get(definition, definition.text)
        module = _with_ticks(ast.parse(source)) if b"while" in source else source
        flags = __future__.annotations.compiler_flag
        exec(compile(module, "<mutant>", "exec", flags), scope)
    function: Callable[..., Any] = scope[definitions[0].tree.name]
    return function


def _with_ticks(module: ast.Module) -> ast.Module:
    for node in ast.walk(module):
        if isinstance(node, ast.While):
            node.body.insert(0, _TICK_CALL)
    return module
