"""Runs a snippet as a user's file, and compares it with real NumPy."""

import re
import textwrap
import warnings

from exactref import verdicts
from exactref.records import Case, Settings
from exactref.reference.loading import load_exercise

HEAD = """
import cmath, collections, copy, functools, heapq, itertools, math, operator, random, statistics
import numpy as np
from numpy import inf, nan

def described(x):
    if isinstance(x, np.ndarray):
        return ["array", str(x.dtype), list(x.shape), described(x.tolist())[1]]
    if isinstance(x, (list, tuple)):
        return [type(x).__name__, [described(item) for item in x]]
    if isinstance(x, dict):
        return [[described(key), described(item)] for key, item in x.items()]
    if isinstance(x, (complex, np.complexfloating)):
        return [type(x).__name__, [x.real, x.imag]]
    return [type(x).__name__, x]

def outcome():
    try:
        return described(snippet())
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        return ["raises", type(error).__name__]
"""
VALUES = {
    "s": "0.3",
    "xs": "[0.7, -1.3, 2.9, 0.1, 5.5]",
    "ns": "[3, 1, 4, 1, 6]",
    "v": "np.array([0.7, -1.3, 2.9, 0.1, 5.5])",
    "p": "np.array([0.1, 0.25, 0.3, 0.15, 0.2])",
    "n": "np.array([3, 1, 4, 1, 6])",
    "b": "np.array([True, False, True, True, False])",
    "f": "np.array([0.7, -1.3, 2.9, 0.1, 5.5], dtype=np.float32)",
    "odd": "np.array([0.7, nan, -inf, 0.0, inf])",
    "gaps": "np.array([[0.7, nan, 1.1], [0.2, -3.3, nan]])",
    "empty": "np.array([])",
    "zero_d": "np.array(1.7)",
    "M": "np.array([[0.3, 1.2, -0.7], [2.1, -0.4, 0.9]])",
    "S": "np.array([[2.3, 0.2, -0.7], [0.2, 1.4, 0.9], [-0.7, 0.9, 3.1]])",
    "N": "np.array([[1, 5, 2], [7, 3, 4]])",
    "T": "(np.arange(24).reshape(2, 3, 4) * 7 % 11) / 3.1",
}


def source_of(snippet):
    """The snippet's last statement, after a semicolon or a line break, is its result."""
    *body, result = textwrap.dedent(snippet).strip().replace("; ", "\n").split("\n")
    words = set(re.findall(r"\w+", snippet))
    lines = [f"{name} = {value}" for name, value in VALUES.items() if name in words]
    lines += ["from scipy import special"] * ("special" in words)
    lines += [*body, f"return {result}"]
    return HEAD + "\ndef snippet():\n" + textwrap.indent("\n".join(lines), "    ") + "\n"


def judged(folder, source, name="outcome", **args):
    file = folder / "snippet.py"
    file.write_text(source)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        [result] = verdicts.assess(
            load_exercise(f"{file}:{name}"), [Case("case", args)], Settings()
        )
    return result
