"""A problem package in the legacy format of Kattis and DOMjudge. Input and output are JSON."""

import hashlib
import json
import math
import os
import re
import textwrap
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import simplejson

from exactref.answers import leaves
from exactref.checking import check
from exactref.errors import ExactrefError, InputError
from exactref.exports.bundles import Bundle, FairTest, fair_test, fill
from exactref.exports.portable import _as_plain, _passes
from exactref.exports.submission import accepted_submission
from exactref.generation import fresh_cases
from exactref.numbers.text import fraction_text
from exactref.records import FAIR, Tolerance

_SAMPLE_SEED = 104_729  # Not one that a golden file is likely to have.


def check_folder(folder: Path) -> None:
    if not re.fullmatch(r"[a-z0-9]+", folder.resolve().name):
        raise InputError(
            f"{folder}: a package's folder name has only lowercase letters and digits. Rename it."
        )
    if not folder.resolve().parent.is_dir():
        raise InputError(f"{folder}: cannot write: No such folder. Make {folder.parent} first.")
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} exists, and is never replaced. Remove it, or name another.")


def package_files(bundle: Bundle, accepted: str | os.PathLike[str] | None) -> dict[str, str]:
    """Give the text of every file, by its path in the package."""
    # The validator finds a case's tolerance by its input, so an input can stand only once.
    tests = {_input(test): test for test in bundle.tests}
    if not any(test.sample for test in tests.values()):
        tests = _fresh_sample(bundle) | tests
    if all(test.sample for test in tests.values()):
        raise InputError("every case is a visible sample, but a package needs a secret one.")
    digests = {hashlib.sha256(line.encode()).hexdigest(): test for line, test in tests.items()}
    name = bundle.exercise.name
    identity = uuid.uuid5(uuid.NAMESPACE_OID, name + "".join(digests))
    files = {
        "problem.yaml": f"name: {json.dumps(name)}\nuuid: {identity}\nvalidation: custom\n",
        **_statements(bundle),
        "input_validators/checked_input.py": fill("input_validator.py", digests=digests),
        "output_validators/answer.py": fill("output_validator.py", digests=digests),
    }
    for number, (line, test) in enumerate(tests.items(), 1):
        stem = f"{number:0{len(str(len(tests)))}}-{re.sub(r'[^A-Za-z0-9]+', '-', test.id)[:60]}"
        path = f"data/{'sample' if test.sample else 'secret'}/{stem.rstrip('-')}"
        files |= {f"{path}.in": line, f"{path}.ans": _json(test.expected) + "\n"}
    for path, text in accepted_submission(bundle.exercise, tests, accepted).items():
        files[f"submissions/accepted/reference/{path}"] = text
    constant = _as_plain(next(iter(tests.values())).expected)
    if not all(_passes(constant, _as_plain(t.expected), *t.tolerance) for t in tests.values()):
        files["submissions/wrong_answer/constant.py"] = f"print({_json(constant)!r})\n"
    return files


def _input(test: FairTest) -> str:
    return _json(test.args) + "\n"


def _json(data: object) -> str:
    """Write JSON as Python does, with a bare NaN, and with whole numbers of any length."""

    def spelled(value: object) -> object:
        if isinstance(value, list):
            return list(map(spelled, value))
        if isinstance(value, dict):
            return {key: spelled(item) for key, item in value.items()}
        return simplejson.RawJSON(fraction_text(value)) if type(value) is int else value

    return simplejson.dumps(spelled(_as_plain(data)), allow_nan=True)


def _fresh_sample(bundle: Bundle) -> dict[str, FairTest]:
    """Draw a sample, so that no hidden case is published. That needs input ranges."""
    try:
        drawn = fresh_cases(bundle.exercise, 8, _SAMPLE_SEED, bundle.precision)
    except ExactrefError:
        return {}
    # A sample is judged too, so it may ask nothing that the author's own cases do not.
    tags = {tag for test in bundle.tests for tag in test.tags}
    cases = [result.case for result in drawn]
    if tolerances := [test.tolerance for test in bundle.tests if test.tolerance]:
        cases = [case._replace(tolerance=_loosest([*tolerances, case.tolerance])) for case in cases]
    results = check(bundle.exercise, cases, precision=bundle.precision)
    fair = [fair_test(bundle.exercise, r, bundle.precision) for r in results if r.verdict in FAIR]
    fair.sort(key=lambda test: len(test.tags - tags))
    return {_input(test): test._replace(id="sample", sample=True) for test in fair[:1]}


def _loosest(tolerances: Iterable[tuple[Any, ...] | None]) -> Tolerance:
    rtols, atols, decimals = zip(*filter(None, tolerances), strict=True)
    return Tolerance(max(rtols), max(atols), min(set(decimals) - {None}, default=None))


def _statements(bundle: Bundle) -> dict[str, str]:
    """Kattis reads the statement in LaTeX, and DOMjudge as text."""
    # A line too long for the page runs on into the next, and is wrapped anew.
    text = re.sub(r"(?m)^(.{79,})\n(?=\S)", r"\1 ", bundle.exercise.statement)
    lines = [
        textwrap.fill(line, 78, subsequent_indent=line[: len(line) - len(line.lstrip())])
        for line in text.splitlines()
    ]
    names = ", ".join(bundle.exercise.parameters)
    given = f"One line with a JSON object, which gives the arguments by name: {names}."
    wanted = (
        "The answer as one JSON value: an array in brackets, with commas, and null for None."
        " Whole numbers must be exact."
    )
    if any(test.tolerance for test in bundle.tests):
        wanted += (
            " Print floats in full, with 17 significant digits. The tolerance of each test allows"
            f" for the rounding of {bundle.precision} arithmetic."
        )
    values = leaves([[dict(test.args), test.expected] for test in bundle.tests])
    if any(isinstance(value, float) and not math.isfinite(value) for value in values):
        wanted += " In input and output, a float may be Infinity, -Infinity or NaN, with no quotes."
    parts = {
        "name": bundle.exercise.name,
        "statement": "\n".join(lines),
        "input": textwrap.fill(given, 78),
        "output": textwrap.fill(wanted, 78),
    }
    return {
        "problem_statement/problem.en.tex": fill("statement.tex", **parts),
        "problem_statement/problem.txt": fill("statement.txt", **parts),
    }
