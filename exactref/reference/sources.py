"""Finding the source of modules and functions, and compiling it, plain or rewritten."""

import __future__

import ast
import copy
import linecache
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from exactref.arithmetic.stops import NotExact
from exactref.reference.rewriting import Rewriter, prints, runtime_call

SOURCE_TEXT = "__exact_source__"  # A global that holds the text of a module run from a file.
ANNOTATE = "__annotate__"  # From Python 3.14, a hidden function that holds annotations.
Definition = ast.FunctionDef | ast.Lambda


class Source(NamedTuple):
    file: str
    text: str

    @classmethod
    def of(cls, file: str, namespace: dict[str, Any]) -> "Source":
        text = namespace.get(SOURCE_TEXT) or "".join(linecache.getlines(file, namespace))
        if not text and file == "<string>" and "-c" in sys.orig_argv:
            text = sys.orig_argv[sys.orig_argv.index("-c") + 1]
        return cls(file, text)

    def rewritten(self, node: Any, is_users: bool = True) -> Any:
        rewriter = Rewriter(self.text.split("\n"), self.file if is_users else None)
        return ast.fix_missing_locations(rewriter.visit(copy.deepcopy(node)))


@lru_cache(maxsize=64)
def _tree(source: Source) -> ast.Module:
    return ast.parse(source.text, source.file)


def module_source(module: ModuleType) -> Source:
    return Source.of(module.__file__ or "", vars(module))


@lru_cache(maxsize=512)
def module_code(source: Source, wanted: str | None, exact: bool) -> CodeType:
    """Compile a module without its demonstrations. `wanted` is the only name that will be used."""
    body = _without_demonstrations(_tree(source).body, wanted)
    if exact:
        imported = {name for statement in body for name in _imported_names(statement)}
        body = [each for statement in body for each in _rewritten(source, statement, imported)]
    module = ast.fix_missing_locations(ast.Module(body, []))
    return compile(module, source.file, "exec", dont_inherit=True)


def _without_demonstrations(body: list[ast.stmt], wanted: str | None) -> list[ast.stmt]:
    body = [each for each in body if not (isinstance(each, ast.Assert) or prints(each))]
    while wanted:
        nodes = (node for statement in body for node in ast.walk(statement))
        read = {n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is not ast.Store}
        read |= {s.target.id for s in body if isinstance(s, ast.AugAssign) and _bound_names(s)}  # type: ignore[union-attr]
        kept = [s for s in body if not (names := _bound_names(s)) or names & {wanted, *read}]
        if len(kept) == len(body):
            break
        body = kept
    return body


def _bound_names(statement: ast.stmt) -> set[str]:
    """Give the names that a statement assigns, if that is all it does."""
    if not isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        return set()
    targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    nodes = [node for target in targets for node in ast.walk(target)]
    if any(isinstance(node, ast.Attribute | ast.Subscript) for node in nodes):
        return set()
    return {node.id for node in nodes if isinstance(node, ast.Name)}


def _imported_names(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, ast.Import):
        yield from (alias.asname or alias.name.partition(".")[0] for alias in statement.names)


def _rewritten(source: Source, statement: ast.stmt, imported: set[str]) -> list[ast.stmt]:
    """A constant or a library's setting that is refused matters only once something needs it."""
    if isinstance(statement, ast.ImportFrom) and statement.module != "__future__":
        return [
            _excused(_import_of(statement, each), [each.asname or each.name])
            for each in statement.names
        ]
    new = source.rewritten(ast.Module([statement], [])).body
    names, root = _bound_names(statement), getattr(getattr(statement, "value", None), "func", None)
    if isinstance(statement, ast.ClassDef | ast.FunctionDef):
        names = {statement.name}
    while isinstance(root, ast.Attribute):
        root = root.value
    if not (names or (isinstance(statement, ast.Expr) and getattr(root, "id", None) in imported)):
        return list(new)
    return [_excused(new, names)]


def _import_of(statement: ast.ImportFrom, name: ast.alias) -> list[ast.stmt]:
    return [ast.copy_location(ast.ImportFrom(statement.module, [name], statement.level), statement)]


