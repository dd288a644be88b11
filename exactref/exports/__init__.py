"""A case file as tests for other graders. They run without exactref."""

from collections.abc import Sequence
from pathlib import Path

from exactref.checking import check_file
from exactref.errors import InputError, located
from exactref.exports.bundles import Bundle, fair_test, fill
from exactref.exports.deep_ml import deep_ml_text
from exactref.exports.package import check_folder, package_files
from exactref.files.checksums import with_checksum
from exactref.files.stray_claims import stray_claims
from exactref.files.writing import (
    AnyPath,
    check_output,
    refuse_overwriting,
    write_folder,
    write_text,
)
from exactref.generation.fairness import refuse_unfit
from exactref.lookup import ExerciseSpec, find_exercise
from exactref.numbers.rounding import Precision
from exactref.numbers.text import brief
from exactref.progress import Progress, quiet

TARGETS = ("pytest", "deep-ml", "problem-package")


def export(
    file: AnyPath,
    to: str,
    output: AnyPath,
    *,
    exercise: ExerciseSpec | None = None,
    arrays: Sequence[str] | None = None,
    budget: int = 1,
    precision: Precision | None = None,
    accepted: AnyPath | None = None,
    force: bool = False,
    progress: Progress = quiet,
) -> int:
    """Check a case file, then write it to `output` in one of TARGETS. Return the number of cases.

    Nothing is written if a claimed value is wrong or a case is unfair. `accepted` is a solution
    file for a problem package, in place of the exercise's reference. Only with `force` is a file
    replaced that exactref did not write, or that was edited since.
    """
    if to not in TARGETS:
        raise InputError(f"to is {brief(to)}, but must be one of {', '.join(TARGETS)}.")
    refuse_overwriting(output, file, "case file")
    if to == "problem-package":
        check_folder(Path(output))
    elif accepted:
        raise InputError(f"only a problem package takes an accepted solution, and not {to}.")
    else:
        check_output(output, force=force)
    found = None if exercise is None else find_exercise(exercise, arrays, budget)
    checked = check_file(file, found, precision=precision, progress=progress)
    with located(file):
        refuse_unfit(checked.results, "Nothing was exported")
        if strays := stray_claims(checked.results, checked.file.header):
            raise InputError(
                f"{brief(strays[0])} may hold answers, which would be neither checked nor exported."
                " Nothing was exported. `exactref check` says what to change."
            )
    precision = checked.settings.precision
    tests = [fair_test(checked.exercise, result, precision) for result in checked.results]
    write_bundle(Bundle(checked.exercise, precision, tests), to, output, accepted, force)
    return len(tests)


def write_bundle(
    bundle: Bundle, to: str, output: AnyPath, accepted: AnyPath | None = None, force: bool = False
) -> None:
    if to == "problem-package":
        write_folder(output, package_files(bundle, accepted))
    elif to == "deep-ml":
        write_text(output, with_checksum(deep_ml_text(bundle), to), force=force)
    else:
        text = fill("pytest.py", bundle=bundle, exercise=bundle.exercise)
        write_text(output, with_checksum(text, "python"), force=force)
