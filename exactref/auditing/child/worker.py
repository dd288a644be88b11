"""Serve a Python solution over the JSON Lines protocol: `python worker.py solution.py`.

This file stands alone, so that it can be copied into a sandbox or run by an older Python.
"""

from __future__ import annotations
import __future__

import array
import ast
import base64
import builtins
import decimal
import inspect
import itertools
import json
import numbers
import os
import pickle
import sys
import traceback
import types
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from typing import Any

MOST_SKIPPED = 3  # Failed top-level statements to report.
MOST_PROMPTS = 100  # Calls of input(), after which a loop is taken to ask for ever.


def serve(path: str, examiner: Any = None) -> None:
    """Answer each request on stdin. The solution itself reads nothing and prints to stderr.

    An `examiner` takes the function's place, to run it exactly.
    """
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = os.fdopen(1, "w", buffering=1, errors="backslashreplace", closefd=False)
    sys.argv, sys.dont_write_bytecode = [path], True
    function, pid = None, os.getpid()

    def send(text: str) -> None:
        if os.getpid() != pid:  # The solution forked, and its copy came back here too.
            os._exit(0)
        replies.write(text.encode() + b"\n")
        replies.flush()

    for line in requests.readlines():
        request = json.loads(line)
        try:
            if function is None:
                function, skipped = load(path, request["function"])
                function = examiner(function, path, takes_names) if examiner else function
                send(json.dumps({"loaded": skipped[:MOST_SKIPPED]}))
            send(json.dumps(call(function, request)))
        except BaseException as error:
            text, number = describe(error, path)
            send(json.dumps({"error": text, "line": number, "loading": function is None}))


def load(path: str, name: str) -> tuple[Any, list[tuple[str, int | None]]]:
    """Give the function, and the errors of the top-level statements that failed on the way."""
    with open(path, "rb") as file:
        if path.endswith(".pickle"):  # A callable, sent by the caller of `audit`.
            executable, paths = pickle.load(file)
            # Another environment's own packages come first.
            added = [*sys.path, *paths] if executable != sys.executable else paths
            sys.path[:] = [os.path.abspath("files"), *added]  # See `Solution.files`.
            return pickle.load(file), []
        tree = ast.parse(file.read(), path)
    names, flags = vars(new_module(path)), 0
    failures: list[tuple[ast.stmt, BaseException]] = []
    builtins.input = impatient_input(builtins.input)
    for statement in statements(tree):
        try:
            code = compile(ast.Module([statement], []), path, "exec", flags, dont_inherit=True)
            flags |= code.co_flags & __future__.annotations.compiler_flag
            exec(code, names)
        except BaseException as error:
            failures.append((statement, error))
    if callable(names.get(name)):
        return names[name], [describe(error, path) for _, error in failures]
    raise why_absent(name, names, failures)


def impatient_input(ask: Any) -> Any:
    """Make an input() that ends a loop which catches every error and asks again."""
    prompts = itertools.count()

    def stop(frame: types.FrameType, event: str, _: object) -> Any:
        if event == "line":  # The next one is in the handler, where the `try` no longer holds.
            raise SystemExit("it keeps asking for input")
        return stop

    def impatient(*prompt: object) -> Any:
        if next(prompts) >= MOST_PROMPTS:
            sys.settrace(lambda *_: None)  # Without one, no frame's own tracer is called.
            for frame, _ in traceback.walk_stack(sys._getframe(1)):
                if frame.f_globals is globals():
                    break
                frame.f_trace = stop
        return ask(*prompt)

    return impatient


def statements(tree: ast.Module) -> Iterator[ast.stmt]:
    """Split `import a, b`, so that one absent module does not take the other with it."""
    for statement in tree.body:
        if isinstance(statement, ast.Import):
            yield from (ast.copy_location(ast.Import([a]), statement) for a in statement.names)
        else:
            yield statement


def why_absent(
    name: str, names: dict[str, Any], failures: list[tuple[ast.stmt, BaseException]]
) -> BaseException:
    from difflib import get_close_matches

    for statement, error in failures:
        if repr(name) in ast.dump(statement) and not isinstance(error, NameError):
            return error
    defined = {key.lower(): key for key, value in names.items() if callable(value)}
    for near in get_close_matches(name.lower(), defined, 1, 0.8):
        return NameError(f"the file defines no function {name}, but {defined[near]}. Rename it")
    return failures[0][1] if failures else NameError(f"the file defines no function {name}")


def new_module(path: str) -> types.ModuleType:
    folder, stem = os.path.split(os.path.splitext(os.path.abspath(path))[0])
    sys.path.insert(0, folder)
    if stem in sys.modules or not stem.isidentifier():
        stem = "solution"
    package: list[str] = []
    while os.path.isfile(os.path.join(folder, "__init__.py")) and os.path.basename(folder):
        folder, part = os.path.split(folder)
        package.insert(0, part)
    if package:
        sys.path.insert(1, folder)
    module = types.ModuleType(".".join([*package, stem]))
    module.__file__, module.__package__ = path, ".".join(package)
    sys.modules[module.__name__] = module
    return module


def call(function: Any, request: dict[str, Any]) -> dict[str, Any]:
    args = request["args"]
    if "pickled" in request:  # They hold what JSON cannot, such as a set or an infinity.
        args = pickle.loads(base64.b64decode(request["pickled"]))
    has_numpy = "numpy" in sys.modules or find_spec("numpy") is not None
    if has_numpy and request["arrays"]:
        import numpy

        args.update({name: numpy.array(args[name]) for name in request["arrays"]})
    value = function(**args) if takes_names(function, args) else function(*args.values())
    reply = {"result": plain(value), "python": True}
    if isinstance(value, array.array):
        reply["dtype"] = {"d": "float64", "f": "float32"}.get(value.typecode, "int")
    elif hasattr(value, "dtype"):
        reply["dtype"] = str(getattr(value.dtype, "name", value.dtype)).split(".")[-1]
    elif has_numpy:  # Without NumPy, a list is the best that a solution can do for an array.
        reply["type"] = type(value).__name__
    return reply


def takes_names(function: Any, args: dict[str, Any]) -> bool:
    try:
        inspect.signature(function).bind(**args)
    except (TypeError, ValueError):
        return False
    return True


def plain(value: Any) -> Any:
    """Turn a result into JSON data. What is no answer at all becomes a string such as "<map>"."""
    if type(value) in (float, int):  # Most are, and the tests below are slow.
        return value
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, Mapping):
        return {key_text(plain(key)): plain(item) for key, item in value.items()}
    if isinstance(value, (set, frozenset)):
        return sorted(map(plain, value), key=key_text)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, (numbers.Real, decimal.Decimal)):
        return float(value)
    return f"<{type(value).__name__}>"


def key_text(key: Any) -> str:
    return key if isinstance(key, str) else json.dumps(key)


def describe(error: BaseException, path: str) -> tuple[str, int | None]:
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == path]
    if isinstance(error, SyntaxError) and error.filename == path:
        lines.append(error.lineno)
    return f"{type(error).__name__}: {error}", lines[-1] if lines else None


if __name__ == "__main__":
    del sys.path[0]
    serve(sys.argv[1])
    os._exit(0)  # Without waiting for threads that the solution left running.
