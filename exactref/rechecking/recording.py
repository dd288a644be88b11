"""`--record`: the calls that tests made, as case files."""

import inspect
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from exactref.answers import plain
from exactref.errors import InputError
from exactref.files.cases import CaseFile, check_case_output, save_cases
from exactref.rechecking.outcomes import Recheck, RecheckedTest, SeenCall
from exactref.rechecking.watched_calls import WatchedCall
from exactref.records import Case


def seen_calls(calls: Sequence[WatchedCall]) -> list[SeenCall]:
    return [seen for made in calls if (seen := _seen(made))]


def _seen(made: WatchedCall) -> SeenCall | None:
    function, module = made.watched.function, made.watched.home.module
    if "raises" in made.outcome or function.__name__ not in vars(module):
        return None
    signature = inspect.signature(function)
    args = signature.bind_partial(*made.args, **made.kwargs).arguments
    kinds = {signature.parameters[name].kind for name in args}
    is_variadic = kinds & {inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD}
    if is_variadic or "." in function.__qualname__ or not _is_data([*args.values()]):
        return None
    arrays = [name for name, value in args.items() if isinstance(value, np.ndarray)]
    spec = f"{os.path.relpath(module.__file__ or '')}:{function.__name__}"
    return SeenCall(spec, plain(args), arrays)


def _is_data(value: Any) -> bool:
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind in "biufU"
    if type(value) is dict:
        return all(type(key) is str for key in value) and _is_data([*value.values()])
    if type(value) in (list, tuple):
        return all(map(_is_data, value))
    return value is None or type(value) in (bool, int, float, str)


def check_record(path: Path, force: bool) -> None:
    """Refuse a path that could not take the cases, before the work."""
    if _is_one_file(path):
        check_case_output(path, force=force)
    elif not path.is_dir() and (path.exists() or not path.parent.is_dir()):
        raise InputError(
            f"--record {path}: give a .json file or a folder, in a folder that exists."
        )


def _is_one_file(path: Path) -> bool:
    return bool(path.suffix) and not path.is_dir()


def record(found: Recheck, path: Path, force: bool) -> Recheck:
    """A case file is about one function: a folder gets one for each, a file the most called."""
    files = _case_files(found.tests)
    places = {path / _file_name(spec): spec for spec in files}
    if _is_one_file(path):
        places = dict(zip([path], files, strict=False))
    elif places:
        path.mkdir(exist_ok=True)
    for place in places:
        check_case_output(place, force=force)
    for place, spec in places.items():
        save_cases(files[spec], place, force=force)
    recorded = {str(place): len(files[spec].cases) for place, spec in places.items()}
    return Recheck(found.tests, recorded, [*files][len(places) :])


def _file_name(spec: str) -> str:
    file, _, name = spec.rpartition(":")
    parts = [part for part in Path(file).with_suffix("").parts if part != ".."]
    return ".".join([*parts, name, "json"])


def _case_files(tests: Sequence[RecheckedTest]) -> dict[str, CaseFile]:
    cases: dict[str, dict[str, Case]] = defaultdict(dict)
    arrays: dict[str, set[str]] = defaultdict(set)
    for test in tests:
        for spec, args, array_names in test.seen:
            known = cases[spec]
            case = Case(f"seen-{len(known) + 1}", args, notes={"purpose": f"From {test.id}."})
            known.setdefault(repr(args), case)
            arrays[spec].update(array_names)
    return {
        spec: CaseFile(spec, [*cases[spec].values()], {"arrays": sorted(arrays[spec])})
        for spec in sorted(cases, key=lambda spec: -len(cases[spec]))
    }