def _excused(body: list[ast.stmt], names: Iterable[str]) -> ast.stmt:
    excuse = runtime_call("excusing", *map(ast.Constant, sorted(names)))
    return ast.copy_location(ast.With([ast.withitem(excuse)], body), body[0])


def definition_of(function: FunctionType) -> tuple[Source, Definition]:
    code = function.__code__
    source = Source.of(code.co_filename, function.__globals__)
    if found := _definition(source, code):
        return source, found
    raise NotExact(
        f"the source of {function.__qualname__} cannot be found, and an exact run rewrites it. "
        "Define the function in a file."
    )


@lru_cache(maxsize=64)
def _definitions(source: Source) -> list[Definition]:
    try:
        return [node for node in ast.walk(_tree(source)) if isinstance(node, Definition)]
    except SyntaxError:
        return []


@lru_cache(maxsize=4096)
def _definition(source: Source, code: CodeType) -> Definition | None:
    spans = [span for span in code.co_positions() if span[2] is not None and span[2:] != (0, 0)]

    def is_it(node: Definition) -> bool:
        if isinstance(node, ast.FunctionDef):
            first = min([node.lineno, *(each.lineno for each in node.decorator_list)])
            return (node.name, first) == (code.co_name, code.co_firstlineno)
        # One line can hold several lambdas. Ours is the innermost that holds all of the code.
        start, end = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
        inside = all(start <= (span[0], span[2]) and (span[1], span[3]) <= end for span in spans)
        return inside and (code.co_name, code.co_firstlineno) == ("<lambda>", node.lineno)

    found = [*filter(is_it, _definitions(source))]
    count = code.co_argcount + code.co_kwonlyargcount
    found = [node for node in found if _parameters(node) == code.co_varnames[:count]]
    return found[-1] if found else None


def _parameters(node: Definition) -> tuple[str, ...]:
    return tuple(a.arg for a in [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs])


@lru_cache(maxsize=4096)
def function_code(source: Source, node: Definition, plain: CodeType, is_users: bool) -> CodeType:
    """Compile one function again, rewritten, with the free variables that it had."""
    new = source.rewritten(node, is_users)
    new.args.defaults, new.args.kw_defaults = [], [None] * len(new.args.kwonlyargs)
    new.decorator_list, new.type_params = [], []
    # The class is there to mangle private names as before.
    scopes = plain.co_qualname.split(".")[:-1]
    classes = [a for a, b in zip(scopes, [*scopes[1:], ""], strict=False) if "<" not in a + b]
    free = ", ".join(name for name in plain.co_freevars if name != "__class__")
    # Leading underscores play no part in mangling, and keep the name apart from the real class.
    frame: Any = ast.parse(f"def outer({free}):\n class ____{''.join(classes[-1:])}: pass")
    frame.body[0].body[0].body = [new if isinstance(new, ast.stmt) else ast.Expr(new)]
    flags = __future__.annotations.compiler_flag
    code: CodeType = compile(
        ast.fix_missing_locations(frame), source.file, "exec", flags, dont_inherit=True
    )
    for _ in range(3):
        inner = (each for each in code.co_consts if isinstance(each, CodeType))
        code = next(each for each in inner if each.co_name != ANNOTATE)
    return code.replace(co_qualname=plain.co_qualname)


@lru_cache(maxsize=4096)
def expression_code(source: Source, node: ast.expr) -> CodeType:
    return compile(source.rewritten(ast.Expression(node)), source.file, "eval", dont_inherit=True)


@lru_cache(maxsize=64)
def assigned_values(source: Source) -> dict[str, ast.expr]:
    """Give the expression that each global or class attribute is last assigned, by dotted name."""

    def walk(body: list[ast.stmt], scope: str) -> Iterator[tuple[str, ast.expr]]:
        for statement in body:
            if isinstance(statement, ast.ClassDef):
                yield from walk(statement.body, f"{scope}{statement.name}.")
            elif len(names := _bound_names(statement)) == 1 and statement.value:  # type: ignore[attr-defined]
                yield scope + names.pop(), statement.value  # type: ignore[attr-defined]

    try:
        return dict(walk(_tree(source).body, ""))
    except SyntaxError:
        return {}


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)
