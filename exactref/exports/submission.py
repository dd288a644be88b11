"""A problem package's accepted submission: a solution, wrapped to run alone, and tried first."""

import inspect
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import psutil
from flint import fmpz

from exactref.auditing.outlines import outline
from exactref.errors import InputError, located
from exactref.exercise import Exercise
from exactref.exports.bundles import FairTest, fill
from exactref.exports.portable import _as_plain, _passes
from exactref.files.cases import read_text
from exactref.files.writing import write_folder
from exactref.limits import MAX_SUBMISSION_SECONDS


def accepted_submission(
    exercise: Exercise, tests: Mapping[str, FairTest], accepted: str | os.PathLike[str] | None
) -> dict[str, str]:
    """Give the files of a submission that passes `tests`, which are keyed by their input."""
    with located(accepted or exercise.name):
        try:
            path = Path(accepted or inspect.getfile(inspect.unwrap(exercise.reference)))
        except TypeError:
            raise InputError("has no source file. Name a solution with --accepted.") from None
        files = {"solution.py": read_text(path)}
        _add_neighbours(files["solution.py"], path.parent, files)
    faults = []
    for arrays in dict.fromkeys([*exercise.array_forms(), exercise.parameters]):
        files["main.py"] = fill("main.py", name=exercise.name, arrays=arrays)
        if not (fault := _fault(files, tests, MAX_SUBMISSION_SECONDS * exercise.budget)):
            return files
        faults.append(fault)
    raise InputError(
        f"{path} cannot be the package's accepted submission: alone and on floats, it {faults[0]}."
        " Name a solution that stands alone with --accepted."
    )


def _add_neighbours(source: str, folder: Path, files: dict[str, str]) -> None:
    """Add the modules and packages of `folder` that `source` imports, and those that they do."""
    imported = {parts[0] for level, parts in outline(source.encode()).imports if not level}
    for name in imported - {"exactref"}:
        for path in [*folder.glob(f"{name}.py"), *sorted((folder / name).rglob("*.py"))]:
            if (key := path.relative_to(folder).as_posix()) not in files:
                files[key] = read_text(path)
                _add_neighbours(files[key], folder, files)


def _fault(files: Mapping[str, str], tests: Mapping[str, FairTest], seconds: int) -> str | None:
    with tempfile.TemporaryDirectory() as scratch:
        write_folder(scratch, files)
        status, output, errors = _run_main(scratch, "".join(tests), seconds)
    answers = output.splitlines()
    if status or len(answers) != len(tests):
        return f"stops with {(errors.strip().splitlines() or ['no answer'])[-1]!r}"
    for test, line in zip(tests.values(), answers, strict=True):
        got = json.loads(line, parse_int=lambda digits: int(fmpz(digits)))
        if not _passes(got, _as_plain(test.expected), *test.tolerance):
            return f"fails case {test.id!r}"
    return None


def _run_main(folder: str, text: str, seconds: int) -> tuple[int, str, str]:
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [sys.executable, "-E", "main.py"],
        cwd=folder,
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            output, errors = process.communicate(text, seconds)
        except subprocess.TimeoutExpired:
            raise InputError(
                f"the accepted submission ran over the limit of {seconds} s."
                " Name a faster one with --accepted, or allow your own function more with --budget."
            ) from None
        finally:
            if process.poll() is None:
                _kill_tree(psutil.Process(process.pid))
    return process.returncode, output, errors


def _kill_tree(root: psutil.Process) -> None:
    for process in [root, *root.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
