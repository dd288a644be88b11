"""Serve a Python solution over the JSON Lines protocol: `python worker.py solution.py`.

This file stands alone, so that it can be copied into a sandbox or run by an older Python.
"""

from __future__ import annotations

import array
import decimal
import inspect
import json
import numbers
import os
import pickle
import sys
import traceback
import types
from importlib.util import find_spec
from typing import Any


def serve(path: str) -> None:
    """Answer each request on stdin. The solution itself reads nothing and prints to stderr."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = os.fdopen(1, "w", buffering=1, errors="backslashreplace", closefd=False)
    sys.argv, sys.dont_write_bytecode = [path], True
    function, pid = None, os.getpid()
    for line in requests.readlines():
        request = json.loads(line)
        try:
            if function is None:
                function = load(path, request["function"])
            reply = json.dumps(call(function, request))
        except BaseException as error:
            reply = json.dumps(dict(describe(error, path), loading=function is None))
        if os.getpid() != pid:  # The solution forked, and its copy came back here too.
            os._exit(0)
        replies.write(reply.encode() + b"\n")
        replies.flush()


def load(path: str, name: str) -> Any:
    with open(path, "rb") as file:
        if path.endswith(".pickle"):  # A callable, sent by the caller of `audit`.
            sys.path[:] = pickle.load(file)
            return pickle.load(file)
        source = file.read()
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
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    if not callable(getattr(module, name, None)):
        raise NameError(f"the file defines no function {name}")
    return getattr(module, name)


def call(function: Any, request: dict[str, Any]) -> dict[str, Any]:
    args = request["args"]
    has_numpy = "numpy" in sys.modules or find_spec("numpy") is not None
    if has_numpy and request["arrays"]:
        import numpy

        args.update({name: numpy.array(args[name]) for name in request["arrays"]})
    value = function(**args) if takes_names(function, args) else function(*args.values())
    reply = {"result": plain(value)}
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
    """Turn a result into JSON data. What is no answer at all becomes a string such as "<dict>"."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, (numbers.Real, decimal.Decimal)):
        return float(value)
    return f"<{type(value).__name__}>"


def describe(error: BaseException, path: str) -> dict[str, Any]:
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == path]
    if isinstance(error, SyntaxError) and error.filename == path:
        lines.append(error.lineno)
    return {"error": f"{type(error).__name__}: {error}", "line": lines[-1] if lines else None}


if __name__ == "__main__":
    del sys.path[0]
    serve(sys.argv[1])
    os._exit(0)  # Without waiting for threads that the solution left running.
