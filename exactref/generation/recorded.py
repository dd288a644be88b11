"""The options that a generated file records, so that it can be checked and grown."""

import inspect
import secrets
from collections.abc import Mapping
from types import FunctionType
from typing import Any

from exactref.errors import InputError
from exactref.exercise import Exercise
from exactref.files.cases import CaseFile
from exactref.generation.domain.examples import Valid, valid_function
from exactref.generation.tags import TagChoice
from exactref.limits import MAX_CASES
from exactref.numbers.reading import read_whole
from exactref.numbers.text import brief
from exactref.records import UNCLAIMED

SEED_BITS = 53  # The most that survives a JSON tool which reads numbers as doubles.
_VALID = "valid"


def secret_seed() -> int:
    """Draw a seed that no learner can guess or search for."""
    return secrets.randbits(SEED_BITS)


def options_record(
    seed: int, n: int | None, decimals: int | None, tags: TagChoice, kept: int, valid: object
) -> dict[str, Any]:
    record = {
        "seed": seed,
        "with": sorted(tags.added),
        "n": n,
        "round": decimals,
        "without": sorted(tags.removed) or None,
        "kept": kept or None,
        "valid": valid,
    }
    return {key: value for key, value in record.items() if value is not None}


def valid_record(exercise: Exercise, valid: Valid) -> str | bool:
    """Record "valid" for the function of that name in the reference's file, and else True."""
    code = getattr(valid_function(valid), "__code__", None)
    return _VALID if (own := _own_valid(exercise)) and own.__code__ == code else True


def recorded_valid(exercise: Exercise, header: Mapping[str, Any]) -> Valid | None:
    """Find the `valid` that a file's cases were held to, which the cases alone cannot show."""
    record = header.get("generated")
    if not (isinstance(record, dict) and record.get("valid")):
        return None
    if record["valid"] == _VALID and (own := _own_valid(exercise)):
        return own
    raise InputError(
        f"fresh cases may break the --valid that these were generated with. Name it `{_VALID}`, "
        "put it in the reference's file and generate again, or leave out --fresh."
    )


def _own_valid(exercise: Exercise) -> FunctionType | None:
    """The name is fixed, since a case file must not choose what code runs."""
    found = getattr(inspect.unwrap(exercise.reference), "__globals__", {}).get(_VALID)
    return found if isinstance(found, FunctionType) else None


def recorded_options(file: CaseFile) -> dict[str, Any]:
    """Give the arguments of `generate` that a file records."""
    record = file.header.get("generated")
    if not isinstance(record, dict):
        return {}
    kept = read_whole(record.get("kept", 0), "generated.kept", MAX_CASES)
    if type(seed := record.get("seed", 0)) is not int:
        raise InputError(f"generated.seed is {brief(seed)}, but must be a whole number.")
    return {
        "n": record.get("n"),
        "seed": seed,
        "precision": file.precision,
        "decimals": record.get("round"),
        "with_tags": _tags(record.get("with", [])),
        "without": _tags(record.get("without", [])),
        "keep": [case._replace(claimed=UNCLAIMED) for case in file.cases[:kept]],
    }


def is_from_an_earlier_version(file: CaseFile) -> bool:
    record = file.header.get("generated")
    return isinstance(record, dict) and "with" not in record


def _tags(field: object) -> list[str]:
    return list(map(str, field if isinstance(field, list) else [field]))
