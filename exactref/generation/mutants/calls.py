"""Edits to calls: a similar function, a dropped call, a dropped option, a shorter range."""

import ast
from collections.abc import Iterator

from exactref.generation.mutants.edit import Edit, Fault, code

_SIMILAR = {
    "min": "max",
    "max": "min",
    "minimum": "maximum",
    "maximum": "minimum",
    "argmin": "argmax",
    "argmax": "argmin",
    "sum": "mean",
    "mean": "sum median",
    "median": "mean",
    "std": "var",
    "var": "std",
    "any": "all",
    "all": "any",
    "log": "log2",
    "log2": "log",
    "log10": "log",
    "sin": "cos",
    "cos": "sin",
    "zeros": "ones",
    "ones": "zeros",
    "tril": "triu",
    "triu": "tril",
    "bisect_left": "bisect_right",
    "bisect_right": "bisect_left",
}
_ROUNDINGS = {"int": "int", "floor": "math.floor", "ceil": "math.ceil", "round": "round"}
# A result of these is much like their argument, so a learner may forget them.
_FORGETTABLE = {
    *("abs", "fabs", "absolute", "sqrt", "exp", "log", "tanh", "round", "clip", "cumsum"),
    *("sorted", "sort", "reversed", "flip", "unique", "set", "transpose", "tril", "triu"),
    *("min", "max", "minimum", "maximum"),
}
_CONVERSIONS = {
    "float",
    "int",
    "copy",
    "list",
    "array",
    "asarray",
    "astype",
    "ravel",
    "flatten",
    "reshape",
}
_MODULES = {"np", "numpy", "math", "linalg", "scipy", "special", "statistics", "bisect"}
# Other ways to write a call of one operand `x`, with the call's `options`.
_GUESSES = {
    "var": [
        ("np.var({x}{options}, ddof=1)", Fault.OFF_BY_ONE),
        ("one_pass_var({x}{options})", Fault.ONE_PASS_VARIANCE),
    ],
    "std": [
        ("np.std({x}{options}, ddof=1)", Fault.OFF_BY_ONE),
        ("one_pass_var({x}{options}) ** 0.5", Fault.ONE_PASS_VARIANCE),
    ],
    "argmax": [("last_index(np.argmax, {x}{options})", Fault.TIE_BREAK)],
    "argmin": [("last_index(np.argmin, {x}{options})", Fault.TIE_BREAK)],
    "argsort": [("len({x}) - 1 - np.argsort({x}[::-1]{options})", Fault.TIE_BREAK)],
    "sorted": [
        ("sorted(set({x}){options})", Fault.MISSING_CASE),
        ("sorted(list({x})[::-1]{options})", Fault.TIE_BREAK),
    ],
    "max": [
        ("max(list({x})[::-1]{options})", Fault.TIE_BREAK),
        ("np.maximum({call}, 0)", Fault.WRONG_CONSTANT),
    ],
    "min": [
        ("min(list({x})[::-1]{options})", Fault.TIE_BREAK),
        ("np.minimum({call}, 0)", Fault.WRONG_CONSTANT),
    ],
    "log": [
        ("np.log({x} + 1e-12)", Fault.ADDED_EPSILON),
        ("np.log(np.maximum({x}, 1e-7))", Fault.ADDED_EPSILON),
    ],
    "sqrt": [("np.sqrt({x} + 1e-8)", Fault.ADDED_EPSILON)],
    "exp": [("np.exp(np.clip({x}, -20, 20))", Fault.CLIPPED_VALUE)],
    "len": [
        ("{call} - 1", Fault.OFF_BY_ONE),
        ("len(set({x}))", Fault.MISSING_CASE),
        ("len({x}[0])", Fault.WRONG_AXIS),
    ],
    "searchsorted": [("np.searchsorted({x}{options}, side='right')", Fault.STRICTNESS)],
}
_REMARKS = {
    "one_pass_var": "but in one pass: the mean of the squares, less the square of the mean",
    "last_index": "but a tie goes to the last",
}


def called_name(node: ast.Call) -> str:
    return getattr(node.func, "attr", None) or getattr(node.func, "id", "")


