"""Rechecking the tests that people already have, by running them again with other results."""

import os
from collections.abc import Sequence
from pathlib import Path

from exactref.cores import cores
from exactref.errors import InputError
from exactref.progress import Progress, quiet
from exactref.rechecking.outcomes import Recheck, RecheckedTest, Request
from exactref.rechecking.supervisor import rechecked_tests

__all__ = ["Recheck", "RecheckedTest", "recheck"]
AnyPath = str | os.PathLike[str]


def recheck(
    *paths: AnyPath | Sequence[AnyPath],
    targets: AnyPath | Sequence[AnyPath] = (),
    record: AnyPath | None = None,
    force: bool = False,
    jobs: int | None = None,
    timeout: float = 10,
    budget: int = 1,
    progress: Progress = quiet,
) -> Recheck:
    """Give each pytest test, doctest or Deep-ML test under `paths` a verdict.

    Each test runs several times, in child processes. `targets` are files or modules, each with
    an optional ":name"; by default the project's own. `record` is a case file or a folder for
    the calls seen. `timeout` is for one run of one test.
    """
    if not hasattr(os, "fork"):
        raise InputError("recheck needs Linux or macOS. On Windows, run it under WSL.")
    jobs = cores() if jobs is None else jobs
    for name, value in (("jobs", jobs), ("timeout", timeout), ("budget", budget)):
        if not 0 < value <= 10**6:
            raise InputError(f"{name} is {value}, but must be above 0 and at most 1,000,000.")
    places = [_collectable(path) for given in paths for path in _listed(given)]
    if not places:
        raise InputError("there is nothing to recheck. Give a file or a folder of tests.")
    if record is not None:
        from exactref.rechecking import recording

        recording.check_record(Path(record), force)
    request = Request(places, _listed(targets), jobs, timeout, budget, record is not None)
    found = Recheck(rechecked_tests(request, progress))
    if not any("::" in test.id for test in found.tests):
        raise InputError(
            f"{found.tests[0].id}: {found.tests[0].reason}"
            if found.tests
            else f"{', '.join(places)}: found no pytest tests, doctests or Deep-ML questions."
        )
    return found if record is None else recording.record(found, Path(record), force)


def _listed(given: AnyPath | Sequence[AnyPath]) -> list[str]:
    return [os.fspath(x) for x in ([given] if isinstance(given, str | os.PathLike) else given)]


def _collectable(spec: str) -> str:
    """Check a path or a node id, and spell it so that pytest takes it for no option."""
    path = Path(spec.partition("::")[0])
    if not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    if path.name == "solution.py" and path.with_name("tests.json").is_file():
        return os.path.join(".", path.with_name("tests.json"))
    return os.path.join(".", spec) if spec[:1] in "-@" else spec
