"""Measure the share of other people's functions that run exactly, unchanged.

    python benchmarks/public_code.py CHECKOUT FOLDER... [--part held-back] [--calls FILE]

Each doctest example with a result is a case of the function that it documents. `--calls` adds
cases, a line each, as `path name: statements; expression`. A hash of its path puts each file in
the tuning part or the held-back third. This runs the code, so read it first.
"""

import ast
import doctest
import hashlib
import random
import sys
import warnings
from collections import Counter, defaultdict
from pathlib import Path

import click
import numpy as np

from exactref import verdicts
from exactref.answers import leaves
from exactref.errors import ExactrefError
from exactref.records import Case, Settings
from exactref.reference.arguments import Call
from exactref.reference.loading import load_exercise
from exactref.reference.program import Program
from exactref.verdicts.witnesses import plain_answer

PLAIN_SECONDS = 0.2  # A case that takes longer on floats is no test of a formula.


def part_of(path):
    return "held-back" if hashlib.sha256(path.encode()).digest()[0] % 3 == 0 else "tuning"


def doctest_cases(source):
    """Give (function, statements) for each example, with the statements that lead up to it."""
    try:
        tree = ast.parse(source)
    except SyntaxError:  # It is for a newer Python.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            before = []
            for example in doctest.DocTestParser().get_examples(ast.get_docstring(node) or ""):
                statements = [] if example.exc_msg else ast.parse(example.source).body
                if statements and example.want and isinstance(statements[-1], ast.Expr):
                    yield f"{node.name}:{node.lineno}", before + statements
                else:
                    before += statements


def judged(file, statements):
    """Give the case's result, or None if plain runs show it to be no test with an answer."""
    *body, last = statements
    is_printed = isinstance(last.value, ast.Call) and getattr(last.value.func, "id", "") == "print"
    body.append(ast.Return(ast.Tuple(last.value.args, ast.Load()) if is_printed else last.value))
    function = ast.parse("def public_case(): pass").body[0]
    function.body = body
    copy = file.with_name("public_case.py")
    copy.write_text(f"{file.read_text()}\n\n{ast.unparse(function)}\n")
    try:
        exercise = load_exercise(f"{copy}:public_case")
        program, answers = Program(exercise.reference, exercise.home), []
        for seed in range(3):
            random.seed(seed)
            np.random.seed(seed)
            answers.append(plain_answer(program, Call(), PLAIN_SECONDS))
        is_answer = all(type(x) in (int, float, bool, str, type(None)) for x in leaves(answers))
        if answers[0] is None or not is_answer or len(set(map(repr, answers))) > 1:
            return None
        return verdicts.assess(exercise, [Case("case", {})], Settings())[0]
    except ExactrefError:  # The file needs a package that is missing.
        return None
    finally:
        copy.unlink()


@click.command(help=__doc__)
@click.argument("checkout", type=Path)
@click.argument("folders", nargs=-1)
@click.option("--part", type=click.Choice(["tuning", "held-back"]), default="tuning")
@click.option("--calls", type=click.File())
def main(checkout, folders, part, calls):
    warnings.simplefilter("ignore")
    sys.path.append(str(checkout.resolve()))
    cases = [
        (file.relative_to(checkout).as_posix(), *case)
        for folder in folders
        for file in sorted((checkout / folder).rglob("*.py"))
        for case in doctest_cases(file.read_text())
    ]
    for place, _, code in (line.partition(": ") for line in calls or () if line.strip()):
        cases.append((*place.split(), ast.parse(code).body))
    counts, functions = Counter(), defaultdict(set)
    for path, name, statements in cases:
        if part_of(path) == part:
            result = judged(checkout / path, statements)
            counts[result.verdict if result else "left out"] += 1
            if result:
                functions[path, name].add(result.verdict)
            if result and result.verdict != "safe":
                detail = result.reason if result.verdict != "fragile" else result.fragility
                print(result.verdict, path, ast.unparse(statements[-1])[:70], f"{detail}"[:500])
    running = sum("unchecked" not in found for found in functions.values())
    print(f"{running} of {len(functions)} functions run. Cases: {dict(counts)}")


if __name__ == "__main__":
    main()
