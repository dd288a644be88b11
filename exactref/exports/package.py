"""A problem package in the legacy format of Kattis and DOMjudge. Input and output are JSON."""

import hashlib
import inspect
import json
import os
import re
import subprocess
import sys
import tempfile
import textwrap
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from exactref.checking import check
from exactref.errors import ExactrefError, InputError, located
from exactref.exports.portable import _passes
from exactref.exports.source import Bundle, FairTest, fair_test, fill
from exactref.files.cases import read_text
from exactref.files.writing import write_folder
from exactref.generation import fresh_cases
from exactref.limits import MAX_SUBMISSION_SECONDS
from exactref.records import FAIR, Tolerance

_SAMPLE_SEED = 104_729  # Not one that a golden file is likely to have.


def check_folder(folder: Path) -> None:
    if not re.fullmatch(r"[a-z0-9]+", folder.resolve().name):
        raise InputError(
            f"{folder}: a package's folder name has only lowercase letters and digits. Rename it."
        )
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
        "problem_statement/problem.en.tex": _statement(bundle),
        "input_validators/checked_input.py": fill("input_validator.py", digests=digests),
        "output_validators/answer.py": fill("output_validator.py", digests=digests),
    }
    for number, (line, test) in enumerate(tests.items(), 1):
        stem = f"{number:0{len(str(len(tests)))}}-{re.sub(r'[^A-Za-z0-9]+', '-', test.id)[:60]}"
        path = f"data/{'sample' if test.sample else 'secret'}/{stem.rstrip('-')}"
        files |= {f"{path}.in": line, f"{path}.ans": json.dumps(test.expected) + "\n"}
    for path, text in _accepted_submission(bundle, tests, accepted).items():
        files[f"submissions/accepted/reference/{path}"] = text
    constant = next(iter(tests.values())).expected
    if not all(_passes(constant, test.expected, *test.tolerance) for test in tests.values()):
        files["submissions/wrong_answer/constant.py"] = f"print({json.dumps(constant)!r})\n"
    return files


def _input(test: FairTest) -> str:
    return json.dumps(test.args) + "\n"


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
    fair = [fair_test(bundle.exercise, result) for result in results if result.verdict in FAIR]
    fair.sort(key=lambda test: len(test.tags - tags))
    return {_input(test): test._replace(id="sample", sample=True) for test in fair[:1]}


def _loosest(tolerances: Iterable[tuple[Any, ...] | None]) -> Tolerance:
    rtols, atols, decimals = zip(*filter(None, tolerances), strict=True)
    return Tolerance(max(rtols), max(atols), min(set(decimals) - {None}, default=None))


def _statement(bundle: Bundle) -> str:
    # A line too long for the page runs on into the next, and is wrapped anew.
    text = re.sub(r"(?m)^(.{79,})\n(?=\S)", r"\1 ", bundle.exercise.statement)
    lines = [
        textwrap.fill(line, 78, subsequent_indent=line[: len(line) - len(line.lstrip())])
        for line in text.splitlines()
    ]
    return fill(
        "statement.tex",
        name=bundle.exercise.name.replace("_", r"\_"),
        parameters=[name.replace("_", r"\_") for name in bundle.exercise.parameters],
        statement="\n".join(lines).replace(r"\end", r"\ end"),  # It cannot leave `verbatim`.
        floats=any(test.tolerance for test in bundle.tests),
        precision=bundle.precision,
    )


def _accepted_submission(
    bundle: Bundle, tests: dict[str, FairTest], accepted: str | os.PathLike[str] | None
) -> dict[str, str]:
    """Wrap a solution, by default the reference, and make sure that it passes on its own."""
    with located(accepted or bundle.exercise.name):
        try:
            path = accepted or inspect.getfile(inspect.unwrap(bundle.exercise.reference))
        except TypeError:
            raise InputError("has no source file. Name a solution with --accepted.") from None
        files = {"solution.py": read_text(path)}
    if re.search(r"\b(import|from) exactref\b", files["solution.py"]):
        files["exactref.py"] = fill("floats.py")
    faults = []
    for arrays in (False, True):
        files["main.py"] = fill("main.py", name=bundle.exercise.name, arrays=arrays)
        if not (fault := _submission_fault(files, tests)):
            return files
        faults.append(fault)
    raise InputError(
        f"{path} cannot be the package's accepted submission: alone and on floats, it {faults[0]}."
        " Name a solution that stands alone with --accepted."
    )


def _submission_fault(files: dict[str, str], tests: dict[str, FairTest]) -> str | None:
    with tempfile.TemporaryDirectory() as scratch:
        write_folder(scratch, files)
        try:
            done = subprocess.run(
                [sys.executable, "-E", "main.py"],
                input="".join(tests),
                cwd=scratch,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=MAX_SUBMISSION_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise InputError(
                f"the accepted submission ran over the limit of {MAX_SUBMISSION_SECONDS} s."
                " Use fewer or shorter cases, or name a faster solution with --accepted."
            ) from None
    answers = done.stdout.splitlines()
    if done.returncode or len(answers) != len(tests):
        return f"stops with {(done.stderr.strip().splitlines() or ['no answer'])[-1]!r}"
    for test, answer in zip(tests.values(), answers, strict=True):
        if not _passes(json.loads(answer), test.expected, *test.tolerance):
            return f"fails case {test.id!r}"
    return None