def call_edits(node: ast.Call) -> Iterator[Edit]:
    name, operands = called_name(node), _operands(node)
    keywords = [ast.unparse(keyword) for keyword in node.keywords]
    stem = ast.unparse(node.func).removesuffix(name)
    for other in _SIMILAR.get(name, "").split():
        text = f"{stem}{other}({', '.join([*map(ast.unparse, node.args), *keywords])})"
        yield Edit(node, text, Fault.WRONG_FUNCTION)
    yield from _option_edits(node)
    if not operands:
        return
    x = code(operands[0])
    options = "".join(f", {each}" for each in [*map(ast.unparse, operands[1:]), *keywords])
    for template, fault in _GUESSES.get(name, ()):
        text = template.format(x=x, options=options, call=code(node))
        remark = _REMARKS.get(template.partition("(")[0], "")
        yield Edit(node, text, fault, guess=True, shown=remark and code(node), remark=remark)
    if name in _ROUNDINGS and not options:
        for other in sorted(_ROUNDINGS.keys() - {name}):
            yield Edit(node, f"{_ROUNDINGS[other]}({x})", Fault.ROUNDING_DIRECTION, guess=True)
    if name in _FORGETTABLE | _CONVERSIONS:
        yield Edit(node, x, Fault.MISSING_STEP, guess=name in _CONVERSIONS)
    yield from _several_operands(node, name, [code(operand) for operand in operands])


def _operands(node: ast.Call) -> list[ast.expr]:
    """Count the `x` of `x.sum()` as an operand, as it is in `np.sum(x)`."""
    if isinstance(node.func, ast.Attribute):
        owner = node.func.value
        if ast.unparse(owner).rpartition(".")[2] not in _MODULES:
            return [owner, *node.args]
    return node.args


def _option_edits(node: ast.Call) -> Iterator[Edit]:
    for keyword in node.keywords:
        others = [other for other in node.keywords if other is not keyword]
        fault = Fault.WRONG_AXIS if keyword.arg in ("axis", "keepdims") else Fault.MISSING_STEP
        fault = Fault.INTEGER_RESULT if keyword.arg == "dtype" else fault
        yield Edit(node, ast.unparse(ast.Call(node.func, node.args, others)), fault, guess=True)
        if keyword.arg == "axis":
            other = "1" if ast.unparse(keyword.value) == "0" else "0"
            yield Edit(keyword.value, other, Fault.WRONG_AXIS)
    if len(node.args) > 1:
        swapped = ast.Call(node.func, [node.args[1], node.args[0], *node.args[2:]], node.keywords)
        yield Edit(node, ast.unparse(swapped), Fault.SWAPPED_OPERANDS, guess=True)


def _several_operands(node: ast.Call, name: str, operands: list[str]) -> Iterator[Edit]:
    match name, operands:
        case "min" | "max" | "minimum" | "maximum", [_, second]:
            yield Edit(node, second, Fault.MISSING_STEP)
        case "where", [_, *branches]:
            yield from (Edit(node, b, Fault.MISSING_CASE, forces_branch=True) for b in branches)
        case "clip", [x, low, high]:
            yield Edit(node, f"np.maximum({x}, {low})", Fault.MISSING_CASE, guess=True)
            yield Edit(node, f"np.minimum({x}, {high})", Fault.MISSING_CASE, guess=True)
        case "range" | "arange", _:
            for end in node.args[:2]:
                yield Edit(end, f"{code(end)} + 1", Fault.OFF_BY_ONE)
                yield Edit(end, f"{code(end)} - 1", Fault.OFF_BY_ONE)


def rounding_nudges(node: ast.Call) -> Iterator[Edit]:
    """Move the boundaries of a rounding to decimals a little. These edits are no mistakes."""
    operands = _operands(node) + [
        k.value for k in node.keywords if k.arg in ("ndigits", "decimals")
    ]
    if called_name(node) in ("round", "around") and len(operands) == 2:
        x, decimals = map(code, operands)
        for sign in "+-":
            text = f"{x} {sign} 0.002 * 10.0 ** -{decimals}"
            yield Edit(operands[0], text, Fault.ROUNDING_DIRECTION)
